// Choosing which tracks to save as a playlist. What was heard on this visit starts ticked.

import { account, call, get } from "./api.js";
import { stationName } from "./deck.js";
import { byId, fill, labelOf, make, toast } from "./dom.js";
import { withStorage } from "./outbox.js";
import { radio } from "./radio.js";

const BREAK_MILLISECONDS = 3 * 3600 * 1000;
const TAGS = { skipped: "not finished", started: "not heard" };
const [dialog, name, choices] = ["save-dialog", "playlist-name", "save-choices"].map(byId);

/** The pick that was on when this tab was opened. A reload keeps it. */
let firstPick = null;

function noteFirstPick() {
  if (firstPick || !radio.current) return;
  const key = `first pick of ${account.listener}`;
  firstPick = Number(withStorage(() => sessionStorage.getItem(key))) || radio.current.pick;
  withStorage(() => sessionStorage.setItem(key, firstPick));
}

/** Where this visit begins: with the tab, or after a long break in it. */
function startOfVisit(past) {
  const follows = (track, before) => new Date(track.began) - new Date(before.began) < BREAK_MILLISECONDS;
  return past.findLastIndex((track, i) => track.pick < firstPick || (past[i + 1] && !follows(past[i + 1], track))) + 1;
}

const ticked = () => [...choices.querySelectorAll("li :checked")].map(({ value }) => value);

function showCount() {
  for (const group of choices.children) {
    const [all, ...boxes] = group.querySelectorAll("input");
    all.checked = boxes.every(({ checked }) => checked);
    all.indeterminate = !all.checked && boxes.some(({ checked }) => checked);
  }
  const { length } = ticked();
  fill(byId("save-size"), `${length} ${length === 1 ? "track" : "tracks"}`);
  dialog.querySelector("[value=save]").disabled = !length;
}

function group(heading, tracks, isTicked) {
  const rows = tracks.map((track) =>
    make("li", {}, make("label", { class: "row" },
      make("input", { type: "checkbox", value: track.track_id, ...(isTicked(track) && { checked: "" }) }),
      make("span", { class: "clip" }, labelOf(track)),
      TAGS[track.state] && make("span", { class: "tag" }, TAGS[track.state]))));
  const onchange = ({ target }) => rows.forEach((row) => (row.querySelector("input").checked = target.checked));
  return rows.length > 0 && make("section", {},
    make("label", { class: "row eyebrow" }, make("input", { type: "checkbox", onchange }), heading),
    make("ol", {}, rows));
}

async function offer() {
  const { tracks } = await get("/player/history");
  const { current, queue } = radio;
  const past = tracks.filter(({ pick }) => pick !== current?.pick);
  const start = startOfVisit(past);
  const visit = [...past.slice(start), current].filter((track) => track?.track_id);
  fill(choices,
    group("Earlier visits", past.slice(0, start), () => false),
    group("This visit", visit, (track) => track === current || track.state === "played"),
    group("Up next", queue.filter(({ track_id }) => track_id), () => false));
  showCount();
  name.value = stationName();
  dialog.returnValue = "";
  dialog.showModal();
  choices.querySelector("li :checked")?.scrollIntoView({ block: "center" });
  name.select();
}

export function setUpSaving(onSaved) {
  radio.addEventListener("change", noteFirstPick);
  byId("save").onclick = offer;
  choices.onchange = showCount;
  dialog.onclose = async () => {
    if (dialog.returnValue !== "save") return;
    await call("POST", "/playlists", { json: { name: name.value, track_ids: ticked() } }).catch((error) => {
      dialog.returnValue = "";
      dialog.showModal(); // The choice is not lost.
      throw error;
    });
    toast(`Saved ${name.value}.`);
    onSaved();
  };
}

// The owner's view of the library: what would help most, and every import, to scan again or undo.

import { activity, follow } from "./activity.js";
import { call, get } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { scan, setUpFolders } from "./folders.js";
import { setUpListeners } from "./listeners.js";
import { resumeUploads } from "./uploads.js";
import { counted, listed } from "./words.js";

const SERVICES = { listenbrainz: "ListenBrainz", subsonic: "your Subsonic server", mpd: "MPD", jellyfin: "Jellyfin", deezer: "Deezer" };
const FETCH_RELATED = "Fetch related artists";
let known = null;
let lastState = null;
let drawings = 0;

const fetchRelated = (id) => follow("Related artists", () => call("POST", "/imports/related"), { id, failure: "Stopped" });

function nameOf(source) {
  const [, service, part] = source.match(/^([a-z]+)(?::(\w+))?$/) ?? [];
  const what = { playlist: "Playlists", related: "Related artists", undefined: "Music" }[part] ?? `Your ${part}`;
  if (SERVICES[service]) return `${what} from ${SERVICES[service]}`;
  return source === "demo" ? "Demo playlists" : source.replace(/^uploads\/(?:(\d+)\/)?(.*)/, (_, n, name) => (n ? `${name} (${n})` : name));
}

function importRow({ source, music_folder, playlists, tracks, events, pairs }) {
  const name = nameOf(source);
  const holds = listed([[tracks, "track"], [playlists, "playlist"], [events, "history item"], [pairs, "artist pair"]]);
  const remove = () =>
    confirm(`Take ${name} out of the library, with its ${holds}? No file of yours is deleted.`) &&
    follow(name, () => call("DELETE", "/imports", { query: { source } }), { failure: "Not removed" });
  return make("li", { class: "row" },
    make("div", { class: "names" }, make("p", {}, name), make("p", { class: "quiet" }, holds)),
    music_folder && button("Rescan", () => scan(source, { again: true }), { "aria-label": `Rescan ${name}` }),
    button("Remove", remove, { class: "link", "aria-label": `Remove ${name}` }));
}

function adviceView({ knowledge, suggestion, step, artists, related_from }) {
  if (step === "add_music") return [];
  const notice = `This sends the names of your ${counted(artists, "artist")}, and of a few tracks by each, to ${SERVICES[related_from]}. Go on?`;
  return [
    make("h3", {}, "What would help most"),
    make("p", {}, `${suggestion}.`),
    make("p", { class: "quiet" }, knowledge),
    artists > 0 && make("div", {}, button(FETCH_RELATED, () => confirm(notice) && fetchRelated(), step === "sync_related" ? { class: "solid" } : {})),
  ];
}

async function draw() {
  const drawing = ++drawings;
  const [{ imports }, advice] = await Promise.all([get("/imports"), get("/advice")]);
  if (drawing !== drawings) return;
  imports.sort((a, b) => b.music_folder - a.music_folder);
  fill(byId("advice"), adviceView(advice));
  fill(byId("imports"), imports.length > 0 && [make("h3", {}, "In the library"), make("ul", { class: "listing" }, imports.map(importRow))]);
}

/** A scan goes on through a reload, and is watched again. */
async function resumeJobs() {
  const { jobs } = await get("/jobs");
  for (const { id, description } of jobs.filter(({ state }) => ["waiting", "running"].includes(state))) {
    if (description.startsWith("Scan ")) scan(description.slice("Scan ".length), { id });
    else if (description === FETCH_RELATED) fetchRelated(id);
  }
}

/** Called with each new look at the library. */
export function showLibrary(me) {
  for (const part of document.querySelectorAll("[data-owner]")) part.hidden = !me.owner;
  const isFirst = known?.name !== me.name;
  known = me;
  if (isFirst) resumeUploads(me);
  if (!me.owner) return;
  if (isFirst) resumeJobs();
  // The page looks often while there is nothing to play, and a new drawing would take the focus.
  const state = JSON.stringify(me.library);
  if (state !== lastState) draw();
  lastState = state;
}

export function setUpLibrary() {
  const drawForOwner = () => known?.owner && draw();
  activity.addEventListener("ended", drawForOwner);
  document.querySelector("[aria-controls=add]").addEventListener("click", drawForOwner);
  byId("add-demo").onclick = () => follow("Demo playlists", () => call("POST", "/imports/demo"));
  setUpFolders();
  setUpListeners();
}

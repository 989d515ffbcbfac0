// Mixes: playlists that the server renews. They are played, renewed, removed and made here.

import { call, get } from "./api.js";
import { button, fill, make, toast, trackRow } from "./dom.js";
import { tune } from "./radio.js";

const MOST_STARTS = 100;
const PLACES = { subsonic: "Your Subsonic server", mpd: "MPD", player: "This player", file: "A file on the server" };
const KINDS = {
  "All my tastes": {},
  "One mix for each taste": { each_taste: true },
  "Only favourites": { favourites: true },
  "Not heard for a year": { unheard_days: 365 },
};
const PERIODS = { 24: "Every day", 168: "Every week", 6: "Every 6 hours" };

const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** A second press must not do the work twice, and a disabled button would lose the focus. */
function oneAtATime(work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    const { currentTarget } = event;
    currentTarget.ariaBusy = busy = true;
    try {
      await work();
    } finally {
      currentTarget.ariaBusy = busy = false;
    }
  };
}

function entry(heading) {
  const { id, name, on, file, every } = heading;
  const [artists, facts, trouble] = ["clip", "quiet", "trouble"].map((kind) => make("p", { class: kind }));
  const tracks = make("ol", { class: "tracks" });

  function show(mix) {
    const period = PERIODS[every] ?? `Every ${every} hours`;
    fill(artists, mix.artists.join(", "));
    fill(facts, `${file ?? PLACES[on]} · ${period} · Renewed ${moment(mix.refreshed)}`);
    fill(trouble, mix.trouble && `It could not be renewed: ${mix.trouble}`);
    fill(summary, mix.length === 1 ? "1 track" : `${mix.length} tracks`);
    fill(tracks, (mix.tracks ?? []).map((track) => trackRow(track)));
    return mix;
  }
  const load = async () => show(await get(`/mixes/${id}`));

  async function play() {
    const start = (await load()).tracks.map((track) => track.track_id);
    await tune(name, { start: start.slice(0, MOST_STARTS) });
  }
  async function remove() {
    const stays = on === "player" ? "" : " Its playlist stays where it is, and is no longer renewed.";
    if (!confirm(`Remove the mix ${name}?${stays}`)) return;
    await call("DELETE", `/mixes/${id}`);
    item.remove();
  }
  const renew = async () => show(await call("POST", `/mixes/${id}/refresh`));
  const action = (text, work, style) => button(text, oneAtATime(work), { "aria-label": `${text} ${name}`, ...style });

  const summary = make("summary", { class: "quiet" });
  const item = make("li", {},
    make("div", { class: "row" },
      make("strong", {}, name),
      action("Play", play, { class: "solid" }), action("Renew", renew), action("Remove", remove, { class: "link" })),
    artists, facts, trouble,
    make("details", { ontoggle: ({ target }) => target.open && load() }, summary, tracks));
  show(heading);
  return item;
}

const field = (text, control) => make("label", {}, make("span", { class: "quiet" }, text), control);
const choice = (options) => make("select", {}, options.map(([value, text]) => make("option", { value }, text)));

function form(places, onAdded) {
  const name = make("input", { required: "", maxlength: 90, value: "Daily mix", autocomplete: "off" });
  const kind = choice(Object.keys(KINDS).map((text) => [text, text]));
  const genre = make("input", { maxlength: 200, placeholder: "Any", autocomplete: "off" });
  const n = make("input", { type: "number", required: "", min: 1, max: 1000, value: 30 });
  const every = choice([24, 168, 6].map((hours) => [hours, PERIODS[hours]]));
  const place = choice(places.map((on) => [on, PLACES[on]]));
  const file = make("input", { placeholder: "/srv/music/daily.m3u8", autocapitalize: "off", spellcheck: false });
  const fileField = field("File", file);
  place.onchange = () => (fileField.hidden = !(file.required = place.value === "file"));
  place.onchange();

  async function add() {
    const json = {
      ...KINDS[kind.value],
      ...(place.value === "file" ? { file: file.value.trim() } : { on: place.value }),
      name: name.value.trim(),
      genre: [genre.value.trim()].filter(Boolean),
      n: Number(n.value),
      every: Number(every.value),
    };
    const { mixes } = await call("POST", "/mixes", { json });
    onAdded(mixes);
    name.value = "";
    toast(`Made ${mixes.map((mix) => mix.name).join(", ")}.`);
  }
  return make("form", { id: "new-mix", "aria-label": "A new mix", onsubmit: oneAtATime(add) },
    make("h3", {}, "A new mix"),
    field("Name", name), field("Music", kind), field("Genre", genre), field("Tracks", n),
    field("Renewed", every), field("Goes to", place), fileField,
    make("div", {}, make("button", { class: "solid" }, "Make it")));
}

export async function mixesView() {
  const [{ mixes, places }, { owner }] = await Promise.all([get("/mixes"), get("/me")]);
  const list = make("ul", { id: "mix-list" }, mixes.map(entry));
  return [
    make("p", { class: "quiet" }, "A mix is a playlist that fills itself with different music, here and in your other apps."),
    list,
    form(owner ? [...places, "file"] : places, (added) => list.append(...added.map(entry))),
  ];
}

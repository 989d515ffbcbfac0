// Search as you type. A match starts a station or, after "Path to…", ends a path.

import { get } from "./api.js";
import { byId, fill, labelOf, make, titleOf } from "./dom.js";
import { startFrom, travelTo } from "./radio.js";

const TYPING_MILLISECONDS = 80;
const [box, list] = [byId("search"), byId("matches")];
let matches = [];
let selected = 0;
let forPath = false;
let timer;
let searching = Promise.resolve();

const wordsOf = (text) => text.normalize("NFD").toLowerCase().replace(/\p{M}/gu, "").split(/[^\p{L}\p{N}]+/u);

/** Whether a word begins as typed, but for one letter that is wrong, extra, missing or swapped. */
function nearlyBegins(word, typed) {
  const slip = [...typed].findIndex((letter, place) => letter !== word[place]);
  if (slip < 0) return true;
  const [meant, rest] = [word.slice(slip), typed.slice(slip)];
  const mended = [meant[0] + rest.slice(1), rest.slice(1), meant[0] + rest, rest[1] + rest[0] + rest.slice(2)];
  return typed.length > 3 && mended.some((start) => meant.startsWith(start));
}

/** Each kind is matched loosely and apart, so those that account for every typed word go first. */
function fit({ kind, label }, typed) {
  const hasAll = (test) => wordsOf(typed).every((start) => wordsOf(label).some((word) => test(word, start)));
  if (hasAll((word, start) => word.startsWith(start))) return 3;
  if (hasAll(nearlyBegins)) return 2;
  // Words that an artist's name leaves over are most likely a title.
  return kind === "track" && wordsOf(typed).length > 2 ? 1 : 0;
}

function setPurpose(path) {
  forPath = path;
  box.placeholder = path ? "Which track should the path end on?" : "Start from a track, artist or genre";
}

/** The title has a line of its own, as a long credit would push it off a phone's screen. */
const trackNames = (track) =>
  make("span", {},
    make("span", { class: "clip" }, titleOf(track)),
    make("span", { class: "clip quiet" }, [track.artist, track.album].filter(Boolean).join(" · ")));

function show(open) {
  list.hidden = !open;
  box.setAttribute("aria-expanded", open);
  box.setAttribute("aria-activedescendant", open && matches.length ? `match-${selected}` : "");
  const rows = matches.map(({ kind, label, value }, place) =>
    make("li", { id: `match-${place}`, role: "option", "aria-selected": place === selected, onclick: () => choose(place) },
      make("span", { class: "eyebrow" }, kind),
      kind === "track" ? trackNames(value) : make("span", { class: "clip" }, label)));
  fill(list, rows.length ? rows : make("li", { class: "quiet" }, "Nothing matches."));
  byId(`match-${selected}`)?.scrollIntoView({ block: "nearest" });
}

async function search() {
  timer = null;
  const q = box.value.trim();
  const found = q ? await get("/search", { q, limit: 8 }) : null;
  if (q !== box.value.trim()) return;
  if (!found) return show(false);
  const named = (kind, names) => names.slice(0, forPath ? 0 : 3).map((name) => ({ kind, label: name, value: name }));
  const tracks = found.tracks.map((track) => ({ kind: "track", label: labelOf(track), value: track }));
  matches = [...named("genre", found.genres), ...named("artist", found.artists), ...tracks];
  matches.sort((a, b) => fit(b, q) - fit(a, q));
  selected = 0;
  show(document.activeElement === box);
}

function choose(place) {
  const { kind, value } = matches[place];
  const act = forPath ? travelTo : startFrom[kind];
  box.value = "";
  box.blur();
  return act(value);
}

async function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && matches.length) {
    event.preventDefault();
    selected = (selected + step + matches.length) % matches.length;
    show(true);
  } else if (event.key === "Escape") {
    box.blur();
  } else if (event.key === "Enter") {
    // A quick typist gets the match for all that was typed, and not for its beginning.
    clearTimeout(timer);
    await (timer ? search() : searching);
    if (box.value.trim() && matches.length) await choose(selected);
  }
}

export function setUpSearch() {
  setPurpose(false);
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => (searching = search()), TYPING_MILLISECONDS);
  };
  box.onkeydown = onKey;
  box.onblur = () => {
    show(false);
    setPurpose(false);
  };
  list.onmousedown = (event) => event.preventDefault(); // The box keeps the focus until the click.
  byId("find-path").onclick = () => {
    box.value = "";
    box.focus();
    setPurpose(true);
  };
}

// Now playing: the audio, its controls, and the system's media keys.

import { button, byId, fill, hueOf, icon, labelOf, titleOf, toast } from "./dom.js";
import { ban, finish, like, pass, radio, skip } from "./radio.js";

export const SEEK_SECONDS = 10;
const FAILURES_IN_A_ROW = 5;
const audio = byId("audio");
let loaded = null;
let audible = false;
let failures = 0;

const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// A browser may refuse to start before the first click; the play button then stays.
const start = () => audio.play().catch(() => {});
const togglePlay = () => (!audible ? pass() : audio.paused ? start() : audio.pause());
const skipCurrent = () => skip(audible ? audio.currentTime : 0);

export function seekBy(seconds) {
  if (audible) audio.currentTime += seconds;
}

function load(track) {
  loaded = track;
  audible = Boolean(track.audio_url);
  if (audible) audio.src = `.${track.audio_url}`;
  else audio.removeAttribute("src");
  audio.load();
  document.title = `${labelOf(track)} · Segue`;
  if (navigator.mediaSession) {
    const names = { title: titleOf(track), artist: track.artist ?? "", album: track.album ?? "" };
    navigator.mediaSession.metadata = new MediaMetadata(names);
  }
}

function show() {
  const track = radio.current;
  byId("deck").hidden = !track;
  if (!track) return;
  if (track !== loaded) load(track);
  byId("cover").style.setProperty("--hue", hueOf(track));
  fill(byId("station-name"), radio.settings.name, track.audio === "preview" && " · preview");
  fill(byId("title"), titleOf(track));
  fill(byId("artist"), [track.artist, track.album].filter(Boolean).join(" · "));
  fill(byId("reason"), track.reason);
  byId("like").setAttribute("aria-pressed", Boolean(track.liked));
  byId("timeline").hidden = !audible;
  byId("silent").hidden = audible;
  const query = new URLSearchParams({ search_query: labelOf(track) });
  byId("look-up").href = `https://www.youtube.com/results?${query}`;
  const [symbol, label] = !audible ? ["onward", "Next"] : audio.paused ? ["play", "Play"] : ["pause", "Pause"];
  fill(byId("play"), icon(symbol)).setAttribute("aria-label", label);
  byId("play").title = `${label} (Space)`;
}

/** One lost file must not end the evening, nor a lost disk run through the library. */
function onFailure() {
  audible = false;
  show();
  const { owned, start: askedFor } = radio.settings;
  if (!owned || askedFor.includes(loaded.track_id) || ++failures > FAILURES_IN_A_ROW) return;
  toast(`${labelOf(loaded)} cannot be played.`);
  pass();
}

function showTime() {
  const length = Number.isFinite(audio.duration) ? audio.duration : (loaded?.duration ?? 0);
  Object.assign(byId("seek"), { max: Math.floor(length), value: audio.currentTime });
  byId("seek").setAttribute("aria-valuetext", clock(audio.currentTime));
  fill(byId("elapsed"), clock(audio.currentTime));
  fill(byId("length"), clock(length));
}

function offerBans() {
  const track = radio.current;
  const genres = (track.genre ?? "").split(";").map((genre) => ["genre", genre.trim()]);
  const choices = [["track", titleOf(track)], ["artist", track.artist], ...genres]
    .filter(([, name]) => name)
    // The track may have ended while the dialog was open; a ban must not hit its successor.
    .map(([subject, name]) => button(`The ${subject} ${name}`, () => ban(subject, track, name)));
  fill(byId("ban-choices"), choices);
  byId("ban-dialog").showModal();
}

function listenToMediaKeys() {
  const actions = {
    play: start,
    pause: () => audio.pause(),
    nexttrack: skipCurrent,
    seekto: ({ seekTime }) => (audio.currentTime = seekTime),
    seekforward: () => seekBy(SEEK_SECONDS),
    seekbackward: () => seekBy(-SEEK_SECONDS),
  };
  for (const [action, handler] of Object.entries(actions)) {
    navigator.mediaSession?.setActionHandler(action, handler);
  }
}

export function setUpDeck() {
  for (const control of document.querySelectorAll("[data-icon]")) fill(control, icon(control.dataset.icon));
  radio.addEventListener("change", show);
  radio.addEventListener("track", () => {
    show();
    if (audible) start();
  });
  for (const event of ["play", "pause"]) audio.addEventListener(event, show);
  for (const event of ["timeupdate", "durationchange", "emptied"]) audio.addEventListener(event, showTime);
  audio.addEventListener("ended", () => finish(audio.duration));
  audio.addEventListener("playing", () => (failures = 0));
  audio.addEventListener("error", onFailure);
  byId("seek").oninput = ({ target }) => (audio.currentTime = target.value);
  byId("play").onclick = togglePlay;
  byId("skip").onclick = skipCurrent;
  byId("like").onclick = () => like();
  byId("ban").onclick = offerBans;
  listenToMediaKeys();
}

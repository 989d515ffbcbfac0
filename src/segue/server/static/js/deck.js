// Now playing: the track, its controls, and the system's media keys.

import { button, byId, coverAddress, fill, icon, labelOf, paintCover, titleOf } from "./dom.js";
import { ban, like, pause, play, radio } from "./radio.js";
import { now, seek, setUpSound, skip, sound } from "./sound.js";

export const SEEK_SECONDS = 10;
let shownPick;
let shownSymbol;

const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

const togglePlay = () => (radio.current && !now().audible ? skip() : radio.playing ? pause() : play());
export const seekBy = (seconds) => seek(now().position + seconds);

export function stationName() {
  const { name, destination } = radio.station;
  return destination ? `Path to ${titleOf(destination)}` : (name ?? "");
}

function showTrack(track) {
  paintCover(byId("cover"), track ?? {});
  document.title = track ? `${labelOf(track)} · Segue` : "Segue";
  if (!track) return;
  const query = new URLSearchParams({ search_query: labelOf(track) });
  byId("look-up").href = `https://www.youtube.com/results?${query}`;
  if (navigator.mediaSession) {
    const names = { title: titleOf(track), artist: track.artist ?? "", album: track.album ?? "" };
    const artwork = [coverAddress(track)].filter(Boolean).map((src) => ({ src }));
    navigator.mediaSession.metadata = new MediaMetadata({ ...names, artwork });
  }
}

/** Text that has not changed is left alone, or a screen reader would say it again. */
function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = byId(id).title = text;
}

function show() {
  const { station, current: track, reachable, elsewhere } = radio;
  byId("deck").hidden = !station;
  if (!station) return;
  if (track?.pick !== shownPick) showTrack(track);
  shownPick = track?.pick;
  write("station-name", stationName() + (track?.audio === "preview" ? " · preview" : ""));
  write("title", track ? titleOf(track) : reachable ? "Nothing is playing" : "Waiting for the server");
  write("artist", [track?.artist, track?.album].filter(Boolean).join(" · "));
  write("reason", track?.reason ?? "");
  write("condition", !reachable ? "Reconnecting…" : elsewhere ? "Playing elsewhere" : "");
  byId("like").setAttribute("aria-pressed", Boolean(track?.liked));
  for (const id of ["ban", "like"]) byId(id).disabled = !track?.track_id;
}

function showSound() {
  const { audible, trouble, position, duration } = now();
  const isSilent = Boolean(radio.current) && !audible;
  byId("timeline").hidden = isSilent;
  byId("silent").hidden = !isSilent;
  write("silence", trouble ? `Cannot be played: ${trouble}.` : "No audio for this track.");
  Object.assign(byId("seek"), { max: Math.floor(duration), value: position });
  byId("seek").setAttribute("aria-valuetext", clock(position));
  fill(byId("elapsed"), clock(position));
  fill(byId("length"), clock(duration));
  const [symbol, label] = isSilent ? ["onward", "Next"] : radio.playing ? ["pause", "Pause"] : ["play", "Play"];
  if (symbol === shownSymbol) return; // An icon that is replaced under the pointer loses the click.
  shownSymbol = symbol;
  fill(byId("play"), icon(symbol)).setAttribute("aria-label", label);
  byId("play").title = `${label} (Space)`;
}

function offerBans() {
  const track = radio.current;
  const genres = (track.genre ?? "").split(";").map((genre) => ["genre", genre.trim()]);
  const choices = [["track", titleOf(track)], ["artist", track.artist], ...genres]
    .filter(([, name]) => name)
    .map(([subject, name]) => button(`The ${subject} ${name}`, () => ban(track, subject, name)));
  fill(byId("ban-choices"), choices);
  byId("ban-dialog").showModal();
}

function listenToMediaKeys() {
  const actions = {
    play,
    pause,
    nexttrack: skip,
    seekto: ({ seekTime }) => seek(seekTime),
    seekforward: () => seekBy(SEEK_SECONDS),
    seekbackward: () => seekBy(-SEEK_SECONDS),
  };
  for (const [action, handler] of Object.entries(actions)) {
    navigator.mediaSession?.setActionHandler(action, handler);
  }
}

export function setUpDeck() {
  for (const control of document.querySelectorAll("[data-icon]")) fill(control, icon(control.dataset.icon));
  setUpSound();
  radio.addEventListener("change", show);
  sound.addEventListener("change", showSound);
  byId("seek").oninput = ({ target }) => seek(Number(target.value));
  byId("play").onclick = togglePlay;
  byId("skip").onclick = ({ detail }) => detail !== 2 && skip(); // Not the second of a double click.
  byId("like").onclick = () => like(radio.current, !radio.current.liked);
  byId("ban").onclick = offerBans;
  listenToMediaKeys();
}

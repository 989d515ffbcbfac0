// Makes the audio follow the radio, and reports what has sounded.
// Two voices take turns: while one plays, the other holds the next track ready.

import { byId, labelOf, toast } from "./dom.js";
import { leave, pause, play, radio, report } from "./radio.js";
import { Voice } from "./voice.js";

const REPORT_MILLISECONDS = 2000;
const REFLEX_SECONDS = 0.3;
const SLOW_START_SECONDS = 3;
const FAILURES_IN_A_ROW = 5;

/** It tells of a `change` to `now()`. */
export const sound = new EventTarget();

let [live, spare] = ["audio", "next-audio"].map((id) => new Voice(byId(id)));
let reported = { at: 0, text: null };
let movedOn = { how: null, at: 0 };
let failures = 0;

const isOn = () => Boolean(live.track) && live.track.pick === radio.current?.pick;
const tell = () => sound.dispatchEvent(new Event("change"));

export const now = () => ({
  audible: isOn() ? live.audible : Boolean(radio.current?.audio_url),
  trouble: isOn() ? live.trouble : null,
  position: isOn() ? live.position : radio.position,
  duration: (isOn() && live.duration) || radio.current?.duration || 0,
});

function reportProgress() {
  const { track, position, duration, heard, since } = live;
  const text = JSON.stringify([track?.pick, position, heard]);
  if (!track || !heard.length || text === reported.text) return;
  reported = { at: performance.now(), text };
  report(track, { position, duration, heard, since });
}

function stop() {
  live.pause();
  reportProgress();
}

function moveOn(how) {
  stop();
  leave(radio.current, how);
  movedOn = { how, at: performance.now() };
}

/** An element cannot amplify. A track with no tags is taken to be as loud as those around it. */
function volumeOf(track) {
  const known = radio.queue.map(({ gain }) => gain).filter(Number.isFinite);
  const decibels = track.gain ?? known.reduce((sum, gain) => sum + gain / known.length, 0);
  return Math.min(1, 10 ** (decibels / 20));
}

function putOn(track) {
  stop();
  if (track && spare.track?.track_id === track.track_id && !radio.position) {
    [live, spare] = [spare, live];
    [live.audio.id, spare.audio.id] = [spare.audio.id, live.audio.id];
    live.track = track;
    spare.load(null);
  } else {
    live.load(track, radio.position);
  }
  live.audio.dataset.pick = track?.pick ?? "";
  if (track) live.audio.volume = volumeOf(track);
  if (live.trouble) passOver();
}

function follow() {
  const [track, next] = radio.mine ? [radio.current, radio.queue[0] ?? null] : [null, null];
  if (live.track?.pick !== track?.pick) putOn(track);
  if (radio.playing) live.play();
  else if (live.wanted) stop();
  if (spare.track?.track_id !== next?.track_id) spare.load(next);
  tell();
}

/** One lost file must not end the evening, nor a lost disk run through the library. */
function passOver() {
  const { start } = radio.station;
  const wasAskedFor = start.length === 1 && start[0] === live.track.track_id;
  if (wasAskedFor || ++failures > FAILURES_IN_A_ROW) return;
  toast(`${labelOf(live.track)} cannot be played: ${live.trouble}.`);
  moveOn("dropped");
}

/** Whether a press comes so soon after a change that it was meant for the track before. */
function isLate() {
  const seconds = (performance.now() - movedOn.at) / 1000;
  if (movedOn.how === "skipped") return seconds < REFLEX_SECONDS;
  return movedOn.how === "ended" && seconds < SLOW_START_SECONDS && now().position < REFLEX_SECONDS;
}

export function skip() {
  if (!radio.current || isLate()) return;
  const { audible, trouble } = now();
  if (!radio.playing) play();
  moveOn(audible ? "skipped" : trouble ? "dropped" : "passed");
}

export function seek(seconds) {
  const { audible, duration } = now();
  if (!audible) return;
  const position = Math.max(0, Math.min(seconds, duration || seconds));
  if (isOn()) {
    live.seek(position);
    reportProgress();
  } else {
    report(radio.current, { position, duration: null, heard: [] });
    if (radio.elsewhere) play();
  }
}

function listenTo(voice) {
  const { audio } = voice;
  const on = (target, event, handler) =>
    target.addEventListener(event, () => {
      if (voice !== live || !isOn()) return;
      handler();
      tell();
    });
  on(audio, "ended", () => audio.ended && moveOn("ended"));
  on(audio, "playing", () => (failures = 0));
  on(audio, "timeupdate", () => performance.now() - reported.at > REPORT_MILLISECONDS && reportProgress());
  on(audio, "durationchange", () => {});
  // The system pauses and resumes by itself, as when headphones are pulled out.
  on(audio, "pause", () => voice.wanted && audio.paused && !audio.ended && !audio.error && pause());
  on(audio, "play", () => !voice.wanted && !audio.paused && play());
  on(voice, "refused", pause);
  on(voice, "trouble", passOver);
}

export function setUpSound() {
  [live, spare].forEach(listenTo);
  radio.addEventListener("update", follow);
  addEventListener("pagehide", silence);
  addEventListener("pageshow", () => radio.addEventListener("update", follow));
  addEventListener("visibilitychange", reportProgress);
}

/** Stop, as the page is going. The server still has it as playing, so a reload plays on. */
export function silence() {
  radio.removeEventListener("update", follow);
  stop();
}

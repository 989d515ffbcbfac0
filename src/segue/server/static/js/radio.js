// The player as the server has it, and all that the listener can do to it.

import { titleOf, toast } from "./dom.js";
import { falls, foresee } from "./foresee.js";
import { openOutbox, outbox, post, TAB, withStorage } from "./outbox.js";

const LONGEST_NAME = 200;

/**
 * Its events: `update` for anything at all, `change` for more than the position, and `news`
 * when the server has stored something that other views may show.
 */
export const radio = Object.assign(new EventTarget(), {
  /** Null before anything has been started. */
  station: null,
  current: null,
  queue: [],
  position: 0,
  /** Whether the sound is this tab's, and whether it should be heard. */
  mine: false,
  playing: false,
  /** Whether another tab or device is playing. */
  elsewhere: false,
  reachable: true,
});

const lastSeen = {};
let opening = null;

function tellIfChanged(event, facts) {
  const text = JSON.stringify(facts);
  if (text === lastSeen[event]) return;
  lastSeen[event] = text;
  radio.dispatchEvent(new Event(event));
}

function showNotice({ notice, notices }) {
  if (notices > lastSeen.notices) toast(notice);
  lastSeen.notices = notices;
}

function update() {
  const { state, waiting, reachable } = outbox;
  if (!state) return;
  const { station, current, queue, position, tab, playing, sounding } = foresee(state, waiting);
  const mine = tab === TAB;
  const facts = { station, current, queue, mine, playing: mine && playing, elsewhere: !mine && sounding, reachable };
  Object.assign(radio, facts, { position });
  radio.dispatchEvent(new Event("update")); // The sound comes before any drawing.
  if (mine) withStorage(() => sessionStorage.setItem("tab", TAB));
  showNotice(state);
  tellIfChanged("change", facts);
  tellIfChanged("news", [state.station, state.current, state.queue]);
}

async function open(listener) {
  // A listener of `radio` may act in turn, so it is never called in the middle of an action.
  outbox.addEventListener("change", () => queueMicrotask(update));
  await openOutbox(listener);
  const { tab, playing } = foresee(outbox.state, outbox.waiting);
  if (playing && tab === withStorage(() => sessionStorage.getItem("tab"))) play();
}

/** Go on where things stand. After a reload, the music plays on. */
export const resume = (listener) => (opening ??= open(listener));

const named = ({ pick, track_id }) => ({ pick, track_id });
const leaving = (track, how, next = null) =>
  ({ kind: "leave", ...named(track), how, next: next && named(next), local: next });

export const play = () => post({ kind: "play" });
export const pause = () => post({ kind: "pause" });
export const report = (track, progress) => post({ kind: "progress", ...named(track), ...progress });
export const leave = (track, how) => post(leaving(track, how, radio.queue[0]));
export const like = (track, liked) => post({ kind: "like", ...named(track), liked });
export const change = (dials) => post({ kind: "adjust", ...dials });
export const travelTo = ({ track_id }) => post({ kind: "travel", track_id });

/** The track that is on by now may be another one, and goes only if the ban covers it. */
export async function ban(track, subject, name) {
  const action = { kind: "ban", ...named(track), subject, name };
  const { current, queue } = radio;
  const next = queue.find((other) => !falls(other, action));
  await post(action, ...(current && falls(current, action) ? [leaving(current, "dropped", next)] : []));
  radio.dispatchEvent(new Event("news"));
}

/** Start from somewhere else: at once, or after the track that is playing. */
export const tune = (name, steering, { now = true } = {}) =>
  post({ kind: "tune", name: [...name].slice(0, LONGEST_NAME).join(""), steering, now });

export const startFrom = {
  track: (track, when) => tune(`From ${titleOf(track)}`, { start: [track.track_id] }, when),
  artist: (name, when) => tune(`${name} radio`, { artists: [name] }, when),
  genre: (name, when) => tune(`${name} radio`, { allow: { genre: [name] } }, when),
  profile: () => tune("My radio", {}),
};

// The listener's one station. It is steered and never replaced, so the rules span the evening.

import { call, get, sendEvent } from "./api.js";
import { titleOf } from "./dom.js";

const ID = "player";
const STATION = `/stations/${ID}`;
const AHEAD = 5;
const PATH_TRACKS = 10;
const LONGEST_NAME = 200;
const REMEMBERED = 200;
const UNSTEERED = { start: [], near: [], artists: [], allow: {}, taste: null };

export const radio = Object.assign(new EventTarget(), {
  /** The station's settings, or null before there is one. */
  settings: null,
  current: null,
  queue: [],
  /** Earlier tracks that were neither skipped nor banned, oldest first. */
  heard: [],
  /** The pick that ends the path being played. */
  destination: null,
  ownsMusic: false,
});

let latest = Promise.resolve();

/** One change at a time, in the order asked for; each ends by telling the page. */
const inTurn = (work) => (...given) => {
  const turn = latest.then(() => work(...given)).finally(() => tell("change"));
  latest = turn.catch(() => {});
  return turn.then(); // `turn` now counts as handled, so only a new promise can report a failure.
};

const tell = (what) => radio.dispatchEvent(new Event(what));

const report = (kind, more) =>
  sendEvent({
    kind, track_id: radio.current.track_id, station_id: ID, pick: radio.current.pick, ...more,
  });

async function topUp() {
  const n = AHEAD - radio.queue.length;
  if (n <= 0) return;
  const { tracks, shortfall } = await call("POST", `${STATION}/next`, { query: { n } });
  radio.queue.push(...tracks);
  if (!radio.queue.length) throw new Error(`Nothing to play: ${shortfall}.`);
}

async function dropQueue() {
  await call("DELETE", `${STATION}/queue`, { query: { after: radio.current?.pick ?? 0 } });
  radio.queue = [];
  radio.destination = null;
}

async function replan() {
  await dropQueue();
  await topUp();
}

async function moveOn({ keep }) {
  if (!radio.queue.length) await topUp();
  if (keep && radio.current) radio.heard = [...radio.heard, radio.current].slice(-REMEMBERED);
  radio.current = radio.queue.shift();
  if (radio.current.pick === radio.destination) radio.destination = null;
  tell("track");
  await report("started");
  await topUp();
}

async function adjust(changes) {
  const json = radio.settings ? changes : { owned: radio.ownsMusic, ...changes };
  json.name &&= json.name.slice(0, LONGEST_NAME);
  radio.settings = (await call(radio.settings ? "PATCH" : "PUT", STATION, { json })).settings;
}

/** Go on where the last visit left off. */
export const resume = inTurn(async () => {
  const { stations } = await get("/stations");
  radio.settings = stations.find(({ id }) => id === ID)?.settings ?? null;
  if (!radio.settings) return;
  const { tracks } = await get(`${STATION}/log`, { limit: REMEMBERED });
  radio.heard = tracks.filter(({ confirmed, state }) => confirmed && state !== "skipped");
  radio.current = radio.heard.pop() ?? null;
  radio.queue = (await get(`${STATION}/queue`)).tracks;
  if (radio.current) await topUp();
});

/** Start from somewhere else: at once, or after the track that is playing. */
export const tune = inTurn(async (name, steering, { now = true } = {}) => {
  await adjust({ ...UNSTEERED, name, ...steering });
  await replan();
  if (now || !radio.current) await moveOn({ keep: true });
});

// A track that was asked for by name plays even if it is not owned; the checkbox shows the change.
const reaching = (track) => (["file", "subsonic"].includes(track.audio) ? {} : { owned: false });

export const startFrom = {
  track: (track, when) => tune(`From ${titleOf(track)}`, { start: [track.track_id], ...reaching(track) }, when),
  artist: (name, when) => tune(`${name} radio`, { artists: [name] }, when),
  genre: (name, when) => tune(`${name} radio`, { allow: { genre: [name] } }, when),
  profile: () => tune("My radio", {}),
};

export const change = inTurn(async (changes) => {
  await adjust(changes);
  await replan();
});

export const travelTo = inTurn(async (track) => {
  await dropQueue();
  const name = `Path to ${titleOf(track)}`;
  await adjust({ ...UNSTEERED, name, near: [track.track_id], ...reaching(track) });
  const json = { to: track.track_id, n: PATH_TRACKS };
  radio.queue = (await call("POST", `${STATION}/path`, { json })).tracks;
  radio.destination = radio.queue.at(-1).pick;
});

export const finish = inTurn(async (seconds) => {
  await report("played", { seconds });
  await moveOn({ keep: true });
});

/** Leave a track that has no audio, which says nothing about taste. */
export const pass = inTurn(() => moveOn({ keep: true }));

export const skip = inTurn(async (seconds) => {
  await report("skipped", { seconds });
  if (!radio.destination) await replan();
  await moveOn({ keep: false });
});

export const like = inTurn(async () => {
  if (radio.current.liked) return;
  await report("liked");
  radio.current.liked = true;
  if (!radio.destination) await replan();
});

export const ban = inTurn(async (subject, track, name) => {
  // A track may have several genres, so the one that was chosen goes by name.
  const named = subject === "genre" ? { name } : {};
  await report("banned", { subject, ...named, track_id: track.track_id, pick: track.pick });
  // A station of one genre would have nothing left.
  if (subject === "genre" && radio.settings.allow.genre) await adjust({ ...UNSTEERED, name: "My radio" });
  await replan();
  if (track === radio.current) await moveOn({ keep: false });
});

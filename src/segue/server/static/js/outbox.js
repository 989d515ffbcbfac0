// Actions wait here, and in the browser's storage, until the server says that it has them.
// Tabs adopt each other's, so they see them at once, and none is lost with a tab that closes.

import { call, randomId } from "./api.js";
import { toast } from "./dom.js";

export const TAB = randomId();
const BATCH = 100;
const MILLISECONDS = { retry: 700, poll: 2000, hiddenPoll: 30_000, patience: 20_000 };
const MALFORMED = [413, 422];

/** It tells of a `change` to any of these. */
export const outbox = Object.assign(new EventTarget(), {
  /** The server's last answer, or null before the first. */
  state: null,
  /** Oldest first. */
  waiting: [],
  reachable: true,
});

let shelf = null;
let count = 0;
let lastTime = 0;
let wake = () => {};

const keyOf = ({ tab, number }) => `${shelf}${tab} ${number}`;
const isApplied = ({ tab, number }) => number <= (outbox.state?.applied[tab] ?? 0);
const tell = () => outbox.dispatchEvent(new Event("change"));

/** Where storage is full or forbidden, actions wait in memory alone. */
export function withStorage(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

function discard(isDone) {
  for (const action of outbox.waiting.filter(isDone)) withStorage(() => localStorage.removeItem(keyOf(action)));
  outbox.waiting = outbox.waiting.filter((action) => !isDone(action));
}

/** A report of progress holds all that its tab reported of that pick before. */
const supersedes = (action, other) =>
  action.kind === "progress" && action.number > other.number &&
  ["kind", "tab", "pick"].every((key) => action[key] === other[key]);

function add(action) {
  const last = outbox.waiting.at(-1);
  if (last && supersedes(action, last)) discard((other) => other === last);
  outbox.waiting = [...outbox.waiting, action].sort((a, b) => a.time - b.time || a.number - b.number);
}

const until = (isMet) =>
  new Promise((done) => {
    const check = () => {
      if (!isMet()) return;
      outbox.removeEventListener("change", check);
      done();
    };
    outbox.addEventListener("change", check);
  });

/** Resolves once the server has them. What an action has under `local` is not sent. */
export function post(...actions) {
  lastTime = Math.max(lastTime, Date.now());
  const posted = actions.map((action) => ({ ...action, tab: TAB, number: ++count, time: lastTime }));
  for (const action of posted) {
    withStorage(() => localStorage.setItem(keyOf(action), JSON.stringify(action)));
    add(action);
  }
  wake();
  tell();
  return until(() => !outbox.waiting.includes(posted.at(-1)));
}

async function send(batch) {
  const actions = batch.map(({ time, local, ...action }) => ({ ...action, age: Math.max(0, Date.now() - time) / 1000 }));
  const signal = AbortSignal.timeout(MILLISECONDS.patience);
  try {
    // An answer that was cut off is no answer.
    outbox.state = (await call("POST", "/player", { json: { actions }, signal })) ?? outbox.state;
    discard(isApplied);
  } catch (error) {
    if (!MALFORMED.includes(error.status)) throw error;
    // One that can never be taken must not hold up the rest.
    if (batch.length > 1) for (const action of batch) await send([action]);
    else {
      discard((action) => action === batch[0]);
      toast(error.message);
    }
  }
}

const nap = (milliseconds) =>
  new Promise((done) => {
    wake = done;
    setTimeout(done, milliseconds);
  });

async function deliver() {
  for (;;) {
    outbox.reachable = await send(outbox.waiting.slice(0, BATCH)).then(() => true, () => false);
    tell();
    if (!outbox.reachable) await nap(MILLISECONDS.retry);
    else if (!outbox.waiting.length) await nap(document.hidden ? MILLISECONDS.hiddenPoll : MILLISECONDS.poll);
  }
}

function adopt(key, text) {
  const action = key?.startsWith(shelf) && JSON.parse(text);
  if (action && !isApplied(action)) add(action);
  return action;
}

/** Resolves with the server's first answer. */
export function openOutbox(listener) {
  shelf = `segue ${encodeURIComponent(listener)} `;
  for (const [key, text] of withStorage(() => Object.entries(localStorage)) ?? []) adopt(key, text);
  addEventListener("storage", ({ key, newValue }) => {
    const action = adopt(key, newValue);
    if (!action) return;
    if (action.kind !== "progress") wake();
    tell();
  });
  for (const event of ["online", "visibilitychange"]) addEventListener(event, () => wake());
  deliver();
  return until(() => outbox.state);
}

// The artist picker, which greets a new listener, or says that there is no music yet.

import { call, get, sendEvent } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { radio, startFrom, tune } from "./radio.js";

const OFFERED = 16;
const FOUND = 8;
const TYPING_MILLISECONDS = 120;
const box = byId("artist-search");
/** The server keeps them, as likes. */
let picked = new Set();
let saving = Promise.resolve();
let me = null;
let reopened = false;
let timer;

export const UNKNOWN_HISTORY = "None of the artists in your history is in the music here. Pick a few artists instead.";

function invitation({ library, owner, has_history, has_unknown_artists }) {
  if (library.playable) {
    if (has_history) return "Your radio is ready. Add a few artists to it, or just start.";
    return has_unknown_artists ? UNKNOWN_HISTORY : "Pick a few artists, or add your listening history.";
  }
  if (library.busy || library.tracks) return "Learning from your music. The first time takes a little longer…";
  return owner
    ? "There is no music here yet. Choose the folder that has yours, or add playlists."
    : "There is no music here yet. Add your listening history, or ask the owner for playlists.";
}

function showPicks() {
  for (const chip of byId("first-artists").querySelectorAll("button")) chip.setAttribute("aria-pressed", picked.has(chip.value));
  const canStart = picked.size > 0 || me.has_history;
  byId("begin").disabled = !canStart;
  byId("play-anything").hidden = canStart || !me.library.playable || Boolean(radio.current);
}

function toggle(name) {
  const flip = () => (picked.delete(name) || picked.add(name), showPicks());
  flip();
  const save = picked.has(name)
    ? () => sendEvent({ kind: "liked", subject: "artist", name })
    : () => call("DELETE", "/picked-artists", { query: { name } });
  const saved = saving.then(save);
  saving = saved.catch(flip);
  return saved.then();
}

/** Those that fit what is typed, and the picks, which are always in sight. */
async function offer() {
  const q = box.value.trim();
  const { artists } = await get("/search", { q, limit: q ? FOUND : OFFERED });
  if (q !== box.value.trim()) return [];
  const shown = new Set(q ? [...artists, ...picked] : [...picked, ...artists]);
  fill(byId("first-artists"),
    q && !artists.length && make("p", { class: "quiet" }, "No artist in the library has that name."),
    [...shown].map((name) => button(name, () => toggle(name), { value: name })));
  showPicks();
  return artists;
}

async function loadPicks() {
  await saving;
  picked = new Set((await get("/picked-artists")).artists);
  await offer();
}

export async function showWelcome(listener) {
  me = listener;
  const { playable, tracks, busy, owned } = me.library;
  if (playable) await loadPicks();
  fill(byId("welcome-title"), playable ? "What do you like?" : "Welcome");
  fill(byId("welcome-text"), invitation(me));
  box.hidden = byId("begin").hidden = byId("first-artists").hidden = !playable;
  byId("add-demo").hidden = !me.owner || tracks > 0 || busy;
  byId("welcome-folder").hidden = !me.owner || owned || busy || reopened;
  byId("welcome-folder").classList.toggle("solid", !playable);
  byId("welcome-close").hidden = !reopened;
  byId("welcome").hidden = !isPicking() && Boolean(radio.current);
  showPicks();
}

export const isPicking = () => reopened;

export async function openPicker() {
  reopened = Boolean(radio.current);
  await showWelcome(await get("/me"));
  box.focus();
}

export function setUpWelcome(onPicked) {
  const close = async () => {
    await saving;
    reopened = false;
    box.value = "";
    byId("welcome").hidden = Boolean(radio.current);
    onPicked();
  };
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(offer, TYPING_MILLISECONDS);
  };
  box.onkeydown = async ({ key }) => {
    if (key !== "Enter" || !box.value.trim()) return;
    clearTimeout(timer);
    const [best] = await offer();
    if (!best) return;
    box.value = "";
    await Promise.all([picked.has(best) || toggle(best), offer()]);
  };
  byId("welcome-close").onclick = close;
  byId("begin").onclick = () => close().then(() => startFrom.profile());
  byId("play-anything").onclick = () => tune("A bit of everything", {});
}

// Before anything plays: pick a few artists, or learn that there is no music yet.

import { get, sendEvent } from "./api.js";
import { button, byId, fill } from "./dom.js";
import { radio, startFrom } from "./radio.js";

const OFFERED = 24;

function invitation({ library, owner, has_history }) {
  if (library.playable) {
    return has_history
      ? "Your radio is ready. Add a few artists to it, or just start."
      : "Pick a few artists, search for one above, or add your exports.";
  }
  if (library.busy || library.tracks) return "Learning from your music. The first time takes a little longer…";
  return owner
    ? "There is no music here yet. Add playlists or your listening history."
    : "There is no music here yet. Add your listening history, or ask the owner for playlists.";
}

export async function showWelcome(me) {
  const picked = new Set();
  const allowStart = () => (byId("begin").disabled = !me.library.playable || !(picked.size || me.has_history));
  const chip = (name) =>
    button(name, ({ target }) => {
      if (!picked.delete(name)) picked.add(name);
      target.setAttribute("aria-pressed", picked.has(name));
      allowStart();
    }, { "aria-pressed": false });

  const { artists } = me.library.playable ? await get("/search", { limit: OFFERED }) : { artists: [] };
  fill(byId("welcome-text"), invitation(me));
  fill(byId("first-artists"), artists.map(chip));
  byId("add-demo").hidden = !me.owner || me.library.tracks > 0 || me.library.busy;
  byId("begin").onclick = async () => {
    byId("begin").disabled = true;
    for (const name of picked) await sendEvent({ kind: "liked", subject: "artist", name });
    await startFrom.profile().finally(allowStart);
  };
  allowStart();
  byId("welcome").hidden = Boolean(radio.current);
}

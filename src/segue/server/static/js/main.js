// Signs in, and joins the parts of the page.

import { call, get, pause } from "./api.js";
import { setUpDeck } from "./deck.js";
import { byId, fill, toast } from "./dom.js";
import { setUpKeys } from "./keys.js";
import { setUpSaving } from "./playlists.js";
import { setUpQueue } from "./queue.js";
import { radio, resume, startFrom } from "./radio.js";
import { setUpSearch } from "./search.js";
import { openTab, redraw, setUpTabs } from "./tabs.js";
import { followLink, tokenIn, tradeForCookie } from "./tokens.js";
import { follow, setUpUploads } from "./uploads.js";
import { showWelcome } from "./welcome.js";

const POLL_MILLISECONDS = 1500;

function showSignedIn(signedIn) {
  byId("sign-in").hidden = signedIn;
  for (const id of ["stage", "account", "finder", "my-radio"]) byId(id).hidden = !signedIn;
}

async function lookAtLibrary() {
  const me = await get("/me");
  radio.ownsMusic = me.library.owned;
  fill(byId("who"), me.name);
  byId("search").disabled = byId("my-radio").disabled = !me.library.playable;
  await showWelcome(me);
  return me.library;
}

async function enter() {
  let library = await lookAtLibrary();
  showSignedIn(true);
  openTab("add"); // Until there is a walk to show.
  // The library may be filled from the command line, or be in its first fit.
  while (!library.playable) {
    await pause(POLL_MILLISECONDS);
    library = await lookAtLibrary();
  }
  await resume();
}

async function enterByLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname); // Keeps the token out of the history.
  if (token) await followLink(token);
  return enter().catch((error) => {
    if (error.status === 401 && !token) showSignedIn(false);
    else throw error;
  });
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  const refused = event.reason.status === 401;
  if (refused) showSignedIn(false);
  toast(refused ? "That token is not valid, or no longer. Sign in again." : event.reason.message);
});
addEventListener("hashchange", enterByLink);

let pictured = null;
radio.addEventListener("change", () => {
  if (!radio.current) return;
  byId("welcome").hidden = true;
  if (!pictured) openTab("walk");
  else if (pictured !== radio.current) redraw("walk");
  redraw("taste");
  pictured = radio.current;
});

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  tradeForCookie(tokenIn(byId("token").value)).then(enter);
};
byId("sign-out").onclick = () => call("DELETE", "/session").then(() => location.reload());
byId("my-radio").onclick = async () => {
  if ((await get("/me")).has_history) await startFrom.profile();
  else toast("Your radio needs something to go on. Pick a few artists, like a track, or add your history.");
};
byId("add-demo").onclick = () => {
  openTab("add");
  follow("Demo playlists", () => call("POST", "/imports/demo"));
};

setUpDeck();
setUpQueue();
setUpSearch();
setUpTabs();
setUpKeys();
setUpSaving(() => openTab("saved"));
setUpUploads({ onStart: () => openTab("add"), onDone: lookAtLibrary });
enterByLink();

// Signs in, and joins the parts of the page.

import { account, call, get, pause } from "./api.js";
import { setUpDeck } from "./deck.js";
import { byId, fill, toast } from "./dom.js";
import { setUpKeys } from "./keys.js";
import { setUpLibrary, showLibrary } from "./library.js";
import { setUpQueue } from "./queue.js";
import { radio, resume, startFrom } from "./radio.js";
import { setUpSaving } from "./saving.js";
import { setUpSearch } from "./search.js";
import { silence } from "./sound.js";
import { openTab, redraw, setUpTabs } from "./tabs.js";
import { followLink, tokenIn, tradeForCookie } from "./tokens.js";
import { setUpUploads } from "./uploads.js";
import { isPicking, setUpWelcome, showWelcome, UNKNOWN_HISTORY } from "./welcome.js";

const POLL_MILLISECONDS = 1500;

function showSignedIn(signedIn) {
  byId("sign-in").hidden = signedIn;
  for (const id of ["stage", "account", "finder", "my-radio"]) byId(id).hidden = !signedIn;
}

async function lookAtLibrary() {
  const me = await get("/me");
  account.listener = me.name;
  fill(byId("who"), me.name);
  byId("search").disabled = byId("my-radio").disabled = !me.library.playable;
  showLibrary(me);
  await showWelcome(me);
  return me.library;
}

/** Nothing of one listener's may stay on the page, or in the speakers, for the next. */
function startAfresh() {
  silence();
  location.reload();
}

async function enter() {
  byId("token").value = "";
  if (account.listener) return startAfresh();
  let library = await lookAtLibrary();
  showSignedIn(true);
  openTab("add"); // Until there is a walk to show.
  resume(account.listener);
  // The library may be filled from the command line, or be in its first fit.
  while (!library.playable) {
    await pause(POLL_MILLISECONDS);
    library = await lookAtLibrary();
  }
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
account.addEventListener("lost", startAfresh, { once: true });

let hasPlayed = false;
radio.addEventListener("news", () => {
  if (!radio.current) return;
  byId("welcome").hidden = !isPicking();
  if (hasPlayed) redraw("walk", "taste");
  else openTab("walk");
  hasPlayed = true;
});

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  tradeForCookie(tokenIn(byId("token").value)).then(enter);
};
byId("sign-out").onclick = () => call("DELETE", "/session").then(startAfresh);
byId("my-radio").onclick = async () => {
  const { has_history, has_unknown_artists } = await get("/me");
  if (has_history) await startFrom.profile();
  else if (has_unknown_artists) toast(UNKNOWN_HISTORY);
  else toast("Your radio needs something to go on. Pick a few artists, like a track, or add your history.");
};

setUpDeck();
setUpQueue();
setUpSearch();
setUpTabs();
setUpKeys();
setUpSaving(() => openTab("saved"));
setUpUploads({ onStart: () => openTab("add"), onDone: () => Promise.all([lookAtLibrary(), redraw("taste")]) });
setUpLibrary();
setUpWelcome(() => redraw("taste"));
enterByLink();

// The panel beside the deck. A view is drawn when it is opened, and again when it is outdated.

import { byId, empty, fill } from "./dom.js";
import { mixesView } from "./mixes.js";
import { playlistsView } from "./playlists.js";
import { tasteView } from "./taste.js";
import { walkView } from "./walk.js";

const VIEWS = { walk: walkView, taste: tasteView, mixes: mixesView, saved: playlistsView };
const tabs = [...byId("tabs").children];
const panelOf = (tab) => tab.getAttribute("aria-controls");
let open = null;
let drawings = 0;

export function openTab(name) {
  open = name;
  for (const tab of tabs) {
    const chosen = panelOf(tab) === name;
    tab.setAttribute("aria-selected", chosen);
    tab.tabIndex = chosen ? 0 : -1;
    byId(panelOf(tab)).hidden = !chosen;
  }
  return redraw(name);
}

/** Draw the open view again, if it is one of these. */
export async function redraw(...names) {
  const name = open;
  if (!names.includes(name) || !VIEWS[name]) return;
  const drawing = ++drawings;
  const content = await VIEWS[name]().catch((error) => empty(error.message));
  if (drawing === drawings) refill(byId(name), content);
}

/** The focus goes to the control that takes the place of the one that had it. */
function refill(panel, content) {
  const controls = () => [...panel.querySelectorAll("button, a, summary, input")];
  const place = controls().indexOf(document.activeElement);
  fill(panel, content);
  if (place >= 0) (controls()[place] ?? controls().at(-1))?.focus({ preventScroll: true });
}

export function setUpTabs() {
  tabs.forEach((tab, place) => {
    tab.onclick = () => openTab(panelOf(tab));
    tab.onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
      const other = step && tabs.at((place + step) % tabs.length);
      other?.focus();
      other?.click();
    };
  });
}

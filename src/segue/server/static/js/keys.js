// Keyboard shortcuts. They leave alone the keys that the focused control has a use for.

import { SEEK_SECONDS, seekBy } from "./deck.js";
import { byId } from "./dom.js";
import { radio } from "./radio.js";

const press = (id) => () => radio.station && byId(id).click();
const SHORTCUTS = {
  " ": press("play"),
  k: press("play"),
  n: press("skip"),
  l: press("like"),
  b: press("ban"),
  s: press("save"),
  p: press("find-path"),
  "/": () => byId("search").focus(),
  ArrowLeft: () => seekBy(-SEEK_SECONDS),
  ArrowRight: () => seekBy(SEEK_SECONDS),
};

/** Whether the focus is only where a click left it. */
let byPointer = false;

function isTaken({ key, target }) {
  if (target.closest("dialog, [type=search], [type=password]")) return true;
  if (target.matches("input:not([type]), [type=text], [type=url], [type=number], textarea, select")) return true;
  if (key === " " && target.matches("button")) return !byPointer;
  if (key === " ") return target.matches("summary, [type=checkbox], [type=radio], [type=file]");
  return key.startsWith("Arrow") && target.matches("[type=range], [role=tab]");
}

export function setUpKeys() {
  addEventListener("pointerdown", () => (byPointer = true));
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") byPointer = false;
    const shortcut = SHORTCUTS[event.key] ?? SHORTCUTS[event.key.toLowerCase()];
    if (!shortcut || event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) shortcut();
  });
}

// Keyboard shortcuts. They leave alone the keys that the focused control has a use for.

import { SEEK_SECONDS, seekBy } from "./deck.js";
import { byId } from "./dom.js";
import { radio } from "./radio.js";

const press = (id) => () => radio.current && byId(id).click();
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

function isTaken({ key, target }) {
  if (target.closest("dialog, [type=search], [type=password]")) return true;
  if (key === " ") return target.matches("button, summary, [type=checkbox], [type=file]");
  return key.startsWith("Arrow") && target.matches("[type=range], [role=tab]");
}

export function setUpKeys() {
  addEventListener("keydown", (event) => {
    const shortcut = SHORTCUTS[event.key] ?? SHORTCUTS[event.key.toLowerCase()];
    if (!shortcut || event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) shortcut();
  });
}

// Up next, and the dials that change it.

import { byId, fill, make, trackRow } from "./dom.js";
import { change, radio } from "./radio.js";

let shown = new Set();

function show() {
  byId("upcoming").hidden = !radio.current;
  if (!radio.current) return;
  const rows = radio.queue.map((track) => trackRow(track, { class: shown.has(track) ? "" : "fresh" }));
  fill(byId("queue"), rows.length ? rows : make("li", { class: "quiet" }, "Nothing is queued."));
  shown = new Set(radio.queue);
  if (document.activeElement !== byId("adventure")) byId("adventure").value = radio.settings.adventure;
  byId("owned").checked = radio.settings.owned;
  byId("owned-choice").hidden = !radio.ownsMusic;
}

export function setUpQueue() {
  radio.addEventListener("change", show);
  byId("adventure").onchange = ({ target }) => change({ adventure: Number(target.value) });
  byId("owned").onchange = ({ target }) => change({ owned: target.checked });
}

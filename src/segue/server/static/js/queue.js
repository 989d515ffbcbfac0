// Up next, and the dials that change it.

import { byId, fill, make, trackRow } from "./dom.js";
import { change, radio } from "./radio.js";

const rows = new Map();

/** A row is made once, so that only new picks slide in. */
function showQueue(queue) {
  const list = byId("queue");
  const keys = queue.map(({ pick, reason, audio }) => `${pick} ${audio} ${reason}`);
  for (const key of rows.keys()) if (!keys.includes(key)) rows.delete(key);
  for (const row of [...list.children]) if (![...rows.values()].includes(row)) row.remove();
  queue.forEach((track, place) => {
    if (!rows.has(keys[place])) rows.set(keys[place], trackRow(track, { class: "fresh" }));
    const row = rows.get(keys[place]);
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
  });
  if (!queue.length) fill(list, make("li", { class: "quiet" }, "Nothing is queued."));
}

function show() {
  const { station, queue } = radio;
  byId("upcoming").hidden = !station;
  if (!station) return;
  showQueue(queue);
  if (!byId("adventure").matches(":active")) byId("adventure").value = station.adventure;
  byId("owned").checked = station.owned;
  byId("owned-choice").hidden = !station.owns_music;
}

export function setUpQueue() {
  radio.addEventListener("change", show);
  byId("adventure").onchange = ({ target }) => change({ adventure: Number(target.value) });
  byId("owned").onchange = ({ target }) => change({ owned: target.checked });
}

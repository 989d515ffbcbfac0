// Saving what was played, and the playlists saved so far.

import { address, call, get } from "./api.js";
import { button, byId, empty, fill, make, toast, trackRow } from "./dom.js";
import { radio } from "./radio.js";

const FORMATS = { m3u: "M3U8", xspf: "XSPF", jspf: "JSPF", csv: "CSV" };

function entry({ id, name, length }) {
  const tracks = make("ol", { class: "tracks" });
  const links = Object.entries(FORMATS).map(([format, text]) =>
    make("a", { href: address(`/playlists/${id}/file`, { format }) }, text));
  const remove = async () => {
    if (!confirm(`Delete the playlist ${name}?`)) return;
    await call("DELETE", `/playlists/${id}`);
    details.remove();
  };
  const ontoggle = async () => fill(tracks, (await get(`/playlists/${id}`)).tracks.map((t) => trackRow(t)));
  const details = make("details", { ontoggle },
    make("summary", {}, `${name} `, make("span", { class: "quiet" }, `${length} tracks`)),
    make("p", { class: "row quiet" }, "Download", links, button("Delete", remove, { class: "link" })),
    tracks);
  return details;
}

export async function playlistsView() {
  const { playlists } = await get("/playlists");
  return playlists.length ? playlists.map(entry) : empty("Save what a station plays, and download it here.");
}

export function setUpSaving(onSaved) {
  const [dialog, name] = [byId("save-dialog"), byId("playlist-name")];
  let track_ids = [];
  byId("save").onclick = () => {
    track_ids = [...radio.heard, radio.current, ...radio.queue].map((t) => t.track_id).filter(Boolean);
    fill(byId("save-size"), `${track_ids.length} tracks: those you kept, and the queue.`);
    name.value = radio.settings.name ?? "";
    dialog.returnValue = "";
    dialog.showModal();
    name.select();
  };
  dialog.onclose = async () => {
    if (dialog.returnValue !== "save") return;
    await call("POST", "/playlists", { json: { name: name.value, track_ids } });
    toast(`Saved ${name.value}.`);
    onSaved();
  };
}

// The playlists saved so far.

import { address, call, get } from "./api.js";
import { button, empty, fill, make, trackRow } from "./dom.js";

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

// Choosing a music folder on the server, and scanning it.

import { ask, follow } from "./activity.js";
import { call, get } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { listed } from "./words.js";

export const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();

const [dialog, box] = [byId("folder-dialog"), byId("folder-path")];
let looks = 0;

/** `id` is that of a scan that is running already. */
export async function scan(path, { options, again, id } = {}) {
  const start = again
    ? () => call("POST", "/imports/rescan", { query: { source: path } })
    : () => call("POST", "/imports/folder", { json: { path, timezone, ...options } });
  const { questions } = await follow(path, start, { id });
  for (const question of questions) {
    ask(question).then((answer) => answer && scan(question.source, { options: { ...options, ...answer } }));
  }
}

/** Whether the folder could be opened. */
async function show(path) {
  const look = ++looks;
  const [typed, folder] = [box.value, await get("/folders", path ? { path } : {}).catch((error) => ({ error }))];
  if (look !== looks) return false;
  if (folder.error) {
    fill(byId("folder-facts"), folder.error.message);
    return false;
  }
  const opener = ({ name, path }, attributes) => button(name, () => show(path), { type: "button", ...attributes });
  const inside = [...(folder.parent ? [{ name: "↑ Up", path: folder.parent }] : []), ...folder.folders];
  const hadFocus = byId("folder-list").contains(document.activeElement);
  if (box.value === typed) box.value = folder.path;
  fill(byId("folder-places"), folder.places.map((place) => opener(place, { title: place.path })));
  fill(byId("folder-list"), inside.map((place) => make("li", {}, opener(place, { class: "clip" })))).scrollTop = 0;
  if (hadFocus) byId("folder-list").querySelector("button")?.focus();
  const held = listed([[folder.folders.length + folder.unlisted, "folder"], [folder.audio_files, "audio file"]]);
  fill(byId("folder-facts"),
    held ? `It holds ${held}. ` : "It holds no folders and no audio. ",
    folder.unlisted ? "Type the path of one that is not listed." : folder.folders.length > 0 && "A scan takes in all that is below it.");
  return true;
}

export function chooseFolder() {
  dialog.showModal();
  return show(box.value);
}

export function setUpFolders() {
  for (const id of ["choose-folder", "welcome-folder"]) byId(id).onclick = chooseFolder;
  byId("folder-form").onsubmit = (event) => {
    event.preventDefault();
    show(box.value.trim());
  };
  byId("folder-cancel").onclick = () => dialog.close();
  byId("folder-scan").onclick = async () => {
    if (!box.value.trim() || !(await show(box.value.trim()))) return;
    dialog.close();
    await scan(box.value);
  };
}

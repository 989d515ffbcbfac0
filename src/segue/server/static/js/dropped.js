// What was dropped or chosen, as items: each a `name`, and a `file` or else a folder's `members`.

export const isAudio = (name) => /\.(mp[23]|flac|og[ga]|opus|spx|m4[ab]|wma|wav|aif[fc]?|aac|ape|wv|mpc|dsf|dff|mka)$/i.test(name);
const isPlaylist = (name) => /\.(m3u8?|[xj]spf|pls|wpl|csv)$/i.test(name);
const isOtherMedia = (name) => /\.(jpe?g|png|gif|webp|pdf|mp4|mkv|mov|avi|webm)$/i.test(name);
const isHidden = (path) => path.split("/").some((name) => name.startsWith("."));
const promised = (call) => new Promise(call);

/** Pairs of a path and a way to open it, as most of a music folder is never opened. */
async function membersOf(folder, above = "") {
  const [reader, members] = [folder.createReader(), []];
  // Each call gives only some of the entries.
  for (let entries; (entries = await promised(reader.readEntries.bind(reader))).length; ) {
    for (const entry of entries.filter(({ name }) => !isHidden(name))) {
      const path = above + entry.name;
      members.push(entry.isDirectory ? await membersOf(entry, `${path}/`) : [[path, () => promised(entry.file.bind(entry))]]);
    }
  }
  return members.flat();
}

/** It must be called while the drop's event lasts. */
export function droppedItems({ items }) {
  const files = [...items].filter(({ kind }) => kind === "file");
  return Promise.all(files.map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? { name: entry.name, members: await membersOf(entry) } : { name: file.name, file };
  }));
}

export function chosenItems({ files, webkitdirectory }) {
  if (!webkitdirectory || !files.length) return [...files].map((file) => ({ name: file.name, file }));
  const [name] = files[0].webkitRelativePath.split("/");
  const members = [...files].map((file) => [file.webkitRelativePath.slice(name.length + 1), () => file]);
  return [{ name, members: members.filter(([path]) => !isHidden(path)) }];
}

/** A folder's number of audio files, and its files that are worth sending, in order of name. */
export async function sorted(members) {
  const audio = members.filter(([path]) => isAudio(path)).length;
  const wanted = members.filter(([path]) => (audio ? isPlaylist(path) : !isOtherMedia(path)));
  wanted.sort(([a], [b]) => (a < b ? -1 : 1));
  return { audio, files: await Promise.all(wanted.map(async ([path, open]) => [path, await open()])) };
}

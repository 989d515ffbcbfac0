// Adding exports, by choosing files or dropping them anywhere on the page.

import { activity, addRow, ask, outcomeOf, showOutcome } from "./activity.js";
import { call } from "./api.js";
import { button, byId, make } from "./dom.js";
import { chosenItems, droppedItems, isAudio, sorted } from "./dropped.js";
import { chooseFolder, timezone } from "./folders.js";
import { forget, keep, kept } from "./pending.js";
import { counted } from "./words.js";
import { zipOf } from "./zip.js";

const MOST_MEGABYTES = 256;
const MOST_FILES = 10_000;
let me = null;
let sending = Promise.resolve();
let unsafe = 0;
let made = 0;

/** Ids sort by age. */
const uploadOf = (facts) =>
  ({ options: {}, ...facts, id: [Date.now(), made++, Math.random()], listener: me.name, job: null });

/** While there is work that a reload would lose, the browser asks before it leaves the page. */
async function guarded(work) {
  unsafe++;
  try {
    return await work();
  } finally {
    unsafe--;
  }
}

/** One at a time, but with no wait for the import, so that the server learns once from them all. */
function send(upload) {
  const { name, file, options } = upload;
  const query = Object.entries({ name, timezone, ...options }).flatMap(([key, value]) => [value].flat().map((one) => [key, one]));
  const sent = sending.then(() => call("POST", "/imports", { query, body: file }));
  sending = sent.catch(() => {});
  return sent.then(async (job) => (await keep([{ ...upload, job: job.id }]), job));
}

async function carryOut(upload, { repeated } = {}) {
  if (upload.question) {
    const answer = await ask(upload.question);
    const options = { ...upload.options, ...answer, only: upload.question.source };
    if (answer) await begin([uploadOf({ ...upload, options, question: null })]);
    return forget(upload);
  }
  const row = addRow(upload.name);
  row.say("Sending…");
  const job = await outcomeOf(row, () => send(upload), { id: upload.job, repeated });
  await begin(job.questions.map((question) => uploadOf({ ...upload, question })));
  await forget(upload);
  showOutcome(row, job);
}

async function begin(uploads) {
  const isKept = await guarded(() => keep(uploads));
  for (const upload of uploads) {
    if (isKept) carryOut(upload);
    else guarded(() => carryOut(upload));
  }
}

function explainAudio(count) {
  addRow(counted(count, "audio file")).say(
    "Audio is not uploaded: Segue plays it from a folder on the machine where Segue runs.",
    me.owner
      ? make("div", {}, button("Choose that folder…", chooseFolder))
      : "Ask the owner to add it there.");
}

/** The file to send for an item, if any, and how much of the item is audio. */
async function prepared({ name, file, members }) {
  if (file && isAudio(name)) return { audio: 1 };
  const { audio, files } = members ? await sorted(members) : { audio: 0, files: [[name, file]] };
  const megabytes = files.reduce((sum, [, { size }]) => sum + size, 0) / 2 ** 20;
  if (megabytes > MOST_MEGABYTES || files.length > MOST_FILES) {
    addRow(name).say(`Not added: it is over ${MOST_MEGABYTES} MB or ${MOST_FILES.toLocaleString()} files; add it in parts.`);
  } else if (files.length) {
    return { name, audio, file: file ?? (await zipOf(files)) };
  } else if (!audio) {
    addRow(name).say("Not added: the folder holds no playlists or exports.");
  }
  return { audio };
}

async function take(items) {
  activity.dispatchEvent(new Event("started"));
  const unreadable = ({ name }) => (addRow(name).say("Not added: the browser cannot read it."), { audio: 0 });
  const ready = await Promise.all((await items).map((item) => prepared(item).catch(() => unreadable(item))));
  const audio = ready.reduce((sum, item) => sum + item.audio, 0);
  if (audio) explainAudio(audio);
  await begin(ready.filter(({ file }) => file).map(({ name, file }) => uploadOf({ name, file })));
}

/** Go on with what this listener's last visit left unfinished. */
export async function resumeUploads(listener) {
  me = listener;
  const uploads = await kept(me.name);
  if (uploads.length) activity.dispatchEvent(new Event("started"));
  for (const upload of uploads) carryOut(upload, { repeated: true });
}

export function setUpUploads({ onStart, onDone }) {
  activity.addEventListener("started", () => onStart());
  activity.addEventListener("ended", () => onDone());
  addEventListener("beforeunload", (event) => unsafe && event.preventDefault());
  for (const input of [byId("files"), byId("folder-files")]) {
    input.onchange = () => {
      guarded(() => take(chosenItems(input)));
      input.value = "";
    };
  }
  byId("upload-folder").onclick = () => byId("folder-files").click();
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop" && me) guarded(() => take(droppedItems(event.dataTransfer)));
    });
  }
}

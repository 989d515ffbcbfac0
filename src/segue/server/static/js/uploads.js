// Adding exports, by choosing files or dropping them anywhere on the page.

import { call, get, pause } from "./api.js";
import { byId, fill, make } from "./dom.js";

const POLL_MILLISECONDS = 400;

/** A line of the server's, without the name that stands above it already. */
const note = (line, name) =>
  make("p", { class: "quiet" }, line.replace(`uploads/${name}: `, "").replace("uploads/", ""));

/** Start a job and follow it in the list of uploads, to its end. */
export async function follow(name, start) {
  const row = make("li");
  const say = (lines) => fill(row, make("strong", {}, name), lines.map((line) => note(line, name)));
  byId("uploads").prepend(say(["Reading and learning. The first time takes a little longer…"]));
  try {
    let job = await start();
    while (job.state === "waiting" || job.state === "running") {
      await pause(POLL_MILLISECONDS);
      job = await get(`/jobs/${job.id}`);
    }
    say(job.error ? [`Not added: ${job.error}`] : job.notes);
  } catch (error) {
    say([`Not added: ${error.message}`]);
  }
}

export function setUpUploads({ onStart, onDone }) {
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  async function upload(files) {
    onStart();
    for (const body of files) {
      await follow(body.name, () => call("POST", "/imports", { query: { name: body.name, timezone }, body }));
    }
    await onDone();
  }
  byId("files").onchange = ({ target }) => {
    upload([...target.files]);
    target.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") upload([...event.dataTransfer.files]);
    });
  }
}

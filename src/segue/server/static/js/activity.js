// The list of what is being added: each row follows a job of the server's to its end.

import { get, pause } from "./api.js";
import { button, byId, fill, make } from "./dom.js";

const POLL_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 1500;
const TRIES_WHILE_UP = 3;
const NOTES_SHOWN = 4;
const LEARNING = "Learning from your music. The first time takes a little longer";
const STEPS = { "Reading tags": "Reading your music", "Reading files": "Reading playlists" };

/** It tells when a job has `started` and `ended`. */
export const activity = new EventTarget();

const isAway = ({ status }) => !status || [502, 503, 504].includes(status);
const isUp = () => get("/me").then(() => true, (error) => !isAway(error));

/** A row with a name, whose `say` replaces what stands under that. */
export function addRow(name) {
  const [row, body] = [make("li"), make("div", { class: "said" })];
  // The server's lines begin with the file's name, which stands above them already.
  const short = (line) => line.replace(/^uploads\/(\d+\/)?/, "").replace(`${name}: `, "").replace(`${name}/`, "").replace(`${name} (`, "(");
  const text = (line) => (typeof line === "string" ? make("p", { class: "quiet" }, short(line)) : line);
  byId("uploads").prepend(fill(row, make("strong", {}, name), body));
  return { row, short, say: (...lines) => fill(body, lines.flat().map(text)), body };
}

function showStep({ say, body }, { state, step }) {
  const known = /^(Reading|Fetching|Adding)/.test(step?.name);
  const doing = state === "waiting" ? "Waiting its turn" : !step ? "Working" : known ? (STEPS[step.name] ?? step.name) : LEARNING;
  // Only a change of words is read out, and not each turn of the count.
  if (body.firstChild?.textContent !== `${doing}…`) say(`${doing}…`, make("div", { class: "row", "aria-live": "off" }));
  const counts = known && step.total > 0;
  const bar = body.querySelector("progress") ?? make("progress", { "aria-label": doing });
  if (counts) Object.assign(bar, { max: step.total, value: step.done });
  const count = counts && `${step.done.toLocaleString()} of ${step.total.toLocaleString()}`;
  fill(body.lastChild, bar, count && make("span", { class: "clock" }, count));
}

/**
 * The job as it ends. A restart makes the server forget its jobs, and then `start` is called
 * again, so it must be safe to repeat.
 */
export async function outcomeOf(row, start, id = null) {
  let [failures, repeated] = [0, false];
  for (;;) {
    try {
      const job = await (id ? get(`/jobs/${id}`) : start());
      if (["done", "failed"].includes(job.state)) return { ...job, repeated };
      [id, failures] = [job.id, 0];
      showStep(row, job);
      await pause(POLL_MILLISECONDS);
    } catch (error) {
      if (id && error.status === 404) {
        [id, repeated] = [null, true];
        continue;
      }
      if ([401, 412].includes(error.status)) throw error; // It goes on after the next sign-in.
      const mayPass = error.status === 409 || (isAway(error) && !((await isUp()) && ++failures >= TRIES_WHILE_UP));
      if (!mayPass) return { error: error.status ? error.message : "it could not be sent", questions: [] };
      row.say(error.status === 409 ? "Waiting its turn…" : "Waiting for the server…");
      await pause(RETRY_MILLISECONDS);
    }
  }
}

export function showOutcome({ row, say, short }, job, failure = "Not added") {
  const asked = (line) => job.questions.some(({ source, text }) => line === `${source}: ${text}`);
  const lines = job.error ? [job.error].filter((line) => !asked(line)).map((line) => `${failure}: ${short(line)}`)
    : job.notes.filter((line) => !asked(line));
  if (job.repeated && lines.at(-1)?.startsWith("Nothing new")) lines.splice(-1, 1, "It was added before the server stopped.");
  const more = lines.length > NOTES_SHOWN + 1 ? lines.splice(NOTES_SHOWN - 1, lines.length - NOTES_SHOWN) : [];
  const rest = more.length > 0 && make("details", { class: "quiet" },
    make("summary", {}, `${more.length} more notes`), more.map((line) => make("p", {}, short(line))));
  if (lines.length) say(lines, rest);
  else row.remove();
  activity.dispatchEvent(new Event("ended"));
}

/** Shows a file's question. It gives the options of the answer, or null if the file is left out. */
export function ask({ source, text, answers }) {
  const { row, say } = addRow(source.split(/[/\\]/).at(-1));
  return new Promise((answered) => {
    const choice = (label, options, attributes) => button(label, () => (row.remove(), answered(options)), attributes);
    say(make("p", {}, text), make("div", { class: "chips", role: "group", "aria-label": text },
      answers.map(({ label, options }) => choice(label, options)),
      choice("Leave the file out", null, { class: "link" })));
    row.classList.add("question");
  });
}

/** Start a job, or take up one by its `id`, and show it to its end. */
export async function follow(name, start, { failure, id } = {}) {
  const row = addRow(name);
  row.say("Starting…");
  activity.dispatchEvent(new Event("started"));
  const job = await outcomeOf(row, start, id);
  showOutcome(row, job, failure);
  return job;
}

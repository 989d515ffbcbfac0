// The list of what is being added: each row follows a job of the server's to its end.

import { get, pause } from "./api.js";
import { button, byId, fill, make } from "./dom.js";

const POLL_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 1500;
const TRIES_WHILE_UP = 3;
const NOTES_SHOWN = 5;
const LEARNING = "Learning from your music. The first time takes a little longer";
const STEPS = { "Reading tags": "Reading your music", "Reading files": "Reading playlists" };

/** It tells when a job has `started` and `ended`. */
export const activity = new EventTarget();

const isAway = ({ status }) => !status || [502, 503, 504].includes(status);
const isUp = () => get("/me").then(() => true, (error) => !isAway(error));

/** A line of the server's, without the name that stands above it already. */
function shortened(line, name) {
  const local = line.replace(/^uploads\/(\d+\/)?/, "");
  const rest = local.slice(name.length);
  if (!local.startsWith(name) || !/^(: | \(|[/\\])/.test(rest)) return local;
  return rest.replace(/^ \((.*?)\): (.*)/, "$2 ($1)").replace(/^([/\\]\*)?: |^[/\\]/, "");
}

/** A row with a name, whose `say` replaces what stands under that. */
export function addRow(name) {
  const [row, body] = [make("li"), make("div", { class: "said" })];
  const short = (line) => shortened(line, name);
  const text = (line) => (typeof line === "string" ? make("p", { class: "quiet" }, short(line)) : line);
  byId("uploads").prepend(fill(row, make("strong", {}, name), body));
  row.scrollIntoView({ block: "nearest" }); // On a phone, the list is below the fold.
  return { row, body, short, say: (...lines) => fill(body, lines.flat().map(text)) };
}

function showStep({ say, body }, { state, step }) {
  // All other steps are parts of a fit, and their names mean nothing to a listener.
  const isPlain = /^(Reading|Fetching|Adding)/.test(step?.name);
  let doing = state === "waiting" ? "Waiting its turn" : "Working";
  if (step) doing = isPlain ? (STEPS[step.name] ?? step.name) : LEARNING;
  // Only a change of words is read out, and not each turn of the count.
  if (body.firstChild?.textContent !== `${doing}…`) {
    const meter = [make("progress", { "aria-label": doing }), make("span", { class: "clock" })];
    say(`${doing}…`, make("div", { class: "row", "aria-live": "off" }, meter));
  }
  if (!isPlain || !step.total) return;
  Object.assign(body.querySelector("progress"), { max: step.total, value: step.done });
  fill(body.querySelector(".clock"), `${step.done.toLocaleString()} of ${step.total.toLocaleString()}`);
}

/**
 * The job as it ends. A restart makes the server forget its jobs, and then `start` is called
 * again, so it must be safe to repeat.
 */
export async function outcomeOf(row, start, { id = null, repeated = false } = {}) {
  let failures = 0;
  for (;;) {
    try {
      const job = await (id ? get(`/jobs/${id}`) : start());
      if (["done", "failed"].includes(job.state)) return { ...job, repeated };
      [id, failures] = [job.id, 0];
      showStep(row, job);
      await pause(POLL_MILLISECONDS);
    } catch (error) {
      repeated = true; // The server may have done the work, and only its reply have been lost.
      if (id && error.status === 404) {
        id = null;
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

/** Notes as paragraphs. One with examples, which are the indented lines after it, opens to show them. */
function paragraphs(lines, short) {
  const notes = [];
  for (const line of lines) {
    if (line.startsWith("  ") && notes.length) notes.at(-1).push(line);
    else notes.push([short(line)]);
  }
  const folded = (heading, inside) => make("details", { class: "quiet" }, make("summary", {}, heading), inside);
  const shown = notes.map(([note, ...examples]) =>
    examples.length ? folded(note, examples.map((line) => make("p", {}, line))) : make("p", { class: "quiet" }, note));
  if (shown.length <= NOTES_SHOWN + 1) return shown;
  return [...shown.slice(0, NOTES_SHOWN), folded(`${shown.length - NOTES_SHOWN} more notes`, shown.slice(NOTES_SHOWN))];
}

export function showOutcome({ row, say, short }, { error, notes, questions, repeated }, failure = "Not added") {
  const isAsked = (line) => questions.some(({ source, text }) => line === `${source}: ${text}`);
  const lines = (error ? [error] : notes).filter((line) => !isAsked(line));
  if (!lines.length) row.remove();
  else if (repeated && lines.at(-1).startsWith("Nothing new")) say("It has been added.");
  else say(error ? `${failure}: ${short(error)}` : paragraphs(lines, short));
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
  activity.dispatchEvent(new Event("started"));
  const row = addRow(name);
  row.say("Starting…");
  const job = await outcomeOf(row, start, { id });
  showOutcome(row, job, failure);
  return job;
}

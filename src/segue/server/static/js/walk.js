// The walk at three levels: where it has been, where it is, and where it could go next.

import { get } from "./api.js";
import { button, empty, labelOf, make, titleOf } from "./dom.js";
import { radio, startFrom } from "./radio.js";

const TRAIL = 3;
const BRANCHES = 4;
const THICKEST = 9;

function fan(steps) {
  const strongest = Math.max(...steps.map(({ score }) => score));
  const curves = steps.map(({ score }, place) => {
    const y = (100 * (place + 0.5)) / steps.length;
    const width = 1 + ((THICKEST - 1) * score) / strongest;
    return make("path", { d: `M0 50C55 50 45 ${y} 100 ${y}`, "stroke-width": width });
  });
  const frame = { class: "fan", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true };
  return make("svg", frame, curves);
}

function lane(level, trail, steps) {
  const stops = trail.map((name, place) =>
    make("li", { class: place === trail.length - 1 ? "here" : "", title: name },
      make("span", { class: "clip" }, name)));
  const choices = steps.map(({ name, value }) =>
    button(name, () => startFrom[level](value, { now: false }), { class: "clip", title: `Steer to ${name}` }));
  return make("div", { class: "lane", role: "group", "aria-label": level, "--level": `var(--${level})`, "--room": `${100 * trail.length}%` },
    make("h3", {}, level),
    make("ol", { class: "trail" }, stops),
    fan(steps),
    make("div", { class: "steps" }, choices));
}

export async function walkView() {
  const { current } = radio;
  if (!current?.track_id) return empty("Start a station to see its walk through genres, artists and tracks.");
  const [past, next] = await Promise.all([
    get("/player/history", { limit: 4 * TRAIL }),
    get("/player/walk", { track_id: current.track_id, n: BRANCHES }),
  ]);
  const kept = past.tracks.filter(({ pick, state }) => pick !== current.pick && state !== "skipped");
  const walked = [...kept, current].slice(-TRAIL);
  const named = (values) => values.map(({ name, score }) => ({ name, score, value: name }));
  const tracks = next.tracks.map((track) => ({ name: labelOf(track), score: track.score, value: track }));
  return [
    make("p", { class: "quiet" }, "Thicker lines are likelier steps. Choose one to steer what comes next."),
    current.genre && lane("genre", walked.map(({ genre }) => genre ?? "unknown"), named(next.genres)),
    current.artist && lane("artist", walked.map(({ artist }) => artist ?? "unknown"), named(next.artists)),
    lane("track", walked.map(titleOf), tracks),
  ];
}

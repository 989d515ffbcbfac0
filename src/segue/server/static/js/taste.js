// The listener's taste over time, their distinct tastes, what has faded, and their bans.

import { call, get } from "./api.js";
import { button, empty, labelOf, make } from "./dom.js";
import { startFrom, tune } from "./radio.js";
import { openPicker } from "./welcome.js";

const shade = (place) => `oklch(${place % 2 ? 0.76 : 0.62} 0.12 ${35 + 43 * place})`;
const month = (day) => new Date(day).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });

/** A curve through heights at even steps, from left to right or back. */
function edge(heights, backwards) {
  const points = heights.map((y, place) => [(100 * place) / (heights.length - 1), 100 - y]);
  if (backwards) points.reverse();
  return points
    .map(([x, y], place) => {
      if (!place) return `${x} ${y}`;
      const [lastX, lastY] = points[place - 1];
      return `C${(lastX + x) / 2} ${lastY} ${(lastX + x) / 2} ${y} ${x} ${y}`;
    })
    .join("");
}

function stream(points) {
  const days = [...new Set(points.map(({ time }) => time))].sort();
  if (days.length === 1) days.push(days[0]);
  const artists = [...new Set(points.map(({ artist }) => artist))];
  const weight = (artist, day) => points.findLast((p) => p.artist === artist && p.time === day)?.weight ?? 0;
  const tops = [days.map(() => 0)];
  for (const artist of artists) tops.push(days.map((day, i) => tops.at(-1)[i] + weight(artist, day)));
  const tallest = Math.max(...tops.at(-1)) || 1;
  const scaled = tops.map((heights) => heights.map((height) => (100 * height) / tallest));
  const bands = artists.map((artist, place) =>
    make("path", { d: `M${edge(scaled[place + 1])}L${edge(scaled[place], true)}Z`, "--shade": shade(place) },
      make("title", {}, artist)));
  const frame = { class: "stream", viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" };
  return [
    make("h3", {}, "Your artists over time"),
    make("svg", { ...frame, "aria-label": `The share of your taste that went to ${artists.join(", ")}` }, bands),
    make("p", { class: "row spread quiet" }, [days[0], days.at(-1)].map((day) => make("span", {}, month(day)))),
    make("ul", { class: "legend" }, artists.map((artist, place) => make("li", { "--shade": shade(place) }, artist))),
  ];
}

const chips = (heading, buttons) =>
  buttons.length > 0 && [make("h3", {}, heading), make("div", { class: "chips" }, buttons)];

function banChip(ban) {
  const name = ban.subject === "track" ? labelOf(ban) : (ban[ban.subject] ?? ban.title);
  const lift = async ({ target }) => {
    await call("DELETE", "/bans", { query: { id: ban.id } });
    target.remove();
  };
  return button(`${name} ✕`, lift, { "aria-label": `Lift the ban of ${name}` });
}

export async function tasteView() {
  const [profile, { points }, bans] = await Promise.all([get("/profile", { n: 8 }), get("/profile/timeline"), get("/bans")]);
  return [
    points.length ? stream(points) : empty("Listen, like, or add your history, and your taste appears here."),
    make("div", {}, button("Pick artists…", openPicker)),
    chips("Your stations", profile.tastes.map(({ name, taste }) => button(name, () => tune(name, { taste })))),
    chips("Faded favourites", profile.faded.map(({ artist }) => button(artist, () => startFrom.artist(artist)))),
    chips("Banned", bans.events.map(banChip)),
  ];
}

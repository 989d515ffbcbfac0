// Building the page. Text only ever enters as text nodes or attribute values, never as markup.

const SVG_TAGS = new Set(["svg", "path", "title"]);
const ICONS = {
  play: "M8 5l11 7-11 7z",
  pause: "M8 5v14M16 5v14",
  onward: "M5 12h14M13 6l6 6-6 6",
  skip: "M6 6l9 6-9 6zM19 6v12",
  heart: "M12 20C5 15 3 12 3 9a4.6 4.6 0 0 1 9-1.5A4.6 4.6 0 0 1 21 9c0 3-2 6-9 11z",
  ban: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM5.7 5.7l12.6 12.6",
  save: "M4 6h14M4 12h8M4 18h8M18 13v8M14 17h8",
};
const TOAST_MILLISECONDS = 5000;

export const byId = (id) => document.getElementById(id);

/** An element. Attributes named `on…` are listeners, and those named `--…` CSS variables. */
export function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

/** Replace what a node holds. Lists are flattened, and children that are absent left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const icon = (name) =>
  make("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    make("path", { d: ICONS[name] }));

export const button = (text, onclick, attributes) => make("button", { onclick, ...attributes }, text);
export const empty = (text) => make("p", { class: "empty" }, text);
export const titleOf = (track) => track.title ?? track.track_id;
export const labelOf = (track) => [track.artist, titleOf(track)].filter(Boolean).join(" – ");

function hueOf(track) {
  let hue = 0;
  for (const letter of track.artist ?? "") hue = (hue * 31 + letter.codePointAt(0)) % 360;
  return hue;
}

export const coverAddress = ({ audio, track_id }) =>
  ["file", "subsonic"].includes(audio) && `api/v1/cover/${encodeURIComponent(track_id)}`;

/** The album's picture, over a record in the artist's colours that shows where there is none. */
export function paintCover(node, track) {
  const src = coverAddress(track);
  node.style.setProperty("--hue", hueOf(track));
  return fill(node, src && make("img", { loading: "lazy", alt: "", src, onerror: ({ target }) => target.remove() }));
}

export function trackRow(track, attributes) {
  const tag = { file: null, subsonic: null, preview: "preview", null: "no audio" }[track.audio];
  return make("li", attributes,
    paintCover(make("div", { class: "cover" }), track),
    make("div", { class: "names" },
      make("span", { class: "clip name", title: labelOf(track) }, labelOf(track)),
      track.reason && make("span", { class: "clip quiet", title: track.reason }, track.reason)),
    tag && make("span", { class: "tag" }, tag));
}

let toastTimer;
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MILLISECONDS);
}

// One audio element with one pick in it. It rides out outages, and knows what it has sounded.

import { pause } from "./api.js";

const RETRY_MILLISECONDS = 700;
const PLAIN_TRIES = 3;
const HEADWAY_SECONDS = 5;

/** Whether the server is `away`, or else its `refusal`, if it has one. */
async function ask(url) {
  const reply = await fetch(url, { headers: { Range: "bytes=0-0" } }).catch(() => null);
  if (reply?.ok) {
    reply.body.cancel().catch(() => {});
    return {};
  }
  const refusal = (await reply?.json().catch(() => null))?.detail;
  // A proxy answers for a server that is restarting, but not in the server's words.
  const away = !reply || reply.status === 401 || (reply.status >= 500 && !refusal);
  return away ? { away } : { refusal: refusal ?? "the server has no audio for it" };
}

/** It tells of `trouble` when it gives up, and when the browser has `refused` to start unasked. */
export class Voice extends EventTarget {
  track = null;
  /** Why the track cannot be played. */
  trouble = null;
  /** Whether it should be sounding. */
  wanted = false;
  #began = null;
  #url = null;
  #start = 0;
  #isPlaced = false;
  #earlier = [];
  #tries = 0;
  #loads = 0;

  constructor(audio) {
    super();
    this.audio = audio;
    audio.addEventListener("error", () => this.#recover());
    audio.addEventListener("loadedmetadata", () => this.#takePlace());
    audio.addEventListener("playing", () => (this.#began ??= Date.now()));
  }

  get audible() {
    return Boolean(this.track?.audio_url) && !this.trouble;
  }

  get position() {
    return this.#isPlaced ? this.audio.currentTime : this.#start;
  }

  get duration() {
    return Number.isFinite(this.audio.duration) ? this.audio.duration : null;
  }

  /** The stretches that have sounded, each from and until. */
  get heard() {
    const { played } = this.audio;
    const stretches = Array.from({ length: played.length }, (_, i) => [played.start(i), played.end(i)]);
    return [...this.#earlier, ...stretches.filter(([from, until]) => until > from)];
  }

  /** The seconds since it first sounded. */
  get since() {
    return this.#began ? Math.max(0, Date.now() - this.#began) / 1000 : 0;
  }

  load(track, position = 0) {
    Object.assign(this, { track, trouble: null, wanted: false });
    this.#began = null;
    this.#earlier = [];
    this.#tries = 0;
    this.#open(track?.audio_url && `.${track.audio_url}`, position);
  }

  seek(position) {
    this.#start = position;
    if (this.#isPlaced) this.audio.currentTime = position;
  }

  play() {
    this.wanted = true;
    if (!this.audible || !this.audio.paused || this.audio.ended || this.audio.error) return;
    if (this.#start && !this.#isPlaced) return;
    this.audio.play().catch(({ name }) => name === "NotAllowedError" && this.dispatchEvent(new Event("refused")));
  }

  pause() {
    this.wanted = false;
    this.audio.pause();
  }

  #open(url, position) {
    this.#url = url;
    this.#loads++;
    if (url) this.audio.src = url;
    else this.audio.removeAttribute("src");
    this.audio.load();
    this.#start = position;
    this.#isPlaced = false;
  }

  /** Chromium counts all before a position that was set ahead of the metadata as played. */
  #takePlace() {
    this.#isPlaced = true;
    if (this.#start) this.audio.currentTime = this.#start;
    if (this.wanted) this.play();
  }

  async #recover() {
    const [load, position] = [this.#loads, this.position];
    const { away, refusal } = await ask(this.#url);
    if (away) await pause(RETRY_MILLISECONDS);
    if (load !== this.#loads) return;
    if (away || position > this.#start + HEADWAY_SECONDS) this.#tries = 0;
    if (refusal || ++this.#tries > PLAIN_TRIES + 1) {
      this.trouble = refusal ?? "this browser cannot decode it";
      this.dispatchEvent(new Event("trouble"));
      return;
    }
    this.#earlier = this.heard;
    // The audio is there and still fails, so the last try is in a format that every browser has.
    this.#open(`.${this.track.audio_url}${this.#tries > PLAIN_TRIES ? "&convert=true" : ""}`, position);
    if (this.wanted) this.play();
  }
}

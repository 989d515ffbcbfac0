// Runs before the page. It notes what the audio elements really sound, knowing nothing of the
// player's code, and can speed them up, and delay or lose the server's answers.

const CRAWL = 1 / 16; // However busy the machine, no track ends before a test means it to.
const setting = (name) => Number(localStorage.getItem(`set ${name}`));
const note = (key, record) => localStorage.setItem(`spy ${key}`, JSON.stringify(record));
const soundings = new WeakMap();

function look(audio, more) {
  const record = soundings.get(audio);
  if (!record) return;
  const { played } = audio;
  if (played.length) record.played = Array.from(played, (_, i) => [played.start(i), played.end(i)]);
  note(record.key, Object.assign(record, more));
}

function begin(audio) {
  if (soundings.has(audio)) return;
  const [track_id, pick] = [new URL(audio.src).searchParams.get("track_id"), Number(audio.dataset.pick)];
  soundings.set(audio, { key: Math.random(), track_id, pick, began: Date.now(), played: [] });
}

const listeners = {
  play(audio) {
    audio.playbackRate = setting("speed") || CRAWL;
    begin(audio);
  },
  playing: (audio) => look(audio, { sounded: Date.now() }),
  timeupdate: (audio) => look(audio, audio.paused ? {} : { last: Date.now() }),
  ended: (audio) => look(audio, { ended: Date.now() }),
};
for (const [event, listener] of Object.entries(listeners)) {
  addEventListener(event, ({ target }) => target.src && listener(target), true);
}
addEventListener("pagehide", () => document.querySelectorAll("audio").forEach((audio) => look(audio)));

// An element forgets what it has played when its source changes.
function forget(audio) {
  look(audio);
  soundings.delete(audio);
}
const source = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "src");
Object.defineProperty(HTMLMediaElement.prototype, "src", {
  get: source.get,
  set(url) {
    forget(this);
    source.set.call(this, url);
  },
});
const { load } = HTMLMediaElement.prototype;
HTMLMediaElement.prototype.load = function () {
  forget(this);
  load.call(this);
};

const realFetch = fetch;
const lag = () => new Promise((done) => setTimeout(done, setting("delay") / 2));
window.fetch = async (url, request) => {
  if (setting("delay")) await lag();
  const reply = await realFetch(url, request);
  if (setting("delay")) await lag();
  if (setting("deaf") && url.includes("/player?")) throw new TypeError("The answer was lost.");
  return reply;
};

// How the player will stand once the server has the waiting actions. Nothing here is kept:
// it is worked out afresh from the server's last answer, so the two cannot drift apart.

const plain = (text) => (text ?? "").trim().toLowerCase();
const partsOf = (text, between) => [text, ...(text ?? "").split(between)].map(plain);
const BETWEEN_ARTISTS = /[,;]| & | feat\.? | ft\.? /i;

/** The server knows more spellings, and has the last word. */
export function falls(track, { subject, name, track_id }) {
  if (subject === "track") return track.track_id === track_id;
  return partsOf(track[subject], subject === "genre" ? ";" : BETWEEN_ARTISTS).includes(plain(name));
}

const EFFECTS = {
  play: (player, { tab }) => ({ tab, playing: true, sounding: true }),
  pause: (player, { tab }) => tab === player.tab && { playing: false, sounding: false },
  progress: (player, { tab, pick, position, heard }) =>
    pick === player.current?.pick && (tab === player.tab || !heard.length) && { position },
  leave: (player, { pick, local: next }) =>
    pick === player.current?.pick && {
      current: next,
      position: 0,
      queue: player.queue.filter((track) => !next || track.pick > next.pick),
    },
  like(player, { track_id, liked }) {
    const marked = (track) => (track?.track_id === track_id ? { ...track, liked } : track);
    return { current: marked(player.current), queue: player.queue.map(marked) };
  },
  adjust: (player, { adventure = player.station?.adventure, owned = player.station?.owned }) =>
    player.station && { station: { ...player.station, adventure, owned } },
};

export function foresee(state, actions) {
  const player = actions.reduce((now, action) => ({ ...now, ...EFFECTS[action.kind]?.(now, action) }), state);
  const bans = actions.filter(({ kind }) => kind === "ban");
  const mayPlay = (track) => track && !bans.some((ban) => falls(track, ban));
  // The server may have picked again, not knowing what the page had gone on to.
  const taken = new Set(actions.flatMap(({ kind, track_id, next }) => (kind === "leave" ? [track_id, next?.track_id] : [])));
  const queue = player.queue.filter((track) => mayPlay(track) && !taken.has(track.track_id));
  return { ...player, current: mayPlay(player.current) ? player.current : null, queue };
}

"""Bans are stored by name, so they must follow music whose tags are changed."""

import numpy as np
import polars as pl

from segue.catalog.identity import words
from segue.catalog.tables import column
from segue.core.arrays import Mask
from segue.radio.personal.bans import bans_of
from segue.radio.personal.event import Event
from segue.radio.personal.signals import complete
from segue.storage.listeners.store import Listeners
from segue.storage.snapshot import Snapshot

FOLLOWS = " > "
"""In a ban's id, it parts the id of the ban that it carries on from the new name."""
_NAMES = ("track_id", "artist", "title", "album")
_MARKS = ("title", "album", "duration")


def carried_bans(listeners: Listeners, before: Snapshot, after: Snapshot) -> dict[str, list[Event]]:
    """By listener, the bans that the change would otherwise lift, under the new names."""
    if before.files == after.files or before["tracks"].is_empty():
        return {}
    held = {name: listeners.events(name, kind="banned") for name in listeners.names()}
    held = {name: bans for name, bans in held.items() if bans.height}
    if not held or (moves := _moves(before, after)).is_empty():
        return {}
    return {name: _carried(bans, moves, before, after) for name, bans in held.items()}


def _carried(
    bans: pl.DataFrame, moves: pl.DataFrame, before: Snapshot, after: Snapshot
) -> list[Event]:
    was, now = moves["was"].to_numpy(), moves["now"].to_numpy()
    bans_after = bans.with_columns(after.aliased(bans["track_id"]).fill_null(bans["track_id"]))
    escaped = _covered(before, bans)[was] & ~_covered(after, bans_after)[now]
    if not escaped.any():
        return []
    carried = []
    for ban in bans.filter(~pl.col("subject").is_in(["genre", "filter"])).iter_slices(1):
        if not (tracks := np.unique(now[escaped & _covered(before, ban)[was]])).size:
            continue
        rows = after.catalog.tracks[tracks]
        rows = rows.select(column(rows, name) for name in _NAMES)
        subject = ban["subject"].item()
        if subject == "artist":
            rows = _renamed(ban, rows, before, after)
        elif subject == "album":
            rows = rows.select("artist", "album", subject=pl.lit("album")).drop_nulls("album")
        for names in rows.unique(maintain_order=True).to_dicts():
            label = " ".join(filter(None, names.values()))
            carried.append(Event("banned", id=ban["id"].item() + FOLLOWS + label, **names))
    return carried


def _renamed(
    ban: pl.DataFrame, tracks: pl.DataFrame, before: Snapshot, after: Snapshot
) -> pl.DataFrame:
    """The bans for tracks that have left an artist's name. A mended tag must not ban its artist.

    "Slayer (US)" is a new name for Slayer, and so is any unheard-of one that took all the music.
    If a known artist took all of it, only those tracks stay banned.
    """
    old_name = ban.select(pl.format(" {} ", words(pl.col("artist")))).item() or "\0"
    new_name = pl.format(" {} ", words(pl.col("artist")))
    is_alike = new_name.str.contains(old_name, literal=True) | pl.lit(old_name).str.contains(
        new_name, literal=True
    )
    had, has = (_covered(s, ban) & s["tracks"]["owned"].to_numpy() for s in (before, after))
    # Playlists may go on naming what the files no longer do.
    is_gone = not (has if had.any() else _covered(after, ban)).any()
    is_new = pl.Series(before.catalog.codes("artist", tracks["artist"]) < 0)
    tracks = tracks.with_columns(renamed=(is_alike | (is_new & is_gone)).fill_null(False))
    renamed = pl.col("renamed") & pl.col("artist").is_not_null()
    artists = tracks.filter(renamed).select("artist", subject=pl.lit("artist"))
    rest = tracks.filter(~renamed & is_gone).select(*_NAMES, subject=pl.lit("track"))
    return pl.concat([artists, rest], how="diagonal")


def _covered(snapshot: Snapshot, bans: pl.DataFrame) -> Mask:
    mask = bans_of(snapshot.catalog, complete(bans)).mask
    return np.zeros(len(snapshot.catalog), np.bool_) if mask is None else mask


def _moves(before: Snapshot, after: Snapshot) -> pl.DataFrame:
    """The number that each track `was` and is `now`, for those whose names have changed."""
    ids = before["tracks"]["track_id"]
    kept = pl.DataFrame({"track_id": ids, "track_id_right": after.aliased(ids).fill_null(ids)})
    # A tagger that renames an artist often moves the files too.
    left, came = _only_in(before, after), _only_in(after, before)
    moved = left.join(came, on=_MARKS, nulls_equal=True)
    files = before["audio"].join(after["audio"], on="location")
    served = before["external"].join(after["external"], on="external_id")

    def same(name: str) -> pl.Expr:
        return pl.col(name).eq_missing(pl.col(f"{name}_now"))

    # A path or a server's id may have gone to other music. New tags leave the length as it was.
    owned = after["tracks"].filter("owned")["track_id"].implode()
    retitled = ~pl.col("track_id").is_in(owned)
    moves = [
        _compared(kept, before, after),
        _compared(moved, before, after),
        _compared(files, before, after).filter(same("duration"), same("title") | retitled),
        _compared(served, before, after).filter(same("duration"), same("title")),
    ]
    changed = ~pl.all_horizontal(map(same, _NAMES))
    return pl.concat(moves).filter(changed).select("was", "now").unique()


def _compared(pairs: pl.DataFrame, before: Snapshot, after: Snapshot) -> pl.DataFrame:
    """For each `track_id` and `track_id_right`, their numbers, names and lengths side by side."""
    numbers = pl.DataFrame(
        {
            "was": before.catalog.lookup(pairs["track_id"]),
            "now": after.catalog.lookup(pairs["track_id_right"]),
        }
    ).filter(pl.col("was") >= 0, pl.col("now") >= 0)
    old, new = (
        tracks.select(column(tracks, name) for name in (*_NAMES, "duration"))
        for tracks in (before["tracks"], after["tracks"])
    )
    new = new.select(pl.all().name.suffix("_now"))
    return numbers.hstack(old[numbers["was"]]).hstack(new[numbers["now"]])


def _only_in(snapshot: Snapshot, other: Snapshot) -> pl.DataFrame:
    """The tracks of the files that the other lacks, where a title and length tell them apart."""
    files = snapshot["audio"].join(other["audio"], on="location", how="anti")
    tracks = snapshot["tracks"].join(files, on="track_id", how="semi")
    tracks = tracks.select("track_id", *(column(tracks, name) for name in _MARKS))
    return tracks.drop_nulls(["title", "duration"]).unique(_MARKS, keep="none")

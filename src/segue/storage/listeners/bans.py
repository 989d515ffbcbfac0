"""Likes and bans of names that a person types."""

from collections.abc import Iterable
from contextlib import suppress

import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.identity import recording_key
from segue.catalog.matching import find_track, find_value
from segue.catalog.values import key_of
from segue.core import progress
from segue.core.errors import InputError, NotFoundError
from segue.formats.parsing.labels import split_labels
from segue.storage.listeners.events import Event
from segue.storage.store import Store

ATTRIBUTES = ("artist", "album", "genre")
NAMES = pl.Schema(dict.fromkeys(("subject", "track_id", "title", *ATTRIBUTES), pl.String()))

Names = dict[str, str | None]


def like_artists(library: Store, listener: str, artists: Iterable[str]) -> None:
    for text in artists:
        name = _meanings(library.catalog(), "artist", text)[0]["artist"]
        library.listeners.record(listener, Event("liked", "artist", artist=name))


def ban(library: Store, listener: str, named: Iterable[tuple[str, str]]) -> pl.DataFrame:
    """Ban each (subject, typed name). Returns the `subject` and `name` of what that covers."""
    meant = [names for pair in named for names in _meanings(library.catalog(), *pair)]
    wanted = _keyed(pl.DataFrame(meant, NAMES)).unique("key", keep="first", maintain_order=True)
    new = wanted.join(_keyed(_bans(library.listeners.events(listener))), on="key", how="anti")
    with library.database.transaction():
        for names in new.drop("key").iter_rows(named=True):
            library.listeners.record(listener, Event("banned", **names))
    return _described(wanted)


def unban(library: Store, listener: str, named: Iterable[tuple[str, str]]) -> pl.DataFrame:
    """The inverse of `ban`. If one of the names is not banned, no ban is lifted."""
    held, lifted = _keyed(_bans(library.listeners.events(listener))), []
    for subject, text in named:
        # A track may have left the catalog, and then only its id finds its ban.
        found = held.filter(track_id=text, subject=subject)
        if found.is_empty():
            meant = _keyed(pl.DataFrame(_meanings(library.catalog(), subject, text), NAMES))
            same = (pl.col(c).is_in(meant[c].drop_nulls().implode()) for c in ("key", "track_id"))
            found = held.filter(pl.any_horizontal(same), subject=subject)
        if found.is_empty():
            raise NotFoundError(f"{listener!r} has no ban of the {subject} {text!r}")
        lifted.append(found)
    library.listeners.unban(listener, pl.concat(lifted)["id"])
    return _described(pl.concat(lifted))


def banned(events: pl.DataFrame) -> pl.DataFrame:
    """The `subject` and `name` of each ban among a listener's events."""
    return _described(_bans(events))


def _meanings(catalog: Catalog, subject: str, text: str) -> list[Names]:
    """The catalog's match for the text if it has one, and then the text as it was typed.

    A near match may be a typo, or someone else who is not here yet. A ban must cover both.
    """
    if not text.strip():
        raise InputError(f"the name of the {subject} is empty")
    meant: list[Names] = []
    with suppress(NotFoundError):
        if subject == "track" and len(catalog):
            tracks = catalog.tracks.select("track_id", "artist", "title")
            meant.append(tracks.row(find_track(catalog, text), named=True))
        elif catalog.has(subject):
            meant.append({subject: catalog.names(subject)[find_value(catalog, subject, text)]})
    artist, title = split_labels([text])[0]
    if subject != "track":
        typed: list[Names] = [{subject: text.strip()}]
    elif artist and title:
        typed = [{"artist": artist, "title": title}]
    elif meant:
        typed = []
    else:
        raise NotFoundError(f'no track matches {text!r}; name one yet to come as "Artist - Title"')
    if not meant:
        progress.note(f"The library has no {subject} {text!r} at present.")
    return [names | {"subject": subject} for names in meant + typed]


def _bans(events: pl.DataFrame) -> pl.DataFrame:
    return events.filter(kind="banned")


def _keyed(names: pl.DataFrame) -> pl.DataFrame:
    """With a `key` that is the same for all spellings of one thing."""
    subject = pl.col("subject")
    key = pl.coalesce(
        *(pl.when(subject == name).then(key_of(name, pl.col(name))) for name in ATTRIBUTES),
        recording_key(pl.col("artist"), pl.col("title")),
        "track_id",
        *ATTRIBUTES,
    )
    return names.with_columns(key=subject + " " + key)


def _described(names: pl.DataFrame) -> pl.DataFrame:
    name = pl.coalesce(
        *(pl.when(pl.col("subject") == name).then(name) for name in ATTRIBUTES),
        pl.concat_str("artist", "title", separator=" - "),
        "title",
        "track_id",
    )
    return names.select("subject", name=name).unique(maintain_order=True)

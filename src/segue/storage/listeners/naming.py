"""What a name that a person typed stands for, when they like or ban it."""

from contextlib import suppress

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.covering import on_album, with_value
from segue.catalog.matching import ambiguous, exact_tracks, find_value, nearest_names
from segue.catalog.tables import column
from segue.core import progress
from segue.core.errors import InputError, NotFoundError
from segue.formats.parsing.labels import split_labels
from segue.radio.filters import check_exclusion

Names = dict[str, str | None]


def liked_artist(catalog: Catalog, text: str) -> str:
    """The catalog's artist of this name, typos forgiven; or else the name as it was typed."""
    name = _stripped("artist", text)
    with suppress(NotFoundError):
        if catalog.has("artist"):
            found = str(catalog.names("artist")[find_value(catalog, "artist", name)])
            if catalog.codes("artist", [name])[0] < 0:
                progress.note(f"Took {name!r} for {found}.")
            return found
    _note_absence(catalog, "artist", name)
    return name


def banned_names(catalog: Catalog, subject: str, text: str) -> Names:
    """The names to store for a ban. A near match is only pointed out: it may be someone else."""
    name = _stripped(subject, text)
    if subject == "track":
        return {"subject": subject} | _track(catalog, name)
    if subject == "filter":
        check_exclusion(catalog, name)
        return {"subject": subject, "title": name}
    if subject == "album":
        return {"subject": subject} | _album(catalog, name)
    if not with_value(catalog, subject, [name]).any():
        _note_absence(catalog, subject, name)
    return {"subject": subject, subject: name}


def _track(catalog: Catalog, text: str) -> Names:
    try:
        tracks = exact_tracks(catalog, text)
    except NotFoundError as error:
        artist, title = split_labels([text])[0]
        if not (artist and title):
            raise NotFoundError(f'{error}; name one yet to come as "Artist - Title"') from None
        _note_absence(catalog, "track", text)
        return {"artist": artist, "title": title}
    row = catalog.tracks.row(int(tracks[0]), named=True)
    # Without an album, the ban is of all that have the name.
    is_id = row["track_id"] == text
    album = {"album": row.get("album")} if is_id else {}
    return {name: row[name] for name in ("track_id", "artist", "title")} | album


def _album(catalog: Catalog, text: str) -> Names:
    """The text is a title that only one release has, or "Artist - Title"."""
    if (tracks := np.flatnonzero(on_album(catalog, text))).size:
        _, first = np.unique(catalog.albums[tracks], return_index=True)
        rows = catalog.tracks[tracks[first]]
        by = pl.coalesce(column(rows, "album_artist"), column(rows, "artist"))
        releases = rows.select(column(rows, "album"), artist=by)
        if releases["artist"].n_unique() > 1:
            labels = releases.select(pl.concat_str("artist", "album", separator=" - ")).to_series()
            raise ambiguous("album", text, labels.drop_nulls())
        return releases.row(0, named=True)
    artist, title = split_labels([text])[0]
    names = {"artist": artist, "album": title if artist and title else text}
    if not (artist and title and on_album(catalog, title, artist).any()):
        _note_absence(catalog, "album", text)
    return names


def _stripped(subject: str, text: str) -> str:
    if not text.strip():
        raise InputError(f"the name of the {subject} is empty")
    return text.strip()


def _note_absence(catalog: Catalog, subject: str, text: str) -> None:
    nearest = ", ".join(map(repr, nearest_names(catalog, subject, text)))
    hint = f"; nearest: {nearest}" if nearest else ""
    progress.note(f"The library has no {subject} {text!r} at present{hint}.")

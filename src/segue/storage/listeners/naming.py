"""What a name that a person typed stands for, when they like or ban it."""

from contextlib import suppress

from segue.catalog.catalog import Catalog
from segue.catalog.matching import find_track, find_value
from segue.core import progress
from segue.core.errors import InputError, NotFoundError
from segue.formats.parsing.labels import split_labels

Names = dict[str, str | None]


def meanings(catalog: Catalog, subject: str, text: str) -> list[Names]:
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

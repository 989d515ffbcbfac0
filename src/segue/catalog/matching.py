"""Find what a person meant by a typed name."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.identity import artist_key, compact, main_credit, song_key, title_key, words
from segue.catalog.tables import as_indices, column
from segue.catalog.values import key_of
from segue.core.arrays import Array, Floats, Indices
from segue.core.errors import InputError, NotFoundError

MAX_QUERY_LENGTH = 500
_COMPARED = 2_000
"""How many names are compared letter by letter, once fragments have narrowed the catalog."""
_SHORT_LIST = 50
_NAMESAKES = 500
_OTHER_VERSION = 0.5
"""Counts for less than one typo."""
_SUGGESTED = 3
_ALIKE = 75
_DASH = re.compile(r"\s+[-–—]\s+")


def search_tracks(catalog: Catalog, text: str, limit: int = 20) -> Indices:
    """Tracks that fit a partly typed name, best first."""
    return _search(catalog.spellings["text"], catalog.popularity, text, limit)


def find_track(catalog: Catalog, text: str) -> int:
    """The track with this id or name, despite case, accents and small typos.

    The name is "Artist - Title" or a title. The exact spelling wins, and then the most played.
    """
    query = _query(text)
    if (number := catalog.lookup([text])[0]) >= 0:
        return int(number)
    texts = catalog.spellings["text"]
    fitting = _fitting(texts, catalog.popularity, query, _SHORT_LIST)
    for track in fitting:
        if catalog.label(track) == text:
            return int(track)
    if len(fitting) and texts[int(fitting[0])].replace(" | ", " ").strip() == query:
        return int(fitting[0])
    nearest = np.concatenate([fitting, _similar(texts, catalog.popularity, query, _SHORT_LIST)[0]])
    slips = _track_slips(catalog, nearest, text)
    if np.isinf(slips).all():
        raise _not_found("track", text, map(catalog.label, nearest))
    return int(nearest[np.lexsort((-catalog.popularity[nearest], slips))[0]])


def exact_tracks(catalog: Catalog, text: str) -> Indices:
    """The track with this id, or all that have this name. Only case and punctuation may differ.

    A title that several artists share names none of them.
    """
    query = _query(text)
    if (number := catalog.lookup([text]))[0] >= 0:
        return number
    texts, plays = catalog.spellings["text"], catalog.popularity
    nearest = np.concatenate(
        [_fitting(texts, plays, query, _NAMESAKES), _similar(texts, plays, query, _SHORT_LIST)[0]]
    )
    slips = _track_slips(catalog, nearest, text) if len(nearest) else np.empty(0)
    if slips.min(initial=np.inf) > _OTHER_VERSION:
        raise _not_found("track", text, map(catalog.label, nearest))
    found = np.unique(nearest[slips == slips.min()])
    if len(np.unique(catalog.attribute("artist").codes[found])) > 1:
        raise ambiguous("track", text, map(catalog.label, found))
    return found


def search_values(catalog: Catalog, attribute: str, text: str, limit: int = 20) -> Indices:
    """Codes of the artists, genres or other values that fit a partly typed name, best first."""
    return _search(
        catalog.values(attribute).spellings, plays_of_values(catalog, attribute), text, limit
    )


def find_value(catalog: Catalog, attribute: str, text: str) -> int:
    """The code of the artist, genre or other value with this name, as `find_track` matches."""
    query = _query(text)
    if (code := catalog.codes(attribute, [text])[0]) >= 0:
        return int(code)
    texts, plays = catalog.values(attribute).spellings, plays_of_values(catalog, attribute)
    nearest = _similar(texts, plays, query, _SHORT_LIST)[0]
    names = catalog.names(attribute).gather(nearest)
    keyed = pl.DataFrame({"name": [text, *names]}).select(key_of(attribute, pl.col("name")))
    typed, *keys = keyed.to_series()
    slips = np.array([_slips(typed, key) for key in keys])
    if np.isinf(slips).all():
        raise _not_found(attribute, text, names.drop_nulls())
    return int(nearest[np.lexsort((-plays[nearest], slips))[0]])


def nearest_names(catalog: Catalog, attribute: str, text: str) -> list[str]:
    """The few values, or tracks, that a name may have been a typo for."""
    if attribute == "track":
        return list(map(catalog.label, search_tracks(catalog, text, _SUGGESTED)))
    if not catalog.has(attribute):
        return []
    codes = search_values(catalog, attribute, text, _SUGGESTED)
    return catalog.names(attribute).gather(codes).drop_nulls().to_list()


def no_such(catalog: Catalog, attribute: str, text: str) -> NotFoundError:
    return _not_found(attribute, text, nearest_names(catalog, attribute, text))


def ambiguous(what: str, text: str, meanings: Iterable[str]) -> InputError:
    return InputError(
        f"several artists have the {what} {text!r}; name one, such as {_listed(meanings)}"
    )


def _query(text: str) -> str:
    if len(text) > MAX_QUERY_LENGTH:
        raise NotFoundError(f"nothing matches a name of over {MAX_QUERY_LENGTH} characters")
    if re.search("[\ud800-\udfff]", text):
        raise NotFoundError(f"{text!a} is not valid Unicode")
    return pl.DataFrame({"text": [text]}).select(words(pl.col("text"))).item() or ""


def plays_of_values(catalog: Catalog, attribute: str) -> Array:
    """Each value's plays. Every track counts a little, for a catalog that has no plays."""
    values = catalog.values(attribute)
    plays = np.repeat(catalog.popularity + 0.01, np.diff(values.offsets))
    return np.bincount(values.members, plays, len(values.spellings))


def _search(texts: pl.Series, popularity: Array, text: str, limit: int) -> Indices:
    query = _query(text)
    found = _fitting(texts, popularity, query, limit)
    if len(found):
        return found
    similar, scores = _similar(texts, popularity, query, limit)
    return similar[scores >= _ALIKE]


def _fitting(texts: pl.Series, popularity: Array, query: str, limit: int) -> Indices:
    """The texts in which each typed word begins a word: whole names first, then the most played."""
    typed = [word for word in query.split() if word not in ("the", "and")] or query.split()
    rows = None
    for word in sorted(typed, key=len, reverse=True):
        hits = texts.str.contains(f" {word}", literal=True).arg_true()
        texts, rows = texts.gather(hits), hits if rows is None else rows.gather(hits)
    if rows is None:
        return np.empty(0, np.int32)
    text, parts = pl.col("text").str, query.split()
    whole = [f" {' '.join([*parts[:cut], '|', *parts[cut:]])} " for cut in range(1, len(parts))]
    named = text.ends_with(f"| {query} ") | text.starts_with(f" {query} |")
    begun = text.contains(f"| {query}", literal=True) | text.contains(
        f"^ (?:the )?{pl.escape_regex(query)}"
    )
    ranked = pl.DataFrame(
        {"row": rows, "text": texts, "plays": popularity[rows.to_numpy()]}
    ).select(
        "row",
        "plays",
        fit=4 * pl.col("text").is_in(whole).cast(pl.Int8) + 2 * named.cast(pl.Int8) + begun,
    )
    order, reverse = ["fit", "plays", "row"], [False, False, True]
    best = ranked.top_k(max(limit, 0), by=order, reverse=reverse)
    return as_indices(best.sort(order, descending=[not r for r in reverse])["row"])


def _similar(texts: pl.Series, popularity: Array, query: str, limit: int) -> tuple[Indices, Floats]:
    """The texts that are spelled most like the query, and their likeness out of 100."""
    from rapidfuzz import fuzz, process

    if not query or texts.is_empty():
        return np.empty(0, np.int32), np.empty(0)
    rows = np.arange(len(texts), dtype=np.int32)
    if len(texts) > _COMPARED:
        # A typo spoils one end of a word and leaves the other.
        longest = sorted(query.split(), key=len, reverse=True)[:6]
        halves = {end for word in longest for end in _ends(word)}
        shared = pl.sum_horizontal(pl.col("text").str.contains(h, literal=True) for h in halves)
        ranked = texts.to_frame("text").select(
            row=pl.Series(rows),
            shared=shared,
            plays=pl.Series(popularity),
        )
        best = ranked.top_k(_COMPARED, by=["shared", "plays", "row"])
        rows = np.sort(as_indices(best["row"]))
    chosen, typed = texts.gather(rows), query.replace(" ", "")
    joined = chosen.str.replace_all(" ", "", literal=True)
    artists, titles = joined.str.splitn("|", 2).struct.unnest().fill_null("")
    forms = (artists + titles, titles + artists, titles, artists)
    scores = np.max([process.cdist([typed], f.to_list(), scorer=fuzz.ratio)[0] for f in forms], 0)
    # What is still being typed is only a part of the name.
    partial = process.cdist([typed], forms[0].to_list(), scorer=fuzz.partial_ratio)[0]
    scores = np.maximum(scores, 0.9 * partial * (forms[0].str.len_chars().to_numpy() > len(typed)))
    order = np.lexsort((-popularity[rows], -scores))[: max(limit, 0)]
    return rows[order], scores[order]


def _ends(word: str) -> tuple[str, str]:
    half = max(len(word) // 2, 1)
    return f" {word[:half]}", f"{word[-half:]} "


def _track_slips(catalog: Catalog, tracks: Indices, text: str) -> Floats:
    """For each track, how far the text is from naming it; infinite if it plainly does not."""
    shown = catalog.tracks[tracks]
    artist, title = column(shown, "artist"), column(shown, "title")
    leads = catalog.names("artist").gather(catalog.attribute("artist").codes[tracks])
    known = shown.select(
        credit=artist_key(main_credit(artist)),
        spelled=compact(words(artist)),
        lead=artist_key(pl.lit(leads)),
        recording=title_key(title),
        song=song_key(title),
    )
    halves = [(text[: dash.start()], text[dash.end() :]) for dash in _DASH.finditer(text)]
    readings = pl.DataFrame(
        [(None, text), *halves, *(half[::-1] for half in halves)],
        {"artist": pl.String, "title": pl.String},
        orient="row",
    ).select(artist_key(main_credit(pl.col("artist"))), title_key(pl.col("title")))
    (_, undivided), *divided = readings.rows()

    def slips(artists: set[str], name: str | None) -> float:
        return min(
            _slips(undivided, name),
            *(_slips(undivided, artist + name) for artist in artists if name),
            *(_slips(a, artist) + _slips(t, name) for a, t in divided for artist in artists),
            np.inf,
        )

    # Another version of the song will do, but only if the very recording is not there.
    found = []
    for *credits, recording, song in known.iter_rows():
        artists = set(filter(None, credits))
        found.append(min(slips(artists, recording), slips(artists, song) + _OTHER_VERSION))
    return np.array(found, np.float64)


def _slips(typed: str | None, key: str | None) -> float:
    """The number of typos, if they are few for the length. Another number is no typo."""
    from rapidfuzz.distance import OSA

    if not typed or not key:
        return np.inf
    allowed = min(3, (len(key) + 2) // 6)
    distance = OSA.distance(typed, key, score_cutoff=allowed)
    if distance > allowed or re.findall(r"\d+", typed) != re.findall(r"\d+", key):
        return np.inf
    return distance


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, list(dict.fromkeys(names))[:_SUGGESTED]))


def _not_found(what: str, text: str, nearest: Iterable[str]) -> NotFoundError:
    names = _listed(nearest)
    return NotFoundError(f"no {what} matches {text!r}" + (f"; nearest: {names}" if names else ""))

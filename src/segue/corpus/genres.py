"""A genre for each track, from the labels of its playlists or from its tags."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.tables import column
from segue.catalog.values import Values, key_of
from segue.core.arrays import Indices, Offsets

_MIXED = "mixedgenre"
# Each genre, with the other ways in which people tag it.
_GENRES = (
    "acid jazz|adult contemporary|afrobeat|alt-country|alternative|alternative metal|"
    "alternative rock=alt rock|ambient|americana|bachata|bebop|big band|black metal|bluegrass|"
    "blues|blues rock|bossa nova|britpop|celtic|chillout|christian=worship|christian rock|"
    "christmas|classic country|classic rock|classical|country|dance|dancehall|death metal|disco|"
    "doo wop|downtempo|dream pop|drum and bass=dnb|dub|dubstep|easy listening|electro|"
    "electronic=electronica|emo|experimental|flamenco|folk|folk rock|funk|fusion=jazz fusion|"
    "garage rock|glam rock|gospel|gothic rock|grime|grunge|hard rock|hardcore|heavy metal|hip-hop|"
    "house|idm|indie|indie pop|indie rock|industrial|j-pop|jazz|k-pop|krautrock|latin|lo-fi|lounge|"
    "metal|metalcore|motown|new age|new wave|nu metal|oldies|opera|pop|pop punk|pop rock|post-punk|"
    "post-rock|progressive metal|progressive rock=prog rock|psychedelic rock=psychedelic|"
    "punk=punk rock|r&b=rnb=rb=rhythm and blues|rap|reggae|reggaeton|rock|"
    "rock and roll=rock n roll|rockabilly|salsa|samba|shoegaze|singer-songwriter|ska|smooth jazz|"
    "soft rock|soul=classic soul=old school soul|soundtrack|southern rock|swing|synthpop|tango|"
    "techno|thrash metal|trance|trap|trip-hop|vocal jazz=jazz vocal|world"
)


def vote_genres(
    listed: Catalog, labels: pl.Series, parts: Iterable[tuple[Offsets, Indices]]
) -> pl.Series | None:
    """Each track's own genre, or else the label of the playlists it appears in most often.

    `parts` hold the playlists in the order of their `labels`. "Mixed Genre" counts only for a track
    with no other. Ties go to the label that more playlists have, then to the first by name.
    Returns None if there is nothing to vote on.
    """
    own = listed.tracks.select(column(listed.tracks, "genre")).to_series()
    if not own.has_nulls() or labels.null_count() == len(labels):
        return None
    values = Values.of(labels.to_frame("genre"), "genre")
    codes, size, unknown = values.own
    tallies, start = [], 0
    for offsets, plays in parts:
        stop = start + len(offsets) - 1
        pairs = plays * np.int64(size)
        pairs += np.repeat(codes[start:stop], np.diff(offsets))
        pairs.sort()
        tallies.append(pl.Series(pairs).rle().struct.unnest())
        start = stop
    votes = pl.concat(tallies)
    if len(tallies) > 1:
        votes = votes.group_by("value").agg(pl.col("len").sum())
    tracks, label = np.divmod(votes["value"].to_numpy(), size)
    mixed = values.find(pl.Series([_MIXED]))[0]
    # Codes follow the names, so a stable sort leaves ties in that order.
    favoured = np.argsort(-np.bincount(codes), kind="stable")[::-1]
    standing = np.where(label == mixed, 0, votes["len"].to_numpy().astype(np.int64))
    best = np.full(len(listed), -1)
    cast = label != unknown
    np.maximum.at(best, tracks[cast], (standing * size + np.argsort(favoured)[label])[cast])
    winners = pl.Series(np.where(best < 0, -1, favoured[best % size])).replace(-1, None)
    return own.fill_null(values.names.frame["name"].gather(winners))


def genre_from_tags(tags: pl.Series) -> pl.Series:
    """From each track's list of tags, the rarest that names a genre, or null.

    The rarest says the most: nearly everything tagged "grunge" is also tagged "rock".
    """
    spellings = [names.split("=") for names in _GENRES.split("|")]
    known = pl.DataFrame({"genre": [names[0] for names in spellings], "tag": spellings})
    tagged = tags.cast(pl.List(pl.String)).to_frame("tag").with_row_index("track").explode("tag")
    key = key_of("genre", pl.col("tag")).alias("key")
    genres = (
        tagged.select(pl.col("tag").unique())
        .with_columns(key)
        .join(known.explode("tag").select("genre", key), on="key")
    )
    rarest = (
        tagged.join(genres, on="tag")
        .unique(["track", "genre"])
        .sort(pl.len().over("genre"), "genre")
        .unique("track", keep="first")
    )
    nothing = pl.repeat(None, len(tags), dtype=pl.String, eager=True)
    return nothing.scatter(rarest["track"], rarest["genre"]).alias("genre")

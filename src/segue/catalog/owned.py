"""The artists of the music that the user owns."""

import polars as pl

from segue.catalog.aside import SPEECH, set_aside
from segue.catalog.catalog import Catalog
from segue.catalog.values import keys_of


def owned_tracks(tracks: pl.DataFrame) -> pl.DataFrame:
    """The owned music, with the name and `key` of their `lead` artist where they have one."""
    owned = tracks.filter("owned")
    if owned.is_empty():
        return owned.with_columns(lead="artist", key="artist")
    catalog = Catalog(owned)
    leads = catalog.names("artist").gather(catalog.attribute("artist").codes)
    owned = owned.with_columns(lead=leads, key=keys_of("artist", leads))
    speech = set_aside(catalog).get(SPEECH)
    return owned if speech is None else owned.filter(~speech)


def owned_artists(owned: pl.DataFrame) -> pl.DataFrame:
    """Each `key` and `artist` of `owned_tracks`, those with the most `tracks` first."""
    artists = owned.drop_nulls("key").group_by("key")
    counted = artists.agg(artist=pl.col("lead").first(), tracks=pl.len())
    return counted.sort("tracks", "key", descending=[True, False])

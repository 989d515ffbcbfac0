"""Figures that describe a library's corpus. Counts are integers, and shares are fractions."""

from pathlib import Path
from typing import TypeAlias, cast

import numpy as np
import polars as pl

from segue.catalog.aside import CHRISTMAS, MIXES, SKITS, SPEECH, set_aside
from segue.core import progress
from segue.corpus.corpus import Corpus
from segue.evaluation.plots import plot_structure
from segue.evaluation.structure import components
from segue.models.walks.model import Hierarchical
from segue.storage.store import Store

Figures: TypeAlias = dict[str, int | float]
_ASIDE = {
    SPEECH: "set_aside_as_speech",
    SKITS: "set_aside_as_skits",
    MIXES: "set_aside_as_long_mixes",
    CHRISTMAS: "set_aside_as_christmas_music",
}


def library_figures(store: Store, plot: Path | None) -> Figures:
    corpus = store.corpus()
    figures = corpus_figures(corpus)
    if plot or (corpus.play_counts > 0).sum() > 1:
        model = cast(Hierarchical, store.predictor(Hierarchical.name))
        figures |= graph_figures(components(model))
        for path in plot_structure(corpus, model, plot) if plot else ():
            progress.note(f"Wrote {path}")
    return figures


def corpus_figures(corpus: Corpus) -> Figures:
    """Album order is counted apart: it would cover every owned track, and say nothing."""
    real = corpus.playlists["source"].is_not_null().to_numpy()
    playlists = corpus if real.all() else corpus.select(np.flatnonzero(real))
    catalog, plays = corpus.catalog, playlists.play_counts
    artists = catalog.attribute("artist")
    figures: Figures = {
        "playlists": len(playlists),
        "plays": len(playlists.plays),
        "tracks": len(catalog),
        "artists": artists.size - (artists.unknown >= 0),
        "genres": catalog.names("genre").count() if catalog.has("genre") else 0,
        "median_playlist_length": int(np.median(np.diff(playlists.offsets))) if real.any() else 0,
        "tracks_played_once": int((plays == 1).sum()),
        "tracks_in_no_playlist": int((plays == 0).sum()),
        "albums_as_weak_playlists": int((~real).sum()),
    }
    for kind, tracks in set_aside(catalog).items():
        figures[_ASIDE[kind]] = int(tracks.sum())
    owned = catalog.tracks["owned"].to_numpy()
    if owned.any():
        heard = np.zeros(artists.size, bool)
        heard[artists.codes[(plays > 0) & (artists.codes != artists.unknown)]] = True
        figures |= {
            "owned_tracks": int(owned.sum()),
            "owned_tracks_in_playlists": int((plays[owned] > 0).sum()),
            "share_of_owned_tracks_in_playlists": float((plays[owned] > 0).mean()),
            "share_of_owned_tracks_by_an_artist_in_playlists": float(
                heard[artists.codes[owned]].mean()
            ),
        }
    return figures


def graph_figures(components: pl.DataFrame) -> Figures:
    """From `evaluation.structure.components`."""
    names = {
        "nodes": "nodes",
        "edges": "edges",
        "largest_weak": "largest_weak_component",
        "largest_strong": "largest_strong_component",
    }
    return {
        f"{layer['layer']}_graph_{name}": layer[column]
        for layer in components.iter_rows(named=True)
        for column, name in names.items()
    }

"""Whom a listener's radio brings that is new, in a library with few playlists."""

from itertools import product

import polars as pl

import segue


def test_a_playlist_with_one_minor_favourite_does_not_lead(tmp_path):
    artists = [(f"{genre} Band {n}", genre) for genre in ("Punk", "Swing") for n in range(12)]
    rows = [(*artist, title) for artist, title in product(artists, "ABCDEF")]
    pl.DataFrame(rows, ["artist", "genre", "title"], orient="row").write_csv(tmp_path / "all.csv")
    (tmp_path / "dinner.txt").write_text("".join(f"Swing Band {n} - A\n" for n in range(7)))
    library = segue.Library(tmp_path / "library")
    library.import_([tmp_path / "all.csv", tmp_path / "dinner.txt"], catalog=True)
    known = [*(f"Punk Band {n}" for n in range(6)), "Swing Band 0"]
    library.listeners.add("ann", artists=known)

    picks = pl.concat(library.radio("ann", 20, seed=seed) for seed in range(5))
    new = picks.filter(~pl.col("artist").is_in(known))["artist"]
    assert new.str.starts_with("Punk").mean() > 0.6

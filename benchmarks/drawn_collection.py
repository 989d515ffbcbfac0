"""A self-hoster's collection drawn from a real corpus, and a judge of what belongs together.

Half of the playlists only judge: two artists are as close as the cosine of their judging playlists.
"""

from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

import segue
from segue.core.arrays import row_numbers

ARTISTS, AMONG, FEWEST_PLAYLISTS, TRACKS_EACH = 400, 2500, 3, 12
STARTS, PICKS = 150, 20
SHORTEST, LONGEST = 8, 30
COMPANIONS = 100
TAGS = ("artist", "title", "album", "genre", "year")


class Collection:
    def __init__(
        self, corpus: segue.Corpus, seed: int, columns: tuple[str, ...] | None = None
    ) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.catalog = corpus.catalog
        self.leads, self.size, unknown = self.catalog.attribute("artist")
        order = rng.permutation(len(corpus))
        self.judging, self.other = corpus.select(order[::2]), corpus.select(order[1::2])

        held = self._artists_by_playlist(self.judging)
        counts = held.sum(0) * (np.arange(self.size) != unknown)
        common = np.argsort(-counts, kind="stable")[:AMONG]
        common = common[counts[common] >= FEWEST_PLAYLISTS]
        self.artists = rng.choice(common, min(ARTISTS, len(common)), replace=False)
        lengths = np.sqrt(counts[self.artists])
        together = (held[:, self.artists].T @ held[:, self.artists]).toarray()
        self.closeness = together / np.outer(lengths, lengths)

        theirs = (np.flatnonzero(self.leads == artist) for artist in self.artists)
        owned = [rng.permutation(tracks)[:TRACKS_EACH] for tracks in theirs]
        self.owned = np.concatenate(owned)
        self.whose = np.repeat(np.arange(len(owned)), list(map(len, owned)))
        """Each owned track's place in `artists`."""
        self.starts = np.array(
            [rng.choice(np.flatnonzero(self.whose == a)) for a in range(len(owned))]
        )[:STARTS]
        self.tracks = self.catalog.tracks[self.owned].select(
            c for c in columns or TAGS if self.catalog.has(c)
        )

    def judge(self, starts: np.ndarray, picks: list[np.ndarray]) -> tuple[float, float]:
        """The mean closeness of picks by others to the start's artist, and the distinct artists."""
        pairs = zip(self.whose[starts], picks, strict=True)
        means = [self.closeness[a, p[p != a]].mean() for a, p in pairs if (p != a).any()]
        return float(np.mean(means)), float(np.mean([len(set(p)) for p in picks]))

    @cached_property
    def shuffle(self) -> float:
        """The best of four: any track, or one of the same genre, main genre or years."""
        kinds = [np.ones((len(self.starts), len(self.owned)), bool)]
        if "genre" in self.tracks:
            frame = self.tracks.with_columns(whose=self.whose)
            main = pl.col("genre").drop_nulls().mode().sort().first().over("whose")
            for genre in (pl.col("genre"), main):
                codes = frame.select(genre.rank("dense")).to_series().to_numpy().astype(float)
                kinds.append(codes[self.starts, None] == codes)
        if "year" in self.tracks:
            years = self.tracks["year"].cast(pl.Float64).to_numpy()
            kinds.append(abs(years[self.starts, None] - years) <= 2)
        others = self.whose[self.starts, None] != self.whose
        pools = (
            [row if row.any() else rest for row, rest in zip(k & others, others, strict=True)]
            for k in kinds
        )
        return max(self.judge(self.starts, [self.whose[row] for row in pool])[0] for pool in pools)

    @cached_property
    def real(self) -> float:
        """Of the owned artists that follow the start's artist in the other half."""
        places = np.full(self.size, -1)
        places[self.artists] = np.arange(len(self.artists))
        artists, owners = places[self.leads[self.other.plays]], row_numbers(self.other.offsets)
        artists, owners = artists[artists >= 0], owners[artists >= 0]
        within = owners[:-1] == owners[1:]
        return self.judge(
            self.starts,
            [artists[1:][within & (artists[:-1] == a)] for a in self.whose[self.starts]],
        )[0]

    def playlists(
        self, count: int, corpus: segue.Corpus | None = None, shortest: int = SHORTEST
    ) -> list[np.ndarray]:
        """The other half's, cut to owned tracks, which are given by their places in `owned`."""
        corpus, places = corpus or self.other, np.full(len(self.catalog), -1)
        places[self.owned] = np.arange(len(self.owned))
        found = []
        for number in range(len(corpus)):
            if len(found) == count:
                break
            run = places[corpus.playlist(number)]
            run = np.array(list(dict.fromkeys(run[run >= 0].tolist()))[:LONGEST])
            if len(run) >= shortest:
                found.append(run)
        return found

    def plays(self, playlists: list[np.ndarray]) -> pl.DataFrame:
        names = np.repeat(np.arange(len(playlists)), list(map(len, playlists)))
        rows = self.tracks.select("artist", "title")[np.concatenate(playlists)]
        return rows.with_columns(playlist=pl.Series(names).cast(pl.String))

    def history(self, days: int) -> pl.DataFrame:
        """One of the other half's playlists a day, heard to its end."""
        plays = self.plays(self.playlists(days))
        since = pl.duration(
            days=pl.col("playlist").cast(int), minutes=4 * pl.int_range(pl.len()).over("playlist")
        )
        return plays.select("artist", "title", played_at=pl.datetime(2026, 1, 1) + since)

    def related(self) -> pl.DataFrame:
        """Each owned artist's most frequent companions in the half that does not judge."""
        held, names = self._artists_by_playlist(self.other), self.catalog.names("artist")
        together = (held[:, self.artists].T @ held).toarray()
        together[np.arange(len(self.artists)), self.artists] = 0
        best = np.argsort(-together, axis=1, kind="stable")[:, :COMPANIONS]
        return (
            pl.DataFrame(
                {
                    "artist": names.gather(np.repeat(self.artists, COMPANIONS)),
                    "related": names.gather(best.ravel()),
                    "weight": np.take_along_axis(together, best, 1).ravel(),
                }
            )
            .filter(pl.col("weight") > 0)
            .drop_nulls()
        )

    def _artists_by_playlist(self, corpus: segue.Corpus) -> sparse.csr_array:
        cells = row_numbers(corpus.offsets), self.leads[corpus.plays]
        counts = sparse.csr_array((np.ones(len(corpus.plays)), cells), (len(corpus), self.size))
        return (counts > 0).astype(float)

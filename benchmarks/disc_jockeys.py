"""wfmu's DJs as listeners: their earlier shows are a history, and their last fifth is hidden."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.corpus.corpus import Corpus
from segue.models.registry import fit_predictor
from segue.radio.personal.listener import Listener
from segue.radio.playlist import make_playlist

PICKS = 200
FEWEST_SHOWS = 20
FOLDS = 3
RUNS = 3


class DiscJockey(NamedTuple):
    events: pl.DataFrame
    now: datetime
    known: np.ndarray
    """For each artist of the whole corpus, whether the history has it."""
    hidden: np.ndarray


class Score(NamedTuple):
    """Expected counts over `PICKS` picks."""

    hits: float
    new: float
    new_hits: float
    covered: float


def disc_jockeys(corpus: Corpus, tuning: bool) -> list[str]:
    """Settings were chosen on one half of the DJs, and are reported on the other."""
    shows = corpus.playlists.group_by("curator").len().filter(pl.col("len") >= FEWEST_SHOWS)
    return sorted(dj for dj in shows["curator"] if zlib.crc32(dj.encode()) % 2 != tuning)


def folds(corpus: Corpus, names: Sequence[str]) -> Iterator[tuple[Corpus, list[DiscJockey]]]:
    """Groups of DJs, each with a corpus that has none of their shows."""
    for fold in range(FOLDS):
        group = names[fold::FOLDS]
        others = ~corpus.playlists["curator"].is_in(group).to_numpy()
        yield corpus.select(np.flatnonzero(others)).played(), [_split(corpus, dj) for dj in group]


def study(corpus: Corpus, tuning: bool = False) -> tuple[dict[str, Score], int]:
    """Each method's mean score, and the number of DJs."""
    corpus = without_repeats(corpus)
    names = disc_jockeys(corpus, tuning)
    scores: dict[str, list[Score]] = {}
    for others, group in folds(corpus, names):
        artist_of = artists_in(corpus, others)
        hmm, blend = (fit_predictor(others, model) for model in ("hmm", "blend"))
        frequencies = np.bincount(artist_of[others.plays], minlength=len(group[0].known))
        for seed, dj in enumerate(group * RUNS):
            by_hmm, by_blend = (Listener(model, dj.events, dj.now) for model in (hmm, blend))
            matching = hmm.corpus_index.best(*by_hmm.profile)[0]
            found = {
                "frequency": by_frequency(dj, frequencies / frequencies.sum()),
                "playlist": score(dj, artist_of[others.select(matching).plays[:PICKS]]),
                "hmm": score(dj, artist_of[radio(by_hmm, seed)]),
                "blend": score(dj, artist_of[radio(by_blend, seed)]),
            }
            for method, result in found.items():
                scores.setdefault(method, []).append(result)
    return {method: Score(*np.mean(rows, axis=0)) for method, rows in scores.items()}, len(names)


def without_repeats(corpus: Corpus) -> Corpus:
    """A repeated show could be in both the history and the hidden part."""
    shows = pl.Series([corpus.playlist(number).tobytes() for number in range(len(corpus))])
    return corpus.select(shows.is_first_distinct().arg_true().to_numpy())


def artists_in(whole: Corpus, part: Corpus) -> np.ndarray:
    """For each track of `part`, its artist's code in `whole`."""
    return whole.catalog.attribute("artist").codes[whole.catalog.indices(part.tracks["track_id"])]


def radio(listener: Listener, seed: int) -> np.ndarray:
    return listener.catalog.indices(make_playlist(listener.station(seed=seed), PICKS)["track_id"])


def score(dj: DiscJockey, artists: np.ndarray) -> Score:
    hit, new = dj.hidden[artists], ~dj.known[artists]
    counts = np.array([hit.sum(), new.sum(), (hit & new).sum()]) * PICKS / max(len(artists), 1)
    return Score(*counts, covered=len(np.unique(artists[hit])))


def by_frequency(dj: DiscJockey, chances: np.ndarray) -> Score:
    """The exact expectation, which spares the ratios the noise of a rare event."""
    counts = (
        PICKS * chances[among].sum() for among in (dj.hidden, ~dj.known, dj.hidden & ~dj.known)
    )
    return Score(*counts, covered=(1 - (1 - chances[dj.hidden]) ** PICKS).sum())


def _split(corpus: Corpus, name: str) -> DiscJockey:
    shows = corpus.playlists.with_row_index().filter(curator=name).sort("date", "index")["index"]
    cut = len(shows) * 4 // 5
    earlier, later = corpus.select(shows[:cut].to_numpy()), corpus.select(shows[cut:].to_numpy())
    show = np.repeat(np.arange(cut), np.diff(earlier.offsets))
    place = pl.Series(np.arange(len(show)) - earlier.offsets[show])
    events = corpus.tracks[earlier.plays].select(
        "track_id",
        "artist",
        "title",
        kind=pl.lit("played"),
        time=pl.lit(earlier.playlists["date"].gather(show)).cast(pl.Datetime)
        + pl.duration(minutes=4 * place),
    )
    lead = corpus.catalog.attribute("artist")
    known, hidden = (
        np.bincount(lead.codes[part.plays], minlength=lead.size) > 0 for part in (earlier, later)
    )
    hidden &= np.arange(lead.size) != lead.unknown
    return DiscJockey(events, events["time"].max(), known, hidden)

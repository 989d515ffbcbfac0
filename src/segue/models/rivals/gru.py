"""A recurrent network over tracks and their artists, after GRU4Rec. It needs the `neural` extra."""

from collections.abc import Mapping
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

from segue.core.arrays import Arrays, Indices, Offsets, Weights
from segue.core.errors import InputError, MissingExtraError
from segue.corpus.corpus import Corpus
from segue.models.rivals.matrices import artist_codes
from segue.models.rivals.rival import HIDING, Rival

if TYPE_CHECKING:
    from segue.models.rivals.recurrent import Network


class Gru(Rival):
    """Trains for up to `epochs`, until `patience` of them have not helped held-out playlists.

    With `negatives`, a step weighs the tracks that came against so many draws and not against the
    whole catalog, which brings a large corpus within reach of a machine without a GPU.
    """

    name = "gru"
    fitted = frozenset(
        {"width", "dropout", "rate", "decay", "epochs", "patience", "window", "negatives", "seed"}
    )
    defaults: ClassVar[Mapping[str, float]] = {
        "width": 512,
        "dropout": 0.4,
        "rate": 0.0015,
        "decay": 0.1,
        "epochs": 100,
        "patience": 5,
        "window": 200,
        "negatives": 0,
        "seed": 0,
        "hide": 0,
    }
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {"hide": HIDING}

    @classmethod
    def check_installed(cls) -> None:
        if find_spec("torch") is None:
            raise MissingExtraError("The rival gru", "neural")

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        if settings["dropout"] >= 1:
            raise InputError("dropout must be below 1")
        cls.check_installed()
        from segue.models.rivals.recurrent import train

        return train(corpus, artist_codes(corpus.listed), settings)

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        firsts = starts.clip(ends - self.settings["window"])
        return self._network.chances([plays[a:b] for a, b in zip(firsts, ends, strict=True)])

    @cached_property
    def _network(self) -> "Network":
        self.check_installed()
        from segue.models.rivals.recurrent import Network

        return Network(artist_codes(self.catalog), self.settings).restored(self.arrays)

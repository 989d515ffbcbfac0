"""Models that can be fitted without the whole corpus in memory."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.graph.counting.playlists import InMemory, Playlists
from segue.models.base import Predictor


class ScalablePredictor(Predictor):
    """Define the class method `fit_playlists(playlists, *, setting=...)` in place of `fit`."""

    fit_playlists: ClassVar[Callable[..., Any]]

    @classmethod
    def fit(cls, corpus: Corpus | Playlists, **settings: Any) -> Self:
        cls.check_settings(settings)
        playlists = InMemory(corpus) if isinstance(corpus, Corpus) else corpus
        fitted: Self = cls.fit_playlists(playlists, **settings)
        return fitted

    @classmethod
    def working_bytes(cls, tracks: int, playlists: int, plays: int) -> int:
        """The memory that fitting needs besides the catalog and the counting of graphs."""
        return 0

    @classmethod
    def check_settings(cls, names: Iterable[str]) -> None:
        known = list(inspect.signature(cls.fit_playlists).parameters)[1:]
        for name in names:
            if name not in known:
                choices = ", ".join(known) or "none"
                raise InputError(f"{cls.name} has no setting {name!r}; it has {choices}")

"""The models to compare, as users name them, and the checks that they keep to the protocol."""

import json
from collections.abc import Mapping
from functools import partial
from inspect import Parameter, Signature, signature
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.evaluation import copies
from segue.models.base import Predictor
from segue.models.registry import fit_predictor, predictor_class
from segue.models.rivals.rival import Rival
from segue.models.scalable import ScalablePredictor

Model: TypeAlias = str | type[Predictor]
Entry: TypeAlias = Model | tuple[Model, Mapping[str, Any]]
"""A name, "module:Class" or a class; with settings as a pair, or in the text: "als factors=32"."""
IDS_ONLY = "ids_only"
"""A setting that any model takes, and that hides from it all but the tracks' ids."""


class Contender(NamedTuple):
    label: str
    kind: type[Predictor]
    given: dict[str, Any]
    """The settings that the user fixed."""
    ids_only: bool = False

    @property
    def built_in(self) -> bool:
        return self.kind.__module__.startswith("segue.models.")

    @property
    def settings(self) -> dict[str, Any]:
        """The given settings over the defaults."""
        parameters = _signature(self.kind).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        return {**defaults, **self.kind.unaided, **self.given}

    def fit(self, train: Corpus, tuned: Mapping[str, Any]) -> Predictor:
        train = self._visible(train) if self.built_in else copies.read_only(self._visible(train))
        return fit_predictor(train, self.kind, **{**self.kind.unaided, **self.given, **tuned})

    def obstacle(self, corpus: Corpus) -> str | None:
        return self.kind.obstacle(self._visible(corpus)) if issubclass(self.kind, Rival) else None

    def check(self, predictor: Predictor, train: Corpus) -> None:
        """Refuse a model whose figures would not be comparable."""
        numbers = train.listed.lookup(predictor.catalog.tracks["track_id"])
        played = np.flatnonzero(train.play_counts)
        covers = numbers.min() >= 0 and np.isin(played, numbers).all()
        size = len(numbers) if covers else len(train.listed)
        scores = predictor.scores(np.zeros(1, np.int32))
        if not covers or getattr(scores, "shape", None) != (size,):
            raise InputError(f"{self.label} must score all {size} tracks, in one NumPy array")
        if not (scores < np.inf).all():
            raise InputError(f"{self.label} gives scores that are NaN or infinite")
        sums_to_one = abs(scores.sum() - 1) < 1e-3 and scores.min() >= 0
        # The paper's own smoothing is there to be compared with the paper, and does not sum to 1.
        if predictor.normalised and not sums_to_one and not self.built_in:
            raise InputError(
                f"{self.label} is marked normalised, but its scores are not probabilities: "
                f"they sum to {scores.sum():.4g}, and the least is {scores.min():.4g}"
            )

    def _visible(self, corpus: Corpus) -> Corpus:
        return copies.ids_only(corpus) if self.ids_only else corpus


def contender(entry: Entry) -> Contender:
    model, given = entry if isinstance(entry, tuple) else (entry, {})
    if isinstance(model, str):
        name, *pairs = model.split() or [""]
        given = dict(map(_setting, pairs)) | dict(given)
        found = _imported(name) if ":" in name else predictor_class(name)
    else:
        found = model
    if not (isinstance(found, type) and issubclass(found, Predictor)):
        raise InputError(f"{model!r} is neither a model's name nor a subclass of segue.Predictor")
    if missing := " and ".join(sorted(found.__abstractmethods__)):
        raise InputError(f"{found.__name__} must define {missing}")
    if issubclass(found, Rival):
        found.check_installed()
    label, given = f"{found.name} {as_text(given)}".strip(), dict(given)
    if not isinstance(ids_only := given.pop(IDS_ONLY, False), bool):
        raise InputError(f"{IDS_ONLY} must be true or false, not {ids_only!r}")
    try:
        _signature(found).bind(None, **given)
    except TypeError as error:
        raise InputError(f"{found.name} {error}") from None
    return Contender(label, found, given, ids_only)


def as_json(value: Any) -> str:
    """A function, such as a decay, is written as its name."""
    return json.dumps(
        value, separators=(",", ":"), default=lambda v: getattr(v, "__name__", str(v))
    )


def as_text(settings: Mapping[str, Any]) -> str:
    """As they are written after a model's name."""
    return " ".join(f"{name}={as_json(value)}" for name, value in settings.items()).replace('"', "")


def _signature(kind: type[Predictor]) -> Signature:
    if issubclass(kind, Rival):
        named = partial(Parameter, kind=Parameter.POSITIONAL_OR_KEYWORD)
        return Signature(
            [named("corpus"), *(named(n, default=v) for n, v in kind.defaults.items())]
        )
    return signature(kind.fit_playlists if issubclass(kind, ScalablePredictor) else kind.fit)


def _imported(name: str) -> Any:
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"cannot load the model {name!r}: {error}") from error


def _setting(pair: str) -> tuple[str, Any]:
    name, equals, text = pair.partition("=")
    if not equals:
        raise InputError(f"write a model's setting as name=value, not {pair!r}")
    try:
        return name, json.loads(text)
    except ValueError:
        is_list = text.startswith("[") and text.endswith("]")
        return name, text[1:-1].split(",") if is_list else text

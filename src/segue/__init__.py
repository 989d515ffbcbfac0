"""Playlists and a personal radio, learned from what plays well after what.

Names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segue.api import Model, demo_corpus, fit, load, read
    from segue.core.errors import SegueError
    from segue.corpus.corpus import Corpus
    from segue.evaluation.compare import evaluate
    from segue.evaluation.plots import plot_report
    from segue.models.base import Predictor
    from segue.models.in_parts import fit_in_parts
    from segue.radio.personal.listener import Listener
    from segue.radio.rules import Rules
    from segue.radio.steering import Steering

__all__ = [
    "Corpus",
    "Listener",
    "Model",
    "Predictor",
    "Rules",
    "SegueError",
    "Steering",
    "demo_corpus",
    "evaluate",
    "fit",
    "fit_in_parts",
    "load",
    "plot_report",
    "read",
]
_HOMES = dict.fromkeys(__all__, "api") | {
    "Corpus": "corpus.corpus",
    "Listener": "radio.personal.listener",
    "Rules": "radio.rules",
    "SegueError": "core.errors",
    "evaluate": "evaluation.compare",
    "fit_in_parts": "models.in_parts",
    "plot_report": "evaluation.plots",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'segue' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"segue.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

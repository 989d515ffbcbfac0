"""Models by name. A model's module is imported only when it is asked for."""

import inspect
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from segue.core.errors import InputError, NotReadyError
from segue.core.forking import refuse_after_fork

if TYPE_CHECKING:
    from segue.corpus.corpus import Corpus
    from segue.models.base import Predictor

DEFAULT_MODEL = "blend"
MODELS = {
    "blend": "segue.models.blend.model:Blend",
    "hierarchical": "segue.models.walks.model:Hierarchical",
    "multi-hop": "segue.models.walks.model:MultiHop",
    "single-hop": "segue.models.walks.model:SingleHop",
    "hmm": "segue.models.hmm:Hmm",
    "best-playlists": "segue.models.best_playlists:BestPlaylists",
}
TAKE_RELATED = ("blend",)
"""The models that can be fitted with `related`, a frame of related artists."""
KEEP_WEIGHTS = ("blend",)
"""Those that learn weights besides their counts, and define `recounted`."""
RIVALS = {
    "popularity": "segue.models.rivals.popularity:Popularity",
    "sequential-rules": "segue.models.rivals.sequential_rules:SequentialRules",
    "v-sknn": "segue.models.rivals.nearest_playlists:NearestPlaylists",
    "artist-knn": "segue.models.rivals.nearest_playlists:NearestByArtists",
    "als": "segue.models.rivals.als:Als",
    "ease": "segue.models.rivals.ease:Ease",
}
NEURAL_RIVALS = {"gru": "segue.models.rivals.gru:Gru"}
"""They need an extra and, on a large corpus, a GPU. So they run only when they are named."""


def predictor_class(name: str) -> "type[Predictor]":
    known = MODELS | RIVALS | NEURAL_RIVALS
    if name not in known:
        raise InputError(f"unknown model {name!r}; choose from {', '.join(known)}")
    found: type[Predictor] = resolve_name(known[name])
    return found


def fit_predictor(corpus: "Corpus", model: "str | type[Predictor]", **settings: Any) -> "Predictor":
    refuse_after_fork()
    kind = model if isinstance(model, type) else predictor_class(str(model))
    try:
        inspect.signature(kind.fit).bind(corpus, **settings)
    except TypeError as error:
        raise InputError(f"{kind.name} {error}") from None
    _check_enough(corpus)
    predictor = kind.fit(corpus, **settings)
    if predictor is None:
        raise InputError(f"{kind.name}.fit must return the fitted model")
    if not hasattr(predictor, "catalog"):
        predictor.catalog = corpus.catalog
    return predictor


def recount_predictor(corpus: "Corpus", fitted: "Predictor", **settings: Any) -> "Predictor":
    refuse_after_fork()
    _check_enough(corpus)
    return fitted.recounted(corpus, **settings)


def _check_enough(corpus: "Corpus") -> None:
    if len(corpus.listed) < 2:
        raise NotReadyError(
            f"a model needs at least two tracks; the corpus has {len(corpus.listed)}"
        )
    if len(corpus.plays) == 0:
        raise NotReadyError("a model needs at least one playlist; the corpus has none")

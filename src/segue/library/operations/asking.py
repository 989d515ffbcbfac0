"""Asking about models, tracks and listeners."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from segue.catalog.matching import find_track, find_value
from segue.library.audio import Audio
from segue.library.browsing import Browser
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL
from segue.radio.plan import check_count
from segue.storage.store import Store

if TYPE_CHECKING:
    from segue.library.advice import Advice
    from segue.library.stats import Figures
    from segue.live.stations import LiveStations
    from segue.radio.model import Location, Model
    from segue.radio.personal.listener import Listener


class Asking(Store):
    @cached_property
    def stations(self) -> "LiveStations":
        from segue.live.stations import LiveStations

        return LiveStations(self, confine=self.audio.confine)

    @cached_property
    def audio(self) -> Audio:
        return Audio(self)

    def predictor(self, name: str = DEFAULT_MODEL, listener: str | None = None) -> Predictor:
        if name == DEFAULT_MODEL:
            from segue.library.first_run import compile_ahead, is_first_run

            if is_first_run() and not self.view(listener).is_empty:
                compile_ahead()
        return super().predictor(name, listener)

    def model(self, name: str = DEFAULT_MODEL, listener: str | None = None) -> "Model":
        """Fitted first if it is missing or stale; see `predictor`."""
        from segue.radio.model import Model

        return Model(self.predictor(name, listener))

    def fit(self, name: str = DEFAULT_MODEL, **settings: Any) -> "Model":
        from segue.radio.model import Model

        self.models.forget_private()  # One of them may be the damaged one.
        return Model(self.models.fit(name, self.view, settings))

    def refit(self, name: str = DEFAULT_MODEL) -> "Model":
        """Fit it again, with the settings that it last had. This also repairs a damaged one."""
        return self.fit(name, **self.models.settings(name))

    def stats(self, plot: "Location | None" = None) -> "Figures":
        """Figures of the corpus and its graphs. `plot` is a folder for pictures of the graphs."""
        from segue.library.stats import library_figures

        return library_figures(self, None if plot is None else Path(plot))

    def advice(self, listener: str | None = None) -> "Advice":
        """How much is known of the owned music, and the step that would help most. It fits nothing.

        Playlists that are private to the `listener` count too.
        """
        from segue.library.advice import advise

        return advise(self, self.view(listener))

    def find(self, name: str, model: str = DEFAULT_MODEL, listener: str | None = None) -> str:
        """The id of the track with this name, id or former id."""
        catalog = self._model_or_listener(model, listener).catalog
        return str(catalog.tracks["track_id"][find_track(catalog, self.resolve([name])[0])])

    def browse(self, listener: str) -> Browser:
        """Search, tracks by id, and saving a playlist."""
        return Browser(listener, self.stations.profiles, self.audio, self.saved)

    def similar(
        self,
        name: str,
        layer: str | None = None,
        n: int = 20,
        *,
        model: str = DEFAULT_MODEL,
        listener: str | None = None,
    ) -> pl.DataFrame:
        """What follows a track, or the value of any attribute, less the `listener`'s bans.

        Without a `layer`, the name decides among track, artist and genre.
        """
        from segue.radio.model import Model
        from segue.radio.similar import following, layer_of

        check_count("n", n)
        over = self._model_or_listener(model, listener)
        catalog, banned = over.catalog, None if isinstance(over, Model) else over.bans.mask
        layer = layer_of(catalog, name) if layer is None else layer.lower()
        if layer == "track":
            code = find_track(catalog, self.resolve([name])[0])
        else:
            code = find_value(catalog, layer, name)
        return following(over.predictor, layer, code, n, None if banned is None else ~banned)

    def listener(self, name: str, model: str = DEFAULT_MODEL) -> "Listener":
        """Their taste over a model. To store what they do, use `listeners` or `stations`."""
        return self.stations.profiles.listener(name, model)

    def profile(self, listener: str, n: int = 20) -> dict[str, pl.DataFrame]:
        """Their `top_artists`, what has `faded`, each model's `outcomes`, and their `bans`."""
        history = self.stations.profiles.history(listener)
        return {
            "top_artists": history.top_artists(n),
            "faded": history.faded_artists(n),
            "outcomes": history.outcomes,
            "bans": self.bans.of(listener),
        }

    def timeline(self, listener: str, periods: int = 12, n: int = 8) -> pl.DataFrame:
        """The weights of the artists that have mattered most, at evenly spaced dates."""
        return self.stations.profiles.history(listener).over_time(periods, n)

    def _model_or_listener(self, model: str, listener: str | None) -> "Model | Listener":
        return self.model(model) if listener is None else self.listener(listener, model)

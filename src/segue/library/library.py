"""`segue.Library`: every operation on a library, once, for all interfaces to call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from segue.catalog.matching import find_track, find_value
from segue.core import progress
from segue.core.errors import InputError
from segue.formats.options import ReadOptions
from segue.library.audio import Audio
from segue.library.browsing import Browser
from segue.library.playlist_files import kept_to_files, located, note_output, say_if_pathless
from segue.models.registry import DEFAULT_MODEL
from segue.radio.model import Location, Model, TrackIds
from segue.radio.personal.outcomes import outcomes
from segue.radio.personal.profile import History
from segue.radio.plan import Plan, check_count
from segue.radio.playlist import MOST_TRACKS, make_playlist
from segue.radio.similar import following, layer_of
from segue.radio.steering import as_names
from segue.storage.listeners.store import INVITED as INVITED
from segue.storage.listeners.store import OWNER as OWNER
from segue.storage.store import Store

if TYPE_CHECKING:
    from segue.connectors.schedule import Chore
    from segue.connectors.syncs import Syncs
    from segue.importing.assembly import Assembly
    from segue.importing.summary import ImportSummary
    from segue.library.advice import Advice
    from segue.library.import_list import Imported
    from segue.library.instant_mixes import InstantMixes
    from segue.library.mixes import Mixes
    from segue.library.stats import Figures
    from segue.library.subsonic_listeners import SubsonicListeners
    from segue.live.player.players import Players
    from segue.live.stations import LiveStations
    from segue.radio.personal.listener import Listener
    from segue.radio.station import Station
    from segue.schedules.schedules import Moment, Schedules
    from segue.storage.removal import Removed

_STEERS = ("start", "near", "artists", "genre", "allow", "after", "guests")


class Library(Store):
    """Safe to share among threads. Each call sees what any process has written by then.

    Its parts load on first use, so that a short command pays only for what it needs.
    """

    @cached_property
    def stations(self) -> "LiveStations":
        from segue.live.stations import LiveStations

        return LiveStations(self, confine=self.audio.confine)

    @cached_property
    def players(self) -> "Players":
        from segue.live.player.players import Players

        return Players(self, self.stations)

    @cached_property
    def syncs(self) -> "Syncs":
        from segue.connectors.syncs import Syncs

        return Syncs(self)

    @cached_property
    def instant_mixes(self) -> "InstantMixes":
        from segue.library.instant_mixes import InstantMixes

        return InstantMixes(self, self.stations)

    @property
    def _schedules(self) -> "Schedules":
        from segue.schedules.schedules import Schedules

        return Schedules(self, self.station)

    @cached_property
    def mixes(self) -> "Mixes":
        from segue.library.mixes import Mixes

        return Mixes(self)

    @cached_property
    def subsonic(self) -> "SubsonicListeners":
        from segue.library.subsonic_listeners import SubsonicListeners

        return SubsonicListeners(self, self.stations, self.instant_mixes)

    @cached_property
    def audio(self) -> Audio:
        return Audio(self)

    # Bringing music in

    def import_(
        self,
        paths: Location | Iterable[Location],
        listener: str | None = None,
        catalog: bool = False,
        *,
        related: bool = False,
        check: bool = True,
        **options: Any,
    ) -> "ImportSummary":
        """Add files, folders, archives and addresses. Histories go to the `listener`.

        With `related`, they are tables of `artist`, `related` and an optional `weight`.
        `options` are those of `segue.read`, and `curated`, the `Limits` that playlists must keep.
        A bad file does not stop the others; with `check`, it is an error if nothing is left.
        """
        from segue.library.imports import checked
        from segue.library.rescans import import_and_remember

        summary = import_and_remember(self, paths, listener, catalog, related=related, **options)
        return checked(summary) if check else summary

    @staticmethod
    def check_reading(**options: Any) -> None:
        """Refuse bad options of `import_` or `upload`, for a caller that does the work later."""
        ReadOptions.of(**options)

    def rescan(self, folder: str | None = None) -> "list[ImportSummary]":
        """Import what has changed in a music folder, or each, with the options that it last had."""
        from segue.library.rescans import rescan

        return rescan(self, folder)

    def chores(self) -> "list[Chore]":
        """What a server repeats on its schedule, in order."""
        return [
            lambda: [f"the scan of {f}" for summary in self.rescan() for f in summary.failures],
            lambda: [f"the sync of {r}: {r.trouble}" for r in self.syncs.run_all() if r.trouble],
        ]

    def upload(
        self,
        name: str,
        file: IO[bytes],
        listener: str,
        shared: bool = True,
        replace: bool = False,
        *,
        only: str | None = None,
        check: bool = True,
        **options: Any,
    ) -> "ImportSummary":
        """Import an open file, within limits. Unless it may be `shared`, only its history is taken.

        An earlier upload of the same name is kept, unless this one is to `replace` it. Of a zip,
        `only` one source may be taken.
        """
        from segue.library.imports import checked
        from segue.library.uploads import Upload, import_upload

        upload = Upload(name, listener, shared, replace, ReadOptions.of(**options), only)
        summary = import_upload(self, upload, file)
        return checked(summary) if check else summary

    def imports(self, listener: str) -> list["Imported"]:
        """Each folder, upload and sync, but for other listeners' histories."""
        from segue.library.import_list import list_imports

        return list_imports(self, listener)

    def undo_import(self, source: str, listener: str) -> "Removed":
        """Take out all that one of the `imports` gave."""
        from segue.library.import_list import undo_import

        return undo_import(self, source, listener)

    def import_demo(self) -> "ImportSummary":
        """Add the bundled, model-made playlists. `remove("demo")` takes them out."""
        from segue.library.demo import demo_reading

        return self.add([demo_reading()])

    def scrobble(self, listener: str, listens: Sequence[dict[str, Any]]) -> None:
        """Add listens in ListenBrainz's form to a history. One that is sent again counts once."""
        from segue.formats.read import read_document

        reading = read_document(listens, "scrobbles", "ListenBrainz listens")
        if reading.events.height:
            self.add([reading], listener)

    def unmatched_paths(self) -> pl.DataFrame:
        """Each `path` in a playlist for which there is no audio, with its names and `source`."""
        return self._assembly().unmatched()

    def copies(self) -> pl.DataFrame:
        """Each `copy` of a track that has several, with its `source`. The first one is played."""
        return self._assembly().copies()

    def _assembly(self) -> "Assembly":
        from segue.importing.assembly import Assembly
        from segue.importing.contents import Contents

        snapshot = self.snapshot()
        return Assembly(Contents.of(snapshot), snapshot)

    # Models

    def model(self, name: str = DEFAULT_MODEL, listener: str | None = None) -> Model:
        """Fitted first if it is missing or stale; see `predictor`."""
        return Model(self.predictor(name, listener))

    def fit(self, name: str = DEFAULT_MODEL, **settings: Any) -> Model:
        self.models.forget_private()  # One of them may be the damaged one.
        return Model(self.models.fit(name, self.view, settings))

    def refit(self, name: str = DEFAULT_MODEL) -> Model:
        """Fit it again, with the settings that it last had. This also repairs a damaged one."""
        return self.fit(name, **self.models.settings(name))

    def keep_up(self) -> None:
        """Take up what others have changed. While a server calls this, no pick waits for a fit."""
        self.audio.prepare()
        self.stations.models.refresh()
        self.database.checkpoint()

    def stats(self, plot: Location | None = None) -> "Figures":
        """Figures of the corpus and its graphs. `plot` is a folder for pictures of the graphs."""
        from segue.library.stats import library_figures

        return library_figures(self, None if plot is None else Path(plot))

    def advice(self, listener: str | None = None) -> "Advice":
        """How much is known of the owned music, and the step that would help most. It fits nothing.

        Playlists that are private to the `listener` count too.
        """
        from segue.library.advice import advise

        return advise(self, self.view(listener))

    # Making playlists

    def generate(
        self,
        n: int | None = None,
        start: TrackIds = None,
        seed: int | None = None,
        *,
        to: str | None = None,
        minutes: float | None = None,
        listener: str | None = None,
        playable: bool = False,
        **settings: Any,
    ) -> pl.DataFrame:
        """As `Model.generate`, by names or ids, and with a `listener`'s taste and bans.

        `playable` keeps to the tracks that a playlist file can point to, if the library has any.
        """
        plan = self.plan(listener, start=start, seed=seed, **settings)
        plan = kept_to_files(self.snapshot(), plan) if playable else plan
        to = to and self.find(to, plan.model, listener)
        return self.playlist(plan, n, minutes, to, listener)

    def radio(self, listener: str, n: int | None = None, **settings: Any) -> pl.DataFrame:
        """As `generate`, but refused while there is neither a taste nor a steering to follow."""
        steered = any(settings.get(name) for name in _STEERS)
        if not (
            steered or self.listener(listener, settings.get("model", DEFAULT_MODEL)).has_history
        ):
            heard = self.listeners.events(listener, 1).height
            lack = "likes no artist in the library" if heard else "has no history"
            raise InputError(
                f"{listener!r} {lack} yet; name a few with --artist, or import their history"
            )
        return self.generate(n, listener=listener, **settings)

    def wishlist(self, plan: Plan, n: int = 20, listener: str | None = None) -> pl.DataFrame:
        """What to buy next: the tracks not owned that would most often follow the plan's music.

        Its filters choose among them, and its taste or start among the owned music.
        """
        from segue.radio.wishlist import NO_ROTATION, wishlist

        check_count("n", n)
        owned = plan.changed(owned=True, allow=None, seed=plan.seed or 0, rules=NO_ROTATION)
        wanted = plan.changed(owned=False, favourites=False, unheard_days=None)
        return wishlist(self.station(owned, listener), self.station(wanted, listener), n)

    def write(
        self,
        rows: pl.DataFrame,
        path: Location,
        format: str | None = None,
        name: str | None = None,
        prefixes: Mapping[str, str] | None = None,
    ) -> None:
        """As `segue.write`. A playlist inside an imported music folder gets relative paths."""
        from segue.formats.write import FOR_PLAYERS, format_of, write

        snapshot = self.snapshot()
        rows = located(snapshot, rows)
        write(rows, Path(path), format, name, prefixes, snapshot.music_folders())
        if (format or format_of(Path(path))) in FOR_PLAYERS:
            say_if_pathless(snapshot, rows)
        note_output(self, rows)

    def render(
        self,
        rows: pl.DataFrame,
        format: str,
        name: str | None = None,
        prefixes: Mapping[str, str] | None = None,
    ) -> str:
        """The text that `write` would put in a file outside the music folders."""
        from segue.formats.write import render

        note_output(self, rows)
        return render(located(self.snapshot(), rows), format, name, prefixes)

    def plan(self, listener: str | None = None, **settings: Any) -> Plan:
        """As `Plan.of`, with the tracks of `start` and `near` given by name or by id.

        `after` may be the `Path` of a playlist file.
        """
        if isinstance(file := settings.get("after"), PathLike):
            from segue.library.continuing import tracks_in

            over = self._model_or_listener(settings.get("model", DEFAULT_MODEL), listener)
            settings["after"] = tracks_in(self.snapshot(), over.catalog, Path(file))
        plan = Plan.of(**settings)
        start, near = (
            [self.find(name, plan.model, listener) for name in names]
            for names in (plan.steering.start, plan.steering.near)
        )
        return plan.changed(start=start, near=near)

    def playlist(
        self,
        plan: Plan,
        n: int | None = None,
        minutes: float | None = None,
        to: str | None = None,
        listener: str | None = None,
        most: int = MOST_TRACKS,
    ) -> pl.DataFrame:
        """The playlist of a plan, of up to `most` tracks, which are named here by ids alone."""
        station = self.station(plan, listener)
        rows = make_playlist(station, n, minutes, to and self.resolve([to])[0], most)
        return located(self.snapshot(), rows)

    def station(self, plan: Plan, listener: str | None = None) -> "Station":
        """An endless station that is not kept. Those of `stations` are."""
        if listener is None:
            return self.model(plan.model).play(plan)
        return self.stations.audition(listener, plan)

    def schedule(
        self,
        station: Plan | Location,
        start: "Moment" = None,
        hours: float = 24,
        seed: int | None = None,
        *,
        listener: str | None = None,
        station_id: str | None = None,
        top_of_hour: bool = False,
        keep: bool = True,
        most: int = MOST_TRACKS,
        deliver: Callable[[pl.DataFrame], object] | None = None,
    ) -> pl.DataFrame:
        """A dated log from a plan or a station file: `time`, `reason` and all attributes.

        It goes on from what aired on, or was scheduled for, the `station_id`, which by default is
        the file's name. Unless `keep` is false, the next schedule goes on from this one.
        `deliver` gets the rows before they are kept; if it fails, they are not.
        """
        from segue.schedules.station_file import read_station, station_id_of

        if not isinstance(station, Plan):
            station_id = station_id or station_id_of(Path(station))
            station = self.plan(listener, **read_station(Path(station)))
        plan = station if seed is None else station.changed(seed=seed)
        return self._schedules.make(
            plan,
            start,
            hours,
            who=listener,
            station_id=station_id,
            top_of_hour=top_of_hour,
            keep=keep,
            most=most,
            deliver=deliver,
        )

    def airplay(
        self,
        station: Location,
        start: "Moment" = None,
        end: "Moment" = None,
        *,
        listener: str | None = None,
        by: Sequence[str] = (),
        scheduled: bool = False,
    ) -> dict[str, pl.DataFrame]:
        """The spins of a station, named by its id or its file.

        They are its `shares` against their targets, its `categories`, `artists` and `tracks`.
        """
        from segue.schedules.station_file import station_id_of

        path = Path(station)
        station_id = station_id_of(path) if path.suffix.lower() == ".toml" else str(station)
        catalog = self.catalog() if listener is None else self.browse(listener).catalog
        by = as_names(by)
        return self._schedules.report(catalog, listener, station_id, start, end, by, scheduled)

    def play_mpd(
        self,
        listener: str,
        ahead: int = 2,
        host: str | None = None,
        port: int | None = None,
        **settings: Any,
    ) -> None:
        """Sync with MPD, and keep its queue topped up until interrupted."""
        from segue.connectors.mpd.player import play

        Plan.of(**settings)  # A mistake in them should not wait for the sync.
        self.syncs.run("mpd", host=host, port=port)
        if self.listeners.ensure(listener):
            progress.note(f"Added the listener {listener}.")
        play(self, listener, self.plan(name="MPD", **settings), ahead)

    # Looking things up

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
        check_count("n", n)
        over = self._model_or_listener(model, listener)
        catalog, banned = over.catalog, None if isinstance(over, Model) else over.bans.mask
        layer = layer_of(catalog, name) if layer is None else layer.lower()
        if layer == "track":
            code = find_track(catalog, self.resolve([name])[0])
        else:
            code = find_value(catalog, layer, name)
        return following(over.predictor, layer, code, n, None if banned is None else ~banned)

    # Listeners

    def listener(self, name: str, model: str = DEFAULT_MODEL) -> "Listener":
        """Their taste over a model. To store what they do, use `listeners` or `stations`."""
        return self.stations.profiles.listener(name, model)

    def profile(self, listener: str, n: int = 20) -> dict[str, pl.DataFrame]:
        """Their `top_artists`, what has `faded`, each model's `outcomes`, and their `bans`."""
        events = self.listeners.recent(listener)
        history = History.from_events(self.catalog(), events)
        return {
            "top_artists": history.top_artists(n),
            "faded": history.faded_artists(n),
            "outcomes": outcomes(events),
            "bans": self.bans.of(listener),
        }

    def timeline(self, listener: str, periods: int = 12, n: int = 8) -> pl.DataFrame:
        """The weights of the artists that have mattered most, at evenly spaced dates."""
        history = History.from_events(self.catalog(), self.listeners.recent(listener))
        return history.over_time(periods, n)

    def _model_or_listener(self, model: str, listener: str | None) -> "Model | Listener":
        return self.model(model) if listener is None else self.listener(listener, model)

"""Making playlists, stations and schedules."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from segue.core.errors import InputError
from segue.library.operations.asking import Asking
from segue.library.playlist_files import kept_to_files, located, note_output, say_if_pathless
from segue.models.registry import DEFAULT_MODEL
from segue.radio.plan import MOST_TRACKS, Plan, check_count
from segue.radio.steering import as_names

if TYPE_CHECKING:
    from segue.radio.model import Location, TrackIds
    from segue.radio.station import Station
    from segue.schedules.schedules import Moment, Schedules

_STEERS = ("start", "near", "artists", "genre", "allow", "after", "guests")


class Making(Asking):
    def generate(
        self,
        n: int | None = None,
        start: "TrackIds" = None,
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
        path: "Location",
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
        from segue.radio.playlist import make_playlist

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
        station: "Plan | Location",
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
        station: "Location",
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

    @property
    def _schedules(self) -> "Schedules":
        from segue.schedules.schedules import Schedules

        return Schedules(self, self.station)

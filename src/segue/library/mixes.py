"""Mixes: named playlists that are made again and again, with different music each time."""

import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from segue.catalog.describing import Names
from segue.core.errors import InputError, NotFoundError, NotReadyError, SegueError
from segue.formats.write import format_of
from segue.library.destinations import SERVERS, destination_of, place_of
from segue.radio.model import Location
from segue.radio.plan import Plan
from segue.radio.playlist import USUAL_LENGTH, make_playlist
from segue.storage.mixes import USUAL_HOURS, Entry, Recipe, StoredMixes
from segue.storage.mixes import Mix as Mix

if TYPE_CHECKING:
    from segue.library.library import Library

PLACES = (*SERVERS, "player")
MOST_MIXES = 200
"""For each listener."""
MOST_TRACKS = 5_000
LONGEST_NAME = 100
EDITIONS_RESTED = 3
"""The tracks of so many editions are passed over while there is anything else to play."""
RETRY_SECONDS = 15 * 60


class Mixes:
    """A mix of no listener follows no taste and no bans."""

    def __init__(self, library: "Library") -> None:
        self._library, self._stored = library, StoredMixes(library.database)

    def add(
        self, name: str, listener: str | None = None, *, replace: bool = False, **how: Any
    ) -> Mix:
        """Make a mix and keep it. If it cannot be made or written, it is not kept.

        `how` has the keywords of `recipe`.
        """
        return self._add([Mix(_new_id(), listener, name, self.recipe(listener, **how))], replace)[0]

    def add_for_tastes(
        self, name: str, listener: str | None, *, replace: bool = False, **how: Any
    ) -> list[Mix]:
        """As `add`, for each of their tastes: "NAME 1", "NAME 2" and so on, and files likewise."""
        if listener is None:
            raise InputError("a mix for each taste needs a listener")
        recipe = self.recipe(listener, **how)
        if recipe.plan.taste is not None or recipe.plan.is_steered:
            raise InputError("a mix for each taste takes no taste, track or artist to start from")
        tastes = self._library.listener(listener, recipe.plan.model).tastes()["taste"]
        if tastes.is_empty():
            raise NotReadyError(f"{listener!r} has no tastes yet; import their history first")
        mixes = [Mix(_new_id(), listener, f"{name} {t}", _for_taste(recipe, t)) for t in tastes]
        return self._add(mixes, replace)

    def recipe(
        self,
        listener: str | None,
        *,
        n: int | None = None,
        minutes: float | None = None,
        to: str | None = None,
        every: float = USUAL_HOURS,
        on: str | None = None,
        file: Location | None = None,
        prefixes: Mapping[str, str] | None = None,
        own_account: bool = False,
        **settings: Any,
    ) -> Recipe:
        """`settings` are those of `Library.generate`, and `every` is in hours.

        It goes to a `file`, or `on` "subsonic", "mpd" or "player"; by default the first of these
        that there is. With `own_account`, only the listener's own Subsonic login will do.
        """
        if listener is not None:
            self._library.listeners.require(listener)
        plan = self._library.plan(listener, **settings)
        to = to and self._library.find(to, plan.model, listener)
        recipe = Recipe(plan, "file", n, minutes, to, every, settings.get("owned") is not False)
        if file is not None:
            if on is not None:
                raise InputError(f"a mix goes to a file or to {on}, not to both")
            format_of(path := Path(file).expanduser().absolute())
            return replace(recipe, file=str(path), prefixes=dict(prefixes or {}))
        if prefixes:
            raise InputError("a prefix changes the paths in a file, and this mix has no file")
        places = self.places(listener, own_account)
        if (on := on or next(iter(places))) not in PLACES:
            raise InputError(f"a mix cannot go to {on!r}; choose from {', '.join(PLACES)}")
        if on not in places:
            whose = f" --listener {listener}" if listener and on == "subsonic" else ""
            raise NotReadyError(f"run `segue sync {on}{whose}` first, so that it has a login")
        return replace(recipe, on=on, account=places[on])

    def places(self, listener: str | None, own_account: bool = False) -> dict[str, str | None]:
        """Where their mixes can go, best first, each with the listener whose sync leads there."""
        synced = {(sync.service, sync.listener) for sync in self._library.syncs.remembered()}
        places: dict[str, str | None] = {}
        for service in SERVERS:
            shared = [] if own_account and service == "subsonic" else [None]
            if accounts := [who for who in (listener, *shared) if (service, who) in synced]:
                places[service] = accounts[0]
        return places | {"player": None}

    def of(self, listener: str | None) -> list[Mix]:
        return self._stored.of(listener)

    def find(self, names: Iterable[str] = (), listener: str | None = None) -> list[Mix]:
        """Those with these names, or all. Without a `listener`, anyone's."""
        if listener is not None:
            self._library.listeners.require(listener)
        mixes = self._stored.everyones() if listener is None else self.of(listener)
        names = [names] if isinstance(names, str) else list(names)
        if unknown := set(names) - {mix.name for mix in mixes}:
            raise NotFoundError(f"there is no mix named {min(unknown)!r}; see `segue mix list`")
        return [mix for mix in mixes if mix.name in names or not names]

    def named(self, name: str, listener: str | None = None) -> Mix:
        """As `find`, for just one. Of several, the name alone means the mix of no listener."""
        first, *others = self.find([name], listener)
        if others and first.listener is not None:
            raise InputError(f"several listeners have a mix named {name!r}; say whose")
        return first

    def with_id(self, mix_id: str, listeners: Iterable[str | None]) -> Mix:
        """Only if it belongs to one of these."""
        mix = self._stored.with_id(mix_id)
        if mix is None or mix.listener not in listeners:
            raise NotFoundError(f"there is no mix {mix_id!r}")
        return mix

    def table(self, listener: str | None = None) -> pl.DataFrame:
        """Each mix, where it goes, its number of `tracks`, and any `trouble` that it last had."""
        texts = dict.fromkeys(("name", "listener", "where"), pl.String)
        schema = texts | {"tracks": pl.Int64, "hours": pl.Float64, "refreshed": pl.Int64}
        rows = list(map(_row, self.find(listener=listener)))
        table = pl.DataFrame(rows, schema | {"trouble": pl.String}, orient="row")
        return table.with_columns(pl.from_epoch("refreshed").dt.replace_time_zone("UTC"))

    def refresh(self, names: Iterable[str] = (), listener: str | None = None) -> list[Mix]:
        """Renew what `find` finds. One that fails has `trouble`, and stops no other."""
        return [self._attempt(mix) for mix in self.find(names, listener)]

    def refresh_due(self) -> list[Mix]:
        """Renew those whose time has come."""
        renewed = []
        for mix in self._stored.due(time.time()):
            # Put off first, so that no kind of failure has it tried again at once.
            self._stored.update(_put_off(mix))
            renewed.append(self._attempt(mix))
        return renewed

    def renew(self, mix: Mix) -> Mix:
        """If it fails, the mix stays as it was, and is soon tried again."""
        try:
            mix = self._next_edition(mix)
        except SegueError as error:
            self._stored.update(_failed(mix, error))
            raise
        self._stored.update(mix)
        return mix

    def remove(self, mix: Mix, delete: bool = False) -> None:
        """Stop renewing it. Its file or playlist stays, unless that is to be `delete`d."""
        if delete:
            destination_of(self._library, mix).delete()
        self._stored.remove(mix)

    def _add(self, mixes: list[Mix], replacing: bool) -> list[Mix]:
        kept = self._stored.everyones()
        for mix in mixes:
            _check(mix, kept, replacing)
        added = []
        for mix in mixes:
            added.append(self._next_edition(mix))
            self._stored.add(added[-1])
        return added

    def _attempt(self, mix: Mix) -> Mix:
        try:
            return self.renew(mix)
        except SegueError as error:
            return _failed(mix, error)

    def _next_edition(self, mix: Mix) -> Mix:
        library, recipe = self._library, mix.recipe
        destination = destination_of(library, mix)
        station = destination.station(self._plan(mix))
        station.replay([], earlier=[(id, mix.refreshed) for id in library.resolve(mix.recent)])
        n = USUAL_LENGTH if recipe.n is None and recipe.minutes is None else recipe.n
        # A short list of favourites makes a short mix, and not one that goes round twice.
        playable = station.playable()
        choice = len(station.catalog) if playable is None else int(playable.sum())
        if isinstance(n, int) and 0 < choice < n <= MOST_TRACKS:
            n = choice
        to = recipe.to and library.resolve([recipe.to])[0]
        rows = make_playlist(station, n, recipe.minutes, to, MOST_TRACKS)
        destination.write(rows)
        now, ids = time.time(), rows["track_id"].to_list()
        return replace(
            mix,
            edition=mix.edition + 1,
            picks=[Entry(Names(*map(r.get, Names._fields)), r["reason"]) for r in rows.to_dicts()],
            recent=[*mix.recent, *ids][-EDITIONS_RESTED * len(ids) :],
            refreshed=now,
            due=now + recipe.every * 3600,
            trouble=None,
        )

    def _plan(self, mix: Mix) -> Plan:
        plan = mix.recipe.plan
        if plan.seed is not None:
            plan = plan.changed(seed=plan.seed + mix.edition)
        # Tastes merge as a history grows. Until this one is back, the mix follows them all.
        if mix.edition and mix.listener and plan.taste:
            tastes = self._library.listener(mix.listener, plan.model).tastes()
            plan = plan if plan.taste <= tastes.height else plan.changed(taste=None)
        steering, resolve = plan.steering, self._library.resolve
        return plan.changed(start=resolve(steering.start), near=resolve(steering.near))


def _new_id() -> str:
    return secrets.token_hex(8)


def _row(mix: Mix) -> tuple[object, ...]:
    recipe, refreshed = mix.recipe, int(mix.refreshed)
    where = recipe.file or recipe.on
    return mix.name, mix.listener, where, len(mix.picks), recipe.every, refreshed, mix.trouble


def _for_taste(recipe: Recipe, taste: int) -> Recipe:
    recipe = replace(recipe, plan=recipe.plan.changed(taste=taste))
    if recipe.file is None:
        return recipe
    path = Path(recipe.file)
    return replace(recipe, file=str(path.with_stem(f"{path.stem} {taste}")))


def _put_off(mix: Mix) -> Mix:
    return replace(mix, due=time.time() + min(RETRY_SECONDS, mix.recipe.every * 3600))


def _failed(mix: Mix, error: SegueError) -> Mix:
    return replace(_put_off(mix), trouble=str(error))


def _check(mix: Mix, kept: list[Mix], replacing: bool) -> None:
    name = mix.name
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise InputError(
            f"a mix's name needs 1 to {LONGEST_NAME} printable characters, "
            "with no space at either end"
        )
    others = [other for other in kept if (other.listener, other.name) != (mix.listener, name)]
    if len(others) < len(kept) and not replacing:
        raise NotReadyError(f"there is already a mix named {name!r}; remove it, or replace it")
    if place_of(mix) in map(place_of, others):
        place = mix.recipe.file or f"the playlist {name!r} on {mix.recipe.on}"
        raise NotReadyError(f"another mix goes to {place} already")
    if sum(other.listener == mix.listener for other in others) >= MOST_MIXES:
        raise NotReadyError(f"a listener may keep {MOST_MIXES} mixes; remove one")

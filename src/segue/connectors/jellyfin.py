"""`segue sync jellyfin`: its tracks and their ids, which its instant-mix plugin asks by."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from segue.connectors import collection
from segue.connectors.changes import has_changed
from segue.connectors.run import Run
from segue.core.errors import InputError
from segue.core.http import Client, Json, RefusedError
from segue.formats import entries
from segue.formats.parsing import tags
from segue.formats.parsing.fields import blank, cases, first, number

PAGE = 1_000
TICKS_A_SECOND = 10_000_000

_AUDIO: Json = {"includeItemTypes": "Audio", "recursive": True, "enableImages": False}
_SINCE = "saved since"
_ITEM: entries.Fields = {
    "id": "Id",
    "artist": "Artists",
    "artists": "credits",
    "title": "Name",
    "album": "Album",
    "album_artist": "AlbumArtist",
    "genre": first("Genres", "genres"),
    "year": "ProductionYear",
    "duration": (number(pl.col("RunTimeTicks")) / TICKS_A_SECOND).round(1).cast(pl.String),
    "disc_number": "ParentIndexNumber",
    "track_number": "IndexNumber",
    "mbid": "ProviderIds.MusicBrainzRecording",
    "composer": "composers",
    "label": "labels",
    "compilation": tags.compilation(pl.col("AlbumArtist")),
    "media": tags.media_in(pl.col("Path")),
    "artist_id": "lead.Id",
    "lead": "lead.Name",
    "skip": cases((blank("Name"), entries.NO_TITLE)),
}


@dataclass(frozen=True)
class Settings:
    url: str = ""


def sync(run: Run, settings: Settings) -> None:
    if not settings.url:
        raise InputError("give the server's address with --url")
    if not (key := run.secret("API_KEY")):
        raise run.missing_secret("API_KEY")
    login = {"Authorization": f'MediaBrowser Token="{key}"'}
    with Client("Jellyfin", settings.url, secrets=(key,), headers=login) as server:
        folders = server.get("Library/MediaFolders")["Items"]
        # One of mixed content has no type.
        names = {f["Id"]: f["Name"] for f in folders if f.get("CollectionType") in ("music", None)}
        with has_changed(run, _mark(run, server, names)) as changed:
            if changed:
                _store(run, server, names)


def _mark(run: Run, server: Client, folders: dict[str, str]) -> object | None:
    """A track that is added or edited is saved anew, and one that is removed lowers the count."""
    try:
        since = run.state.get(_SINCE)
        if since is None or _count(server, minDateLastSaved=since):
            since = server.get("GetUtcTime")["RequestReceptionTime"]
            run.state.update({_SINCE: since})
        return server.address, folders, since, _count(server)
    except (RefusedError, KeyError):
        return None


def _count(server: Client, **query: str) -> int:
    found = server.get("Items", **_AUDIO, startIndex=0, limit=1, **query)
    return int(found["TotalRecordCount"])


def _store(run: Run, server: Client, folders: dict[str, str]) -> None:
    items = collection.read_pages(run, partial(_items, server), _ITEM)
    if libraries := _libraries(server, folders):
        library = pl.col("id").replace_strict(libraries, default=None)
        items = items.with_columns(library.alias(collection.LIBRARY))
    collection.store(run, items)
    artists = items.select("artist_id", "lead").drop_nulls()
    run.shared_state.update({collection.ARTISTS: dict(artists.rows())})


def _libraries(server: Client, folders: dict[str, str]) -> dict[str, str]:
    """The name of each track's library, by the track's id; nothing if there is but one."""
    libraries: dict[str, str] = {}
    for id, name in folders.items() if len(folders) > 1 else ():
        offset = 0
        while items := _page(server, offset, parentId=id):
            libraries |= {item["Id"]: name for item in items}
            offset += len(items)
    return libraries


def _page(server: Client, offset: int, **query: str) -> list[Json]:
    items: list[Json] = server.get(
        "Items",
        **_AUDIO,
        sortBy="DateCreated,SortName",
        enableTotalRecordCount=False,
        startIndex=offset,
        limit=PAGE,
        **query,
    )["Items"]
    return items


def _items(server: Client, offset: int) -> list[Json]:
    items = _page(server, offset, fields="Genres,Path,People,ProviderIds,Studios")
    for item in items:
        if len(item.get("Artists") or ()) > 1:
            item["credits"] = "; ".join(item["Artists"])
        item["lead"] = next(iter(item.get("ArtistItems") or ()), {})
        people = item.get("People") or ()
        item["composers"] = [one.get("Name") for one in people if one.get("Type") == "Composer"]
        for ours, theirs in (("genres", "GenreItems"), ("labels", "Studios")):
            item[ours] = [one.get("Name") for one in item.get(theirs) or ()]
    return items

"""From the files, folders, archives and addresses that a user names, to what each one holds."""

import hashlib
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeAlias, cast
from urllib.parse import unquote

from segue.core import progress
from segue.core.errors import InputError, SegueError
from segue.corpus.corpus import Corpus
from segue.formats.entries import Entries, Listed, tidy_together
from segue.formats.limits import TooManyRowsError, check_rows
from segue.formats.options import ReadOptions
from segue.formats.parsing.locations import AUDIO_SUFFIXES
from segue.formats.parsing.text import ForeignError, UnrecognisedError
from segue.formats.readers import cue, yes_com
from segue.formats.readers.audio_tags import read_music
from segue.formats.reading import OTHER_FILES, Failure, Reading, Skip
from segue.formats.sources import archives
from segue.formats.sources.archives import Allowance, File
from segue.formats.sources.folders import contents_of
from segue.formats.sources.recognise import read_entries
from segue.formats.strangers import KINDS_BY_SUFFIX, UnreadPlaylistError, kind_of

_ADDRESS = re.compile(r"(https?://)(?:[^/?#]*@)?([^?#]*)([^#]*)", re.IGNORECASE)
# In a folder or archive: files that must be readable, and files that may well be.
_MEANT = {".m3u", ".m3u8", ".pls", ".xspf", ".jspf", ".wpl", ".zpl", ".nml", ".parquet"}
_LIKELY = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".gz", ".zip", *_MEANT}
_LARGEST_UNLIKELY = 64 << 20
_YES_BYTES_A_PLAY = 4
_ROWS_IN_A_BATCH = 20_000


class Parsed(NamedTuple):
    source: str
    name: str
    """For a playlist that has none of its own."""
    entries: Entries
    named: bool
    """Whether the user named this very file."""


class DataSet(NamedTuple):
    source: str
    format: str
    corpus: Corpus


class _Waiting(NamedTuple):
    """A `Parsed` whose entries are tidied with those of the files around it."""

    source: str
    name: str
    listed: Listed
    named: bool


Found: TypeAlias = Parsed | DataSet | Reading | Failure
_Raw: TypeAlias = Found | _Waiting


class Finder:
    """Reads what one source holds. It counts the files in it that are no music."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        """Its limit on rows is what the source may still hold."""
        self._most_rows = options.row_limit
        self._others: dict[str, list[str]] = defaultdict(list)

    def find(self, source: str | os.PathLike[str]) -> Iterator[Found]:
        return _tidied(self._find(os.fspath(source)))

    def in_file(self, file: File) -> Iterator[Found]:
        return _tidied(self._in_file(file))

    def _find(self, source: str) -> Iterator[_Raw]:
        try:
            if _ADDRESS.match(source):
                from segue.core.http import download  # Slow to import, and seldom needed.

                data = download(source, archives.MAX_FILE_BYTES)
                name = unquote(shown(source).partition("#")[0].rstrip("/").rpartition("/")[2])
                yield from self._in_file(archives.in_memory(shown(source), name, data))
            else:
                yield from self._at(Path(shown(source)))
        except TooManyRowsError:
            yield _failure(shown(source), TooManyRowsError(self._most_rows))
        except (SegueError, OSError) as error:
            yield _failure(shown(source), error)

    def _in_file(self, file: File) -> Iterator[_Raw]:
        yield from self._unpack(file, Allowance(file.size), 0, named=True)
        yield from self._other_files(file.source)

    def _at(self, path: Path) -> Iterator[_Raw]:
        if path.is_dir():
            yield from self._in_folder(path)
        elif path.suffix.lower() in AUDIO_SUFFIXES:
            yield read_music(str(path), {str(path): path.stat()}, self.options)
        elif path.name in yes_com.playlist_files_among(_yes_files(path.parent)):
            yield _yes_set(str(path), _yes_files(path.parent), only=path.name)
        elif path.is_file():
            yield from self._in_file(_on_disk(path))
        else:  # A pipe can be read only once.
            with path.open("rb") as pipe:
                data = _to_end(pipe)
            yield from self._in_file(archives.in_memory(str(path), path.name, data))

    def _in_folder(self, folder: Path) -> Iterator[_Raw]:
        contents = contents_of(folder, self.options.changed_since)
        yield from contents.failures
        below = os.path.join(folder, "")  # noqa: PTH118
        known = self.options.known_files
        if contents.audio or any(path.startswith(below) for path in known):
            music = read_music(str(folder), contents.audio, self.options)
            # What lies in a folder that cannot be listed today is not gone.
            closed = tuple(failure.source for failure in contents.failures)
            music.unchanged += [
                p for p in known if p.startswith(closed) and p not in contents.audio
            ]
            yield music
        yield from (_yes_set(str(path), _yes_files(path)) for path in contents.yes_folders)
        if contents.slices:
            from segue.formats.readers import million_playlists

            corpus, irregular = million_playlists.read_slices(contents.slices)
            contents.files += irregular
            if corpus is not None:
                yield DataSet(str(folder / "mpd.slice.*.json"), million_playlists.FORMAT, corpus)
        with progress.task("Reading files", len(contents.files)) as advance:
            for path in contents.files:
                try:
                    file = _on_disk(path)
                    yield from self._unpack(file, Allowance(file.size), 0, named=False)
                except OSError as error:
                    yield _failure(str(path), error)
                advance(1)
        yield from self._other_files(str(folder))

    def _unpack(
        self, file: File, allowance: Allowance, depth: int, *, named: bool
    ) -> Iterator[_Raw]:
        suffix = os.path.splitext(file.name)[1].lower()  # noqa: PTH122
        unlikely = not named and suffix not in _LIKELY
        try:
            if unlikely and suffix in KINDS_BY_SUFFIX:
                raise ForeignError(KINDS_BY_SUFFIX[suffix])
            if unlikely and file.size > _LARGEST_UNLIKELY:
                raise UnrecognisedError
            with file.open() as stream:
                magic = stream.read(4)
                stream.seek(0)
                is_zip, is_gzip = magic in (b"PK\3\4", b"PK\5\6"), magic[:2] == b"\x1f\x8b"
                if (is_zip or is_gzip) and depth == archives.MAX_NESTING:
                    raise InputError(f"archives are nested more than {archives.MAX_NESTING} deep")
                if is_zip:
                    members = list(archives.members(file, stream, allowance))
                    yield from self._in_archive(members, allowance, depth + 1)
                elif is_gzip:
                    unpacked = archives.gunzip(file, stream, allowance)
                    yield from self._unpack(unpacked, allowance, depth + 1, named=named)
                else:
                    archives.check_size(file.size)
                    yield self._parsed(file, stream.read(), named)
        except TooManyRowsError:
            raise
        except (InputError, OSError) as error:
            if named or not _is_no_loss(error, suffix):
                yield _failure(file.source, error)
            else:
                self._others[kind_of(error)].append(file.name)

    def _parsed(self, file: File, data: bytes, named: bool) -> Parsed | _Waiting:
        stem, suffix = os.path.splitext(_storable(file.name))  # noqa: PTH122
        entries = read_entries(suffix.lower(), data, self.options)
        if isinstance(entries, Listed):
            self._count(len(entries.lines))
            return _Waiting(_storable(file.source), stem, entries, named)
        if entries.format == cue.ALBUM and not named:
            raise ForeignError("an album's CUE sheet")  # Its files tell its order.
        self._count(max(len(entries.rows), _members(entries)))
        return Parsed(_storable(file.source), stem, entries, named)

    def _in_archive(self, members: list[File], allowance: Allowance, depth: int) -> Iterator[_Raw]:
        folders: dict[str, dict[str, File]] = defaultdict(dict)
        for member in members:
            if member.name in yes_com.FILES:
                folders[member.source.rpartition("/")[0]][member.name] = member
        sets = {
            name: files for name, files in folders.items() if yes_com.playlist_files_among(files)
        }
        for name, files in sets.items():
            self._count(sum(file.size for file in files.values()) // _YES_BYTES_A_PLAY)
            yield _yes_set(_storable(name), files)
        for member in members:
            if member.name not in sets.get(member.source.rpartition("/")[0], ()):
                yield from self._unpack(member, allowance, depth, named=False)
            if allowance.bytes < 0 or allowance.members < 0:
                return

    def _count(self, rows: int) -> None:
        check_rows(rows, self.options)
        self.options = replace(self.options, most_rows=self.options.row_limit - rows)

    def _other_files(self, source: str) -> Iterator[Reading]:
        skipped = [
            Skip(f"{kind}, such as {names[0]!r}", rows=len(names))
            for kind, names in self._others.items()
        ]
        if skipped:
            yield Reading(f"{source}/*", OTHER_FILES, skipped=skipped)


def _tidied(found: Iterator[_Raw]) -> Iterator[Found]:
    for is_waiting, items in groupby(found, lambda item: isinstance(item, _Waiting)):
        if not is_waiting:
            yield from cast(Iterator[Found], items)
            continue
        while batch := _batch(cast(Iterator[_Waiting], items)):
            for item, entries in zip(batch, tidy_together([w.listed for w in batch]), strict=True):
                yield Parsed(item.source, item.name, entries, item.named)


def _batch(waiting: Iterator[_Waiting]) -> list[_Waiting]:
    batch, rows = [], 0
    for item in waiting:
        batch.append(item)
        rows += len(item.listed.lines)
        if rows >= _ROWS_IN_A_BATCH:
            break
    return batch


def _members(entries: Entries) -> int:
    return 0 if entries.members is None else len(entries.members)


def _is_no_loss(error: Exception, suffix: str) -> bool:
    """Whether a file that came with others, and cannot be read, was never meant to hold music."""
    if isinstance(error, UnreadPlaylistError):
        return False
    if suffix in _LIKELY:
        return isinstance(error, ForeignError) and suffix not in _MEANT
    return isinstance(error, UnrecognisedError) or suffix not in (".txt", ".log")


def _yes_files(folder: Path) -> dict[str, File]:
    return {name: _on_disk(folder / name) for name in yes_com.FILES if (folder / name).is_file()}


def _yes_set(source: str, files: dict[str, File], only: str | None = None) -> DataSet | Failure:
    try:
        corpus = yes_com.read_yes(files, [only] if only else yes_com.playlist_files_among(files))
    except (InputError, OSError) as error:
        return _failure(source, error)
    return DataSet(source, yes_com.FORMAT, corpus)


def _on_disk(path: Path) -> File:
    return File(str(path), path.name, path.stat().st_size, lambda: path.open("rb"))


def _to_end(pipe: io.BufferedReader) -> bytes:
    data = io.BytesIO()
    while chunk := pipe.read(1 << 22):
        data.write(chunk)
        archives.check_size(data.tell())
    return data.getvalue()


def _storable(name: str) -> str:
    """A file's name need not be valid text."""
    return name.encode(errors="backslashreplace").decode()


def _failure(source: str, error: Exception) -> Failure:
    message = getattr(error, "strerror", None) or str(error)
    return Failure(_storable(source), message, getattr(error, "question", None))


def shown(source: str | os.PathLike[str]) -> str:
    """An absolute path; or an address without its login, and with a digest for its query."""
    source = os.fspath(source)
    if not (address := _ADDRESS.match(source)):
        # Links are not resolved: playlists name their files by the paths that the user knows.
        return os.path.abspath(os.path.expanduser(source))  # noqa: PTH100, PTH111
    scheme, place, query = address.groups()
    digest = "#" + hashlib.sha256(os.fsencode(query)).hexdigest()[:8] if query else ""
    return scheme + place + digest

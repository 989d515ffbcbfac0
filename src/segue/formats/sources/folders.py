"""What a folder holds: music, data sets and other files."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from segue.formats.parsing.locations import AUDIO_SUFFIXES
from segue.formats.readers import yes_com
from segue.formats.reading import Failure

_SLICE = re.compile(r"mpd\.slice\..*\.json")


@dataclass
class Listing:
    audio: dict[str, os.stat_result] = field(default_factory=dict)
    yes_folders: list[Path] = field(default_factory=list)
    slices: list[Path] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def contents_of(root: Path, changed_since: float = 0) -> Listing:
    """Everything below `root` but hidden files, in order of name. Links are followed once.

    Of its other `files`, those that have not changed since the given time are left out.
    """
    contents = Listing()
    waiting, seen = [root], set()
    while waiting:
        folder = waiting.pop()
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as listing:
                entries = {e.name: e for e in listing if not e.name.startswith((".", "@eaDir"))}
        except OSError as error:
            contents.failures.append(Failure(str(folder), error.strerror or str(error)))
            continue
        if yes_com.playlist_files_among(entries):
            contents.yes_folders.append(folder)
            entries = {name: entry for name, entry in entries.items() if name not in yes_com.FILES}
        below: list[Path] = []
        for name in sorted(entries):
            try:
                _place(entries[name], contents, below, changed_since)
            except OSError as error:
                contents.failures.append(Failure(entries[name].path, error.strerror or str(error)))
        waiting += reversed(below)
    contents.slices.sort(key=lambda path: (len(path.name), path))
    return contents


def _place(entry: os.DirEntry[str], contents: Listing, folders: list[Path], since: float) -> None:
    if entry.is_dir():
        folders.append(Path(entry.path))
    elif not entry.is_file():
        return  # Opening a pipe or a device could wait for ever.
    elif "." + entry.name.rpartition(".")[2].lower() in AUDIO_SUFFIXES:
        contents.audio[entry.path] = entry.stat()
    elif _SLICE.fullmatch(entry.name):
        contents.slices.append(Path(entry.path))
    elif not since or _last_change(entry.stat()) > since:
        contents.files.append(Path(entry.path))


def _last_change(status: os.stat_result) -> float:
    """A file that is copied or moved in may keep its old time of modification."""
    return max(status.st_mtime, status.st_ctime)

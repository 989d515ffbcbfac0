"""Files inside gzip and zip files, within limits that a small hostile one would break."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import BinaryIO, NamedTuple

from segue.core.errors import InputError
from segue.formats.parsing.text import ForeignError

MAX_FILE_BYTES = 2 << 30
MAX_NESTING = 4
MAX_MEMBERS = 200_000
MAX_RATIO = 300
"""An archive may unpack to this many times its size, or to `FREE_BYTES` if that is more."""
FREE_BYTES = 128 << 20

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class File(NamedTuple):
    source: str
    """What identifies it: a path or address, then the names of any members."""
    name: str
    size: int
    open: Callable[[], BinaryIO]


class Allowance:
    """What one file may still unpack to, over all the archives inside it."""

    def __init__(self, packed: int) -> None:
        self.bytes = self._limit = max(FREE_BYTES, MAX_RATIO * packed)
        self.members = MAX_MEMBERS

    def spend(self, size: int, members: int = 0) -> None:
        self.bytes -= size
        self.members -= members
        if self.bytes < 0:
            raise InputError(
                f"it unpacks to over {self._limit >> 20:,} MiB, the limit for its size"
            )
        if self.members < 0:
            raise InputError(f"it holds over {MAX_MEMBERS:,} files, which is the limit")


def in_memory(source: str, name: str, data: bytes) -> File:
    return File(source, name, len(data), partial(io.BytesIO, data))


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"it is over {MAX_FILE_BYTES >> 30} GiB, the limit for one file; split it")


def gunzip(file: File, stream: BinaryIO, allowance: Allowance) -> File:
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=stream) as packed:
            while chunk := packed.read(1 << 22):
                allowance.spend(unpacked.write(chunk))
                check_size(unpacked.tell())
    except InputError:
        raise
    except _DAMAGE:
        raise InputError("the gzip file is damaged or cut short") from None
    return in_memory(file.source, file.name.removesuffix(".gz"), unpacked.getvalue())


def members(file: File, stream: BinaryIO, allowance: Allowance) -> Iterator[File]:
    """The files of a zip archive, by name. Nothing is written to disk."""
    try:
        archive = zipfile.ZipFile(stream)
    except _DAMAGE:
        raise InputError("the zip archive is damaged or cut short") from None
    found = {info.filename: info for info in archive.infolist() if not info.filename.endswith("/")}
    if "[Content_Types].xml" in found or "content.xml" in found:
        raise ForeignError("an office document; save the sheet as CSV")
    allowance.spend(sum(info.file_size for info in found.values()), len(found))
    for path, info in sorted(found.items()):
        name = PurePosixPath(path).name
        if not name.startswith(".") and not path.startswith("__MACOSX/"):
            yield File(
                f"{file.source}/{path}", name, info.file_size, partial(_unzip, archive, info)
            )


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> BinaryIO:
    check_size(info.file_size)
    if info.flag_bits & 1:
        raise InputError("it is encrypted; unpack the archive first")
    # The library stops at the stated size only for these two methods.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is packed by an unusual method; unpack the archive first")
    try:
        with archive.open(info) as member:
            return io.BytesIO(member.read(info.file_size + 1))
    except (*_DAMAGE, OverflowError):
        raise InputError("it is damaged inside the archive") from None

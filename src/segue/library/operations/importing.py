"""Bringing music in."""

from collections.abc import Iterable, Sequence
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from segue.formats.options import ReadOptions
from segue.storage.store import Store

if TYPE_CHECKING:
    from segue.importing.assembly import Assembly
    from segue.importing.summary import ImportSummary
    from segue.library.import_list import Imported
    from segue.radio.model import Location
    from segue.storage.removal import Removed


class Importing(Store):
    def import_(
        self,
        paths: "Location | Iterable[Location]",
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

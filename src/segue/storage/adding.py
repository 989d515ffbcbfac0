"""One import: from readings to the tables and events that the library should then hold."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from segue.catalog.tables import as_indices, column
from segue.core.wording import counted
from segue.corpus.curation import Limits, curate
from segue.formats.reading import MUSIC_FOLDER, OTHER_FILES, RELATED, Failure, Reading, Skip
from segue.importing.assembly import Assembly
from segue.importing.contents import Contents
from segue.importing.file_notes import merged_notes, rescan_notes, unmatched_notes
from segue.importing.related import with_related
from segue.importing.staging import Staging
from segue.importing.summary import ImportSummary, Taken
from segue.importing.tables import Tables
from segue.storage.excerpt import MOST_PLAYS, excerpt_of, is_worth_patching
from segue.storage.listeners.history_sources import HistorySources
from segue.storage.rescanning import compare, followed
from segue.storage.snapshot import Changes, Snapshot

_NO_LISTENER = "a history or favourites, which need --listener NAME"


class Import:
    """Reads everything first, which needs no lock."""

    def __init__(self, readings: Iterable[Reading | Failure], listener: str | None) -> None:
        self.summary = ImportSummary()
        self.may_rename = True
        """Whether the `changes` may take a name from a track."""
        self._listener = listener
        self._plays, self._lists_tracks = 0, False
        self._staging = Staging()
        self._histories: list[Reading] = []
        self._related: list[Reading] = []
        for reading in readings:
            if isinstance(reading, Failure):
                self.summary.failures.append(reading)
            else:
                self._take(reading, listener)

    def changes(self, before: Snapshot, curated: Limits | None) -> Changes:
        """What the library's tables need; nothing if only events were read."""
        self._unshare(before)
        if self._staging.sources.is_empty():
            return {}
        if curated is None and (patches := self._patches(before)) is not None:
            return patches
        contents, left = self._rescanned(old := Contents.of(before))
        contents, refused = self._staging.applied_to(contents)
        self.summary.failures += refused
        for failure in refused:
            del self.summary.taken[failure.source]
        if curated is not None:
            contents = self._curated(contents, curated)
        assembly = Assembly(contents, before, left)
        tables = assembly.tables()
        self._sum_up(before, assembly, tables, contents.imported["source"])
        # Patched tables that are written whole would pass for changed ones.
        return {} if before.patches and contents.equals(old) else {**tables}

    def related(self, before: Snapshot) -> dict[str, pl.DataFrame]:
        """The next table of related artists, if any were read."""
        return {"related": with_related(before["related"], self._related)} if self._related else {}

    @property
    def has_events(self) -> bool:
        return bool(self._histories)

    def record_events(self, histories: HistorySources, listener: str, snapshot: Snapshot) -> None:
        """Store the events that are new to the listener."""
        usable, new = histories.add(listener, self._histories, snapshot)
        for reading, named, added in zip(self._histories, usable, new, strict=True):
            self.summary.taken[reading.source].events += added
            left_out = {"no name": reading.events.height - named, "already recorded": named - added}
            self.summary.skipped += [
                (reading.source, Skip(reason, None, n)) for reason, n in left_out.items() if n
            ]

    def _patches(self, before: Snapshot) -> Changes | None:
        """None unless a few playlists come to a large library, and leave its others as they are."""
        sources = self._staging.sources
        if self._lists_tracks or self._plays > MOST_PLAYS or not is_worth_patching(before):
            return None
        if before["holdings"]["source"].is_in(sources.implode()).any():
            return None
        earlier = before.columns("imported", "source")["source"]
        added, _ = self._staging.applied_to(Contents.empty())
        gone = as_indices(earlier.is_in(sources.implode()).arg_true())
        if (excerpt := excerpt_of(before, gone, added)) is None:
            return None
        contents, refused = self._staging.applied_to(Contents.of(excerpt))
        assembly = Assembly(contents, excerpt)
        tables = assembly.tables()
        if refused or (changes := excerpt.changes(tables)) is None:
            return None
        self._sum_up(excerpt, assembly, tables, earlier)
        self.may_rename = not _has_names(tables["tracks"], excerpt["tracks"])
        return changes

    def _sum_up(
        self, before: Tables, assembly: Assembly, tables: Tables, playlist_sources: pl.Series
    ) -> None:
        ours = self._ours()
        self.summary.skipped += self._staging.nameless
        plays = pl.col("entries").list.len().sum()
        counts = tables["imported"].filter(ours).group_by("source").agg(pl.len(), plays)
        for source, playlists, total in counts.iter_rows():
            self.summary.taken[source].playlists = playlists
            self.summary.taken[source].plays = total
        known = before["tracks"]["track_id"]
        renamed = tables["aliases"].filter(pl.col("alias").is_in(known.implode()))["track_id"]
        new = ~assembly.tracks["track_id"].is_in(pl.concat([known, renamed]).implode())
        self.summary.new_tracks = int(new.sum())

        # A scan may change what any playlist's paths match.
        unmatched = assembly.unmatched().filter(ours | bool(self._staging.folders))
        self.summary.notes += [
            *merged_notes(assembly.copies(), tables["holdings"].filter(ours)),
            *unmatched_notes(unmatched, has_audio=not tables["audio"].is_empty()),
        ]
        if gone := self._vanished(playlist_sources):
            self.summary.notes.append(
                f"{counted(len(gone), 'file')} imported earlier, such as {gone[0]}, cannot be "
                "found; `segue playlists remove PATH` takes out what one gave"
            )
        if self._listener and self.summary.playlists:
            self.summary.notes.append(
                "Playlists are shared by all listeners, unless their source marks them private."
            )

    def _take(self, reading: Reading, listener: str | None) -> None:
        summary, source = self.summary, reading.source
        shared = reading.plays.height or reading.tracks.height or reading.unchanged
        if reading.events.height and listener is None:
            if not shared:
                summary.failures.append(Failure(source, f"it is {_NO_LISTENER}"))
                return
            summary.skipped.append((source, Skip(_NO_LISTENER, None, reading.events.height)))
        elif reading.events.height:
            self._histories.append(replace(reading, plays=pl.DataFrame(), tracks=pl.DataFrame()))
        summary.skipped += [(source, skip) for skip in reading.skipped]
        summary.notes += [f"{source}: {note}" for note in reading.notes]
        if reading.format == OTHER_FILES:
            return
        taken = summary.taken.setdefault(source, Taken(source, reading.format))
        if reading.format == RELATED:
            taken.pairs = reading.related.height
            self._related.append(reading)
        elif shared or not reading.events.width:
            taken.tracks = reading.tracks.height + len(reading.unchanged)
            self._plays += reading.plays.height
            self._lists_tracks |= bool(taken.tracks) or reading.format == MUSIC_FOLDER
            self._staging.add(reading)

    def _unshare(self, before: Snapshot) -> None:
        """What is now one listener's history may have been imported earlier as playlists."""
        for reading in self._histories:
            if (
                reading.source not in self._staging
                and reading.source in before["sources"]["source"]
            ):
                self._staging.add(Reading(reading.source, reading.format))
                self.summary.notes.append(
                    f"{reading.source}: it is now {self._listener}'s own, and is no longer shared"
                )

    def _rescanned(self, contents: Contents) -> tuple[Contents, pl.DataFrame | None]:
        """The contents without the audio files that have left, and those files."""
        if not (folders := self._staging.folders):
            return contents, None
        left, away = compare(contents, self._staging.files(contents), folders)
        self._staging.keep(away["file"])
        self.summary.notes += rescan_notes(left, away)
        held = contents.holdings.join(left, on="file", how="anti", maintain_order="left")
        # A playlist file that came along has just been read under its new path.
        moved = followed(left, contents.imported["source"].unique())
        moved = moved.filter(pl.col("moved_to").is_in(self._staging.sources.implode()))
        return replace(contents, holdings=held).without(moved["source"]), left

    def _accepted(self) -> set[str]:
        return {source for source in self.summary.taken if source in self._staging}

    def _ours(self) -> pl.Expr:
        return pl.col("source").is_in(pl.Series(list(self._accepted()), dtype=pl.String).implode())

    def _vanished(self, sources: pl.Series) -> list[str]:
        """Playlist files that are gone from the folders of those just read."""
        folders = {Path(source).parent for source in self._accepted()}
        earlier = sources.rle().struct.field("value")
        paths = (Path(source) for source in earlier if source not in self._staging)
        beside = (path for path in paths if path.is_absolute() and path.parent in folders)
        return [str(path) for path in beside if not path.exists() and path.parent.is_dir()]

    def _curated(self, contents: Contents, limits: Limits) -> Contents:
        # Judged over the whole catalog, which may know lengths and albums that a playlist lacks.
        judged = contents.imported.select(self._ours()).to_series().to_numpy()
        verdict = curate(Assembly(contents).corpus.select(np.flatnonzero(judged)), limits)
        kept = ~judged
        kept[judged] = verdict.kept
        self.summary.rejected = verdict.rejected
        self.summary.notes.append(
            f"The curation filter kept {verdict.kept.sum():,} of "
            f"{counted(len(verdict.kept), 'playlist')}."
        )
        return replace(contents, imported=contents.imported.filter(kept)).settled()


def _has_names(tracks: pl.DataFrame, earlier: pl.DataFrame) -> bool:
    """Whether each of the earlier tracks is among these, under the same names."""
    names = ("track_id", "artist", "title", "album")
    now, was = (rows.select(column(rows, name) for name in names) for rows in (tracks, earlier))
    return was.join(now, on=names, how="anti", nulls_equal=True).is_empty()

"""What an import says about audio files: those that merged, left or were not found."""

from collections.abc import Sequence

import polars as pl

from segue.core.wording import counted

_NAMED = 5


def merged_notes(copies: pl.DataFrame, holdings: pl.DataFrame) -> list[str]:
    """Why the `holdings` that were imported gave fewer tracks."""
    ours = pl.col("source").is_in(holdings["source"].unique().implode())
    groups = (
        copies.filter(ours.any().over("track_id"))
        .group_by("track_id", maintain_order=True)
        .agg("copy", repeats=ours.sum() - 1)
    )
    if groups.is_empty():
        return []
    noun = "file" if holdings["file"].null_count() == 0 else "row"
    if repeats := int(groups["repeats"].sum()):
        why = (
            f"{counted(holdings.height, noun)} gave {counted(holdings.height - repeats, 'track')}, "
            "as copies of one recording are merged"
        )
    else:
        why = f"Merged {counted(groups.height, noun)} with copies that the library had"
    examples = [" = ".join(group[:2]) for group in groups["copy"].head(_NAMED)]
    return _listed(f"{why}; `segue files copies` lists them all", examples, groups.height)


def unmatched_notes(unmatched: pl.DataFrame, has_audio: bool) -> list[str]:
    """Until there is music, only the paths that have no title are a loss."""
    if not has_audio:
        unmatched = unmatched.filter(pl.col("title").is_null())
    paths = unmatched["path"].unique(maintain_order=True)
    if paths.is_empty():
        return []
    advice = "" if has_audio else "import the music folder to give them names; "
    heading = (
        f"{counted(len(paths), 'path')} matched no audio file; "
        f"{advice}`segue files unmatched` lists them all"
    )
    return _listed(heading, paths.head(_NAMED).to_list(), len(paths))


def rescan_notes(left: pl.DataFrame, away: pl.DataFrame) -> list[str]:
    moved, deleted = left.drop_nulls("moved_to"), left.filter(pl.col("moved_to").is_null())["file"]
    notes = []
    if moved.height:
        file, moved_to = moved.select("file", "moved_to").row(0)
        notes.append(
            f"Followed {counted(moved.height, 'moved file')}, such as {file} to {moved_to}"
        )
    if len(deleted):
        heading = f"{counted(len(deleted), 'file')} could not be found, and left the library"
        notes += _listed(heading, deleted.head(_NAMED).to_list(), len(deleted))
    folders = away.group_by("folder", maintain_order=True).len()
    return notes + [
        f"{folder} is empty or missing, as if it were not mounted, so its {count:,} files stay; "
        "if they are gone for good, `segue playlists remove PATH` takes them out"
        for folder, count in folders.iter_rows()
    ]


def _listed(heading: str, examples: Sequence[str], total: int) -> list[str]:
    more = [f"and {total - len(examples):,} more"] if total > len(examples) else []
    return [f"{heading}:", *(f"  {line}" for line in [*examples, *more])]

"""Files in, readings out."""

from pathlib import Path
import polars as pl
from segue.corpus.corpus import Corpus
from segue.formats.yes import is_yes_folder, read_yes


def read_corpus(sources, **options) -> Corpus:
    path = Path(sources[0] if isinstance(sources, list | tuple) else sources)
    if path.is_dir() and is_yes_folder(path):
        reading = read_yes(path)
        return Corpus.from_frame(reading.plays, reading.tracks)
    frame = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path, infer_schema=False)
    frame = frame.rename({"dj": "curator"}, strict=False)
    casts = {"position": pl.Int64, "duration": pl.Float64}
    frame = frame.cast({k: v for k, v in casts.items() if k in frame}, strict=False)
    if frame.schema.get("date") == pl.String:
        frame = frame.with_columns(pl.col("date").str.to_date("%Y-%m-%d", strict=False))
    return Corpus.from_frame(frame.drop_nulls("title") if "track_id" not in frame else frame)

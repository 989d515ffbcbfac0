"""A copy of a library, whole or not at all."""

from pathlib import Path
from tempfile import TemporaryDirectory

from segue.core.errors import InputError, StorageError
from segue.storage.database import Database
from segue.storage.models import Models
from segue.storage.snapshot import Snapshot


def back_up(database: Database, snapshot: Snapshot, models: Models, folder: Path) -> None:
    """Call it while no import can run. Of the models, only their settings are kept."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is in use; a backup needs a new or empty folder")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(".draft", ".", folder) as name:
            draft = Path(name)
            corpus = draft / snapshot.folder.name
            corpus.mkdir()
            for table, file in snapshot.files.items():
                snapshot.copy_file(table, corpus / file)
            snapshot.check()
            models.copy_settings(draft / models.folder.name)
            database.copy_to(draft / database.path.name)
            # The database goes last, as it is what makes the folder a library.
            for path in sorted(draft.iterdir(), key=Path.is_file):
                path.rename(folder / path.name)
    except OSError as error:
        raise StorageError(f"cannot write a backup to {folder}: {error.strerror}") from error

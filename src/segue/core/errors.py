"""Every error that Segue raises on purpose. Each message is one line that names the cause."""


class SegueError(Exception):
    """The root of Segue's errors."""


class InputError(SegueError, ValueError):
    """A file, frame or setting that cannot be used as given."""


class NotFoundError(InputError, LookupError):
    """A track, artist, listener or other named thing that does not exist."""


class NotReadyError(InputError):
    """The request is sound, but cannot be met in the library's present state."""


class StorageError(SegueError):
    """Stored data that is damaged, is from a newer Segue, or could not be written."""


class ServiceError(SegueError):
    """An outside service failed or refused."""


class MissingExtraError(SegueError):
    """A feature needs an optional dependency that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f'{feature} needs the "{extra}" extra: pip install ".[{extra}]"')


def exit_status(error: Exception) -> int:
    """2 for bad input or damaged data, and 1 for any other failure."""
    return 2 if isinstance(error, InputError | StorageError) else 1

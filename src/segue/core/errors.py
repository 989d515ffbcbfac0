"""Every error that Segue raises on purpose. Each message is one line that names the cause."""

from typing import NamedTuple


class Choice(NamedTuple):
    label: str
    value: str | dict[str, str]


class Question(NamedTuple):
    """What a file leaves open, for any interface to ask. It names no command-line option."""

    text: str
    option: str
    """The option of reading that takes the answer, such as "encoding"."""
    choices: tuple[Choice, ...] = ()
    """Empty where any value may do, as for a time zone."""


class SegueError(Exception):
    """The root of Segue's errors."""


class InputError(SegueError, ValueError):
    """A file, frame or setting that cannot be used as given."""

    def __init__(self, *message: object, question: Question | None = None) -> None:
        super().__init__(*message)
        self.question = question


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

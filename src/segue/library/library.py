"""The front door."""

from segue.storage.store import Store


class Library(Store):
    pass

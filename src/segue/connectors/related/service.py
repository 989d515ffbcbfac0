"""What `sync related` needs of a service."""

from typing import Protocol

import polars as pl

from segue.connectors.related.answers import Neighbours


class Service(Protocol):
    """Artists are rows of `owned_artists`."""

    asked: str
    """Changes with whatever could change its answers."""

    def askable(self, artists: pl.DataFrame) -> pl.DataFrame:
        """Those that it can be asked about. Nothing is sent."""

    def notice(self, artists: int) -> str:
        """What asking about so many will send, and where."""

    def identify(self, keys: list[str]) -> dict[str, str]:
        """The service's id for each of a few artists that it knows."""

    def neighbours(self, id: str) -> Neighbours: ...

"""Related artists from ListenBrainz Labs, which works them out from listening and needs no key."""

from math import ceil
from statistics import mode

import polars as pl

from segue.connectors.related.answers import Neighbours
from segue.core.http import Client, Json, RefusedError
from segue.core.wording import counted

ADDRESS = "https://labs.api.listenbrainz.org"
ALGORITHM = (
    "session_based_days_7500_session_300_contribution_5_threshold_10_limit_100_filter_True_skip_30"
)
CONTACT = "a self-hosted music library"
PER_SECOND = 2.5
"""ListenBrainz allows 30 calls in 10 seconds."""
TITLES = 5
"""For each artist. A name alone cannot be looked up, and would not tell namesakes apart."""
_REMARK = r"\s+(?:[(\[]|[-–—]\s).*"


class Labs(Client):
    def __init__(self, address: str, algorithm: str, contact: str, owned: pl.DataFrame) -> None:
        super().__init__("ListenBrainz", address, per_second=PER_SECOND, contact=contact)
        self._algorithm, self._recordings = algorithm, _recordings(owned)
        self.asked = f"{self.address} {algorithm}"

    def check(self, document: Json) -> None:
        if error := document.get("error"):
            raise RefusedError(str(error), None)

    def askable(self, artists: pl.DataFrame) -> pl.DataFrame:
        return artists.filter(pl.col("key").is_in(list(self._recordings)))

    def notice(self, artists: int) -> str:
        return (
            f"This sends the names of {counted(artists, 'artist')} that you own, with up to "
            f"{TITLES} track titles each, to ListenBrainz at {self.address}. It takes about "
            f"{counted(ceil(artists / PER_SECOND / 60), 'minute')}."
        )

    def identify(self, keys: list[str]) -> dict[str, str]:
        asked = [(key, recording) for key in keys for recording in self._recordings[key]]
        whose = dict(enumerate(key for key, _ in asked))
        votes: dict[str, list[str]] = {}
        for match in self.look_up("acr-lookup/json", [recording for _, recording in asked]):
            if credited := match.get("artist_mbids"):
                votes.setdefault(whose[match["index"]], []).append(credited[0])
        return {key: mode(ids) for key, ids in votes.items()}

    def neighbours(self, id: str) -> Neighbours:
        # With several artists in a call, it gives a neighbour that they share to only one.
        seed = {"artist_mbids": [id], "algorithm": self._algorithm}
        found = self.look_up("similar-artists/json", [seed])
        named = [(a["name"], a.get("score")) for a in found if a.get("name")]
        return [(str(n), s) for n, s in named if isinstance(s, int | float) and s > 0]


def _recordings(owned: pl.DataFrame) -> dict[str, list[Json]]:
    """By artist, those likeliest to match exactly: with no guest, and no remark in the title."""
    return dict(
        owned.drop_nulls(["key", "artist", "title"])
        .sort(pl.col("artist") != pl.col("lead"), pl.col("title").str.contains(_REMARK), "track_id")
        .select(
            "key",
            recording=pl.struct(
                artist_credit_name=pl.col("artist").str.replace(r"^(.+), ([Tt]he)$", "$2 $1"),
                recording_name=pl.col("title").str.replace(_REMARK, ""),
            ),
        )
        .group_by("key")
        .agg(pl.col("recording").unique(maintain_order=True).head(TITLES))
        .rows()
    )

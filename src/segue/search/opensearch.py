"""The playlist index on an OpenSearch server, through calls that Elasticsearch shares.

An index is named after a hash of its playlists. So it can never be out of step with the model
that asks it, and libraries and processes can share a server without agreeing on anything.
"""

import hashlib
import re
import threading
from collections.abc import Iterator
from typing import Any

import httpx
import numpy as np
import polars as pl

from segue.core import progress
from segue.core.arrays import Array, Floats, Indices, Offsets
from segue.core.errors import InputError, ServiceError
from segue.search.index import RETRIEVED, heaviest

PREFIX = "segue-playlists-v1-"
KEPT_INDEXES = 8
PLAYS_PER_REQUEST = 500_000
TIMEOUT = httpx.Timeout(120, connect=5)

IDF = "double idf = 1.0 + Math.log(field.docCount / (term.docFreq + 1.0));"
DEFINITION = {
    "settings": {
        # Frequencies are counted per shard.
        "number_of_shards": 1,
        "auto_expand_replicas": "0-1",
        "similarity": {
            "tfidf": {
                "type": "scripted",
                "weight_script": {"source": f"{IDF} return query.boost * idf * idf;"},
                "script": {"source": "return weight * Math.sqrt(doc.freq);"},
            }
        },
    },
    "mappings": {
        "properties": {
            "artists": {
                "type": "text",
                "analyzer": "whitespace",
                "similarity": "tfidf",
                "index_options": "freqs",
            },
            # 1 / sqrt(length). Lucene's own record of a length over 40 is rounded down.
            "norm": {"type": "double", "index": False},
            "number": {"type": "integer", "index": False},
        }
    },
}


class OpenSearchIndex:
    """Answers as a `PlaylistIndex` of the same playlists does. Uploads them when first asked."""

    def __init__(self, address: str, offsets: Offsets, values: Indices) -> None:
        self._client = _client_for(address)
        self._offsets, self._values = offsets, values
        digest = hashlib.sha256(offsets.data)
        digest.update(values.data)
        self.name = PREFIX + digest.hexdigest()[:24]
        self._upload_lock = threading.Lock()
        self._uploaded = False

    def best(self, values: Array, weights: Array, n: int = RETRIEVED) -> tuple[Indices, Floats]:
        values, weights = heaviest(values, weights)
        hits = self._search(_query(values, weights, n)) if len(values) else []
        scores, playlists = np.array([hit["sort"] for hit in hits], np.float64).reshape(-1, 2).T
        if ((playlists < 0) | (playlists >= len(self._offsets) - 1)).any():
            raise ServiceError(f"the search index {self.name} holds foreign playlists; delete it")
        return playlists.astype(np.int32), scores

    def _search(self, query: dict[str, Any]) -> list[Any]:
        path = f"{self.name}/_search?filter_path=hits.hits.sort&allow_partial_search_results=false"
        reply = (
            self._call("POST", path, "index_not_found_exception", json=query)
            if self._uploaded
            else None
        )
        if reply is None:
            self._upload()
            reply = self._call("POST", path, json=query)
        return list(reply.get("hits", {}).get("hits", []))

    def _upload(self) -> None:
        """Safe to repeat and to race: a playlist that is there already is left as it is."""
        with self._upload_lock:
            self._call("PUT", self.name, "resource_already_exists_exception", json=DEFINITION)
            self._call("GET", f"_cluster/health/{self.name}?wait_for_active_shards=1")
            if not self._is_whole():
                with progress.task("Indexing playlists", len(self._offsets) - 1) as advance:
                    for count, lines in self._batches():
                        headers = {"Content-Type": "application/x-ndjson"}
                        path = f"{self.name}/_bulk?filter_path=errors"
                        self._call("POST", path, content=lines, headers=headers)
                        advance(count)
                self._call("POST", f"{self.name}/_refresh")
                if not self._is_whole():
                    raise ServiceError("the search server did not store every playlist")
                self._drop_oldest_indexes()
            self._uploaded = True

    def _is_whole(self) -> bool:
        return bool(self._call("GET", f"{self.name}/_count").get("count") == len(self._offsets) - 1)

    def _batches(self) -> Iterator[tuple[int, str]]:
        first, total = 0, len(self._offsets) - 1
        while first < total:
            end = np.searchsorted(self._offsets, self._offsets[first] + PLAYS_PER_REQUEST)
            last = min(int(end), total)
            yield last - first, _bulk_lines(first, self._offsets[first : last + 1], self._values)
            first = last

    def _drop_oldest_indexes(self) -> None:
        """Each refit leaves one behind. A process that still wants one uploads it again."""
        indexes = self._call("GET", f"{PREFIX}*/_settings/index.creation_date")
        created = {
            name: int(index["settings"]["index"]["creation_date"])
            for name, index in indexes.items()
            if re.fullmatch(f"{PREFIX}[0-9a-f]{{24}}", name) and name != self.name
        }
        for name in sorted(created, key=created.__getitem__, reverse=True)[KEPT_INDEXES - 1 :]:
            self._call("DELETE", name, "index_not_found_exception")

    def _call(self, method: str, path: str, expected_error: str = "", **request: Any) -> Any:
        """The reply's JSON object, or None for the error that the caller expects."""
        server = f"the search server at {self._client.base_url.netloc.decode()}"
        try:
            response = self._client.request(method, path, **request)
        except httpx.HTTPError as error:
            raise ServiceError(f"cannot reach {server}: {error}") from error
        try:
            reply = dict(response.json())
        except (ValueError, TypeError):
            raise ServiceError(f"{server} sent no JSON (HTTP {response.status_code})") from None
        if response.is_success:
            return reply
        cause = reply.get("error")
        kind = cause.get("type") if isinstance(cause, dict) else None
        if kind == expected_error:
            return None
        raise ServiceError(f"{server} refused: {kind or 'error'} (HTTP {response.status_code})")


def _client_for(address: str) -> httpx.Client:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("SEGUE_SEARCH_URL must be an http or https address")
    # The login is kept out of the address, which httpx logs.
    login = (url.username, url.password) if url.userinfo else None
    return httpx.Client(base_url=url.copy_with(userinfo=b""), auth=login, timeout=TIMEOUT)


def _query(values: Indices, weights: Floats, n: int) -> dict[str, Any]:
    terms = [
        {"term": {"artists": {"value": str(value), "boost": weight}}}
        for value, weight in zip(values.tolist(), weights.tolist(), strict=True)
    ]
    matching = {"query": {"bool": {"should": terms}}, "field_value_factor": {"field": "norm"}}
    return {
        "query": {"function_score": matching},
        "sort": ["_score", "number"],
        "size": n,
        "track_total_hits": False,
        "stored_fields": "_none_",
    }


def _bulk_lines(first: int, offsets: Offsets, values: Indices) -> str:
    numbers = np.arange(first, first + len(offsets) - 1)
    plays = pl.DataFrame(
        {"number": np.repeat(numbers, np.diff(offsets)), "value": values[offsets[0] : offsets[-1]]}
    )
    bags = (
        plays.filter(pl.col("value") >= 0)
        .group_by("number")
        .agg(artists=pl.col("value").cast(pl.String).str.join(" "), norm=pl.len() ** -0.5)
    )
    # An empty playlist gets a term that no query has, so that it counts towards idf.
    documents = (
        pl.DataFrame({"number": numbers})
        .join(bags, "number", "left")
        .with_columns(pl.col("artists").fill_null("none"), pl.col("norm").fill_null(0))
    )
    action = pl.struct(create=pl.struct(_id=pl.col("number").cast(pl.String))).struct.json_encode()
    lines = pl.concat_str(action, pl.struct(pl.all()).struct.json_encode(), separator="\n")
    return str(documents.select(lines.str.join("\n")).item()) + "\n"

"""The playlist index on an OpenSearch server, through calls that Elasticsearch shares.

An index is named after a hash of its playlists. So it can never be out of step with the model
that asks it, and libraries and processes can share a server without agreeing on anything.
"""

import base64
import hashlib
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from segue.core import progress
from segue.core.arrays import Array, Floats, Indices, Offsets
from segue.core.errors import InputError, ServiceError
from segue.core.http import Client, Json, parse_address
from segue.search.index import RETRIEVED, heaviest

PREFIX = "segue-playlists-v1-"
KEPT_INDEXES = 8
PLAYS_PER_REQUEST = 500_000
UPLOAD_SECONDS = 120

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
        self._server = _Server(address)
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

    def _search(self, query: Json) -> list[Any]:
        options = {"filter_path": "hits.hits.sort", "allow_partial_search_results": False}
        search = partial(self._server.request, "POST", f"{self.name}/_search", options, json=query)
        if not self._uploaded:
            self._upload()
        try:
            reply = search()
        except _NoIndexError:
            self._upload()
            reply = search()
        return list(reply.get("hits", {}).get("hits", []))

    def _upload(self) -> None:
        """Safe to repeat and to race: a playlist that is there already is left as it is."""
        send = partial(self._server.request, "POST", timeout=UPLOAD_SECONDS)
        with self._upload_lock:
            with suppress(_IndexExistsError):
                self._server.request("PUT", self.name, json=DEFINITION, timeout=UPLOAD_SECONDS)
            self._server.get(f"_cluster/health/{self.name}", wait_for_active_shards=1)
            if not self._is_whole():
                with progress.task("Indexing playlists", len(self._offsets) - 1) as advance:
                    for count, lines in self._batches():
                        headers = {"Content-Type": "application/x-ndjson"}
                        path, options = f"{self.name}/_bulk", {"filter_path": "errors"}
                        send(path, options, content=lines, headers=headers)
                        advance(count)
                send(f"{self.name}/_refresh")
                if not self._is_whole():
                    raise ServiceError("the search server did not store every playlist")
                self._drop_oldest_indexes()
            self._uploaded = True

    def _is_whole(self) -> bool:
        return bool(self._server.get(f"{self.name}/_count").get("count") == len(self._offsets) - 1)

    def _batches(self) -> Iterator[tuple[int, str]]:
        first, total = 0, len(self._offsets) - 1
        while first < total:
            end = np.searchsorted(self._offsets, self._offsets[first] + PLAYS_PER_REQUEST)
            last = min(int(end), total)
            yield last - first, _bulk_lines(first, self._offsets[first : last + 1], self._values)
            first = last

    def _drop_oldest_indexes(self) -> None:
        """Each refit leaves one behind. A process that still wants one uploads it again."""
        indexes = self._server.get(f"{PREFIX}*/_settings/index.creation_date")
        created = {
            name: int(index["settings"]["index"]["creation_date"])
            for name, index in indexes.items()
            if re.fullmatch(f"{PREFIX}[0-9a-f]{{24}}", name) and name != self.name
        }
        for name in sorted(created, key=created.__getitem__, reverse=True)[KEPT_INDEXES - 1 :]:
            with suppress(_NoIndexError):
                self._server.request("DELETE", name)


class _NoIndexError(ServiceError):
    pass


class _IndexExistsError(ServiceError):
    pass


class _Server(Client):
    def __init__(self, address: str) -> None:
        try:
            url = parse_address(address)
        except InputError as error:
            raise InputError(f"SEGUE_SEARCH_URL: {error}") from None
        login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}"} if url.userinfo else {}
        super().__init__("the search server", address, secrets=(url.password,), headers=headers)

    def check(self, document: Json) -> None:
        if isinstance(cause := document.get("error"), dict):
            kind = str(cause.get("type"))
            error = {
                "index_not_found_exception": _NoIndexError,
                "resource_already_exists_exception": _IndexExistsError,
            }.get(kind, ServiceError)
            raise error(f"it refused: {kind}")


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

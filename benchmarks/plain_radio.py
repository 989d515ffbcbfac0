"""The post's last three steps with dictionaries and bisection, as one would first write them."""

import heapq
import math
import random
from bisect import bisect
from collections import Counter, defaultdict
from itertools import accumulate, pairwise

from segue.corpus.corpus import Corpus


class PlainRadio:
    """Its inverted index is built beforehand, as Segue's is. It keeps no rotation rule."""

    def __init__(self, corpus: Corpus) -> None:
        self.artist_of = corpus.catalog.attribute("artist").codes.tolist()
        self.playlists = [corpus.playlist(number).tolist() for number in range(len(corpus))]
        self.postings: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for number, tracks in enumerate(self.playlists):
            for artist, count in Counter(self.artist_of[track] for track in tracks).items():
                self.postings[artist].append((number, math.sqrt(count / len(tracks))))

    def retrieve(self, profile: dict[int, float]) -> list[int]:
        scores: dict[int, float] = defaultdict(float)
        for artist in heapq.nlargest(1024, profile, key=profile.__getitem__):
            postings = self.postings[artist]
            boost = profile[artist] * (1 + math.log(len(self.playlists) / (len(postings) + 1))) ** 2
            for number, impact in postings:
                scores[number] += boost * impact
        return heapq.nlargest(200, scores, key=scores.__getitem__)

    def play(self, profile: dict[int, float], n: int, seed: int) -> list[int]:
        starts, transitions, emissions = Counter(), defaultdict(Counter), defaultdict(Counter)
        for number in self.retrieve(profile):
            tracks = self.playlists[number]
            artists = [self.artist_of[track] for track in tracks]
            starts.update(artists)
            for artist, track in zip(artists, tracks, strict=True):
                emissions[artist][track] += 1
            for artist, following in pairwise(artists):
                transitions[artist][following] += 1
        rng, tables = random.Random(seed), {}

        def draw(counts: Counter[int]) -> int:
            if id(counts) not in tables:
                tables[id(counts)] = list(counts), list(accumulate(counts.values()))
            values, totals = tables[id(counts)]
            return values[bisect(totals, rng.random() * totals[-1])]

        played, artist = [], -1
        for _ in range(n):
            artist = draw(transitions.get(artist, starts))
            played.append(draw(emissions[artist]))
        return played

"""The network of the rival `gru`, and its training. Only this module imports PyTorch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from segue.core import progress
from segue.core.arrays import Arrays, Indices, Weights
from segue.corpus.corpus import Corpus
from segue.corpus.splits import deal

HELD_OUT = 0.05
LARGEST_BATCH = 4096
FEWEST_STEPS = 32
"""In an epoch. A small corpus gets smaller batches, or it would stop before it had learned."""
PADDING = -1
EVERY = slice(None)
CHECKED_PLAYS = 20_000
"""Of the held-out playlists, after each epoch."""


class Network(nn.Module):  # type: ignore[misc]
    """A track's vector is its own plus its artist's, and serves for both input and output."""

    def __init__(self, artists: Indices, settings: Mapping[str, Any]) -> None:
        super().__init__()
        width = settings["width"]
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.artist_of = torch.tensor(artists, dtype=torch.long, device=self.device)
        self.tracks = nn.Parameter(0.02 * torch.randn(len(artists), width))
        self.artists = nn.Parameter(0.02 * torch.randn(int(artists.max()) + 1, width))
        self.bias = nn.Parameter(torch.zeros(len(artists)))
        self.entry = nn.Sequential(nn.LayerNorm(width), nn.Dropout(settings["dropout"]))
        self.gru = nn.GRU(width, width, batch_first=True)
        self.exit = nn.Sequential(nn.LayerNorm(width), nn.Dropout(settings["dropout"]))
        self.to(self.device)

    def forward(
        self, sequences: torch.Tensor, wanted: torch.Tensor, tracks: torch.Tensor | slice = EVERY
    ) -> torch.Tensor:
        """The logits of `tracks`, after each of the `wanted` places of padded `sequences`."""
        states, _ = self.gru(self.entry(self._vectors(sequences)))
        return nn.functional.linear(
            self.exit(states[wanted]), self._vectors(tracks), self.bias[tracks]
        )

    def predict(self, pieces: Sequence[Indices]) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits at every play but the first of each piece, and the tracks that came."""
        sequences, wanted, came = self._questions(pieces)
        return self(sequences, wanted), came

    def predict_among(
        self, pieces: Sequence[Indices], shares: torch.Tensor, negatives: int
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """As `predict`, among the tracks that came and some that are drawn by their `shares`."""
        sequences, wanted, came = self._questions(pieces)
        drawn = torch.multinomial(shares, negatives, replacement=True)
        tracks, places = torch.cat([came, drawn]).unique(return_inverse=True)
        # A track that is seldom among them stands for many that are not.
        presence = -torch.expm1(-len(places) * shares[tracks])
        return self(sequences, wanted, tracks).sub_(presence.log()), places[: len(came)]

    def chances(self, histories: Sequence[Indices]) -> Weights:
        """A row for each history. An empty one gets the tracks' biases alone."""
        with torch.no_grad():
            logits = self.bias.repeat(len(histories), 1)
            lengths = torch.tensor([len(history) for history in histories], device=self.device)
            if longest := int(lengths.max()):
                last = torch.arange(longest, device=self.device) == lengths[:, None] - 1
                logits[lengths > 0] = self(self._padded(histories), last)
            chances: Weights = logits.softmax(1).cpu().numpy()
        return chances

    def arrays(self) -> Arrays:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def restored(self, arrays: Arrays) -> Self:
        self.load_state_dict({name: torch.tensor(arrays[name]) for name in self.state_dict()})
        self.eval()
        return self

    def _vectors(self, tracks: torch.Tensor | slice) -> torch.Tensor:
        return self.tracks[tracks] + self.artists[self.artist_of[tracks]]

    def _questions(self, pieces: Sequence[Indices]) -> tuple[torch.Tensor, ...]:
        padded = self._padded(pieces)
        wanted = padded[:, 1:] != PADDING
        return padded[:, :-1], wanted, padded[:, 1:][wanted]

    def _padded(self, sequences: Sequence[Indices]) -> torch.Tensor:
        rows = [torch.tensor(sequence, dtype=torch.long) for sequence in sequences]
        return pad_sequence(rows, batch_first=True, padding_value=PADDING).to(self.device)


def train(corpus: Corpus, artists: Indices, settings: Mapping[str, Any]) -> Arrays:
    """AdamW, at a rate that falls to 0. Returns the weights of the best epoch on held-out plays."""
    seed, window = settings["seed"], settings["window"]
    usable = np.flatnonzero(np.diff(corpus.offsets) > 1)
    taught, held_out = (_pieces(corpus, part, window) for part in deal(usable, HELD_OUT, seed))
    size = min(LARGEST_BATCH, len(corpus.plays) // FEWEST_STEPS)
    rng = np.random.default_rng(seed)
    held_out = next(_batches([held_out[i] for i in rng.permutation(len(held_out))], CHECKED_PLAYS))
    with torch.random.fork_rng(), progress.task("Training gru", settings["epochs"]) as advance:
        torch.manual_seed(seed)
        network = Network(artists, settings)
        # It starts from popularity, which a small corpus has too few steps to teach it.
        plays = np.bincount(np.concatenate(taught), minlength=len(artists)) + 0.5
        network.bias.data.copy_(torch.tensor(np.log(plays)))
        predict: Callable[[Sequence[Indices]], tuple[torch.Tensor, torch.Tensor]] = network.predict
        if settings["negatives"]:
            shares = torch.tensor(plays / plays.sum(), dtype=torch.float, device=network.device)
            predict = partial(network.predict_among, shares=shares, negatives=settings["negatives"])
        optimiser = torch.optim.AdamW(
            network.parameters(), lr=settings["rate"], weight_decay=settings["decay"], fused=True
        )
        best, best_epoch, arrays = -np.inf, 0, network.arrays()
        for epoch in range(settings["epochs"]):
            network.train()
            batches = list(_batches([taught[i] for i in rng.permutation(len(taught))], size))
            for step, batch in enumerate(batches):
                done = (epoch + step / len(batches)) / settings["epochs"]
                optimiser.param_groups[0]["lr"] = settings["rate"] * (1 - done)
                optimiser.zero_grad()
                nn.functional.cross_entropy(*predict(batch)).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimiser.step()
            advance(1)
            if (quality := _reciprocal_ranks(network, held_out)) > best:
                best, best_epoch, arrays = quality, epoch, network.arrays()
            elif epoch - best_epoch >= settings["patience"]:
                break
    return arrays


def _pieces(corpus: Corpus, playlists: Indices, window: int) -> list[Indices]:
    """The playlists, cut so that each play but the first is a target once."""
    return [
        tracks[first : first + window + 1]
        for tracks in map(corpus.playlist, playlists)
        for first in range(0, len(tracks) - 1, window)
    ]


def _batches(pieces: list[Indices], size: int) -> Iterator[list[Indices]]:
    """Runs of pieces with about `size` plays."""
    numbers = np.cumsum([len(piece) for piece in pieces]) // max(size, 1)
    for batch in np.split(np.arange(len(pieces)), np.flatnonzero(np.diff(numbers)) + 1):
        yield [pieces[i] for i in batch]


def _reciprocal_ranks(network: Network, pieces: list[Indices]) -> float:
    network.eval()
    total = 0.0
    with torch.no_grad():
        for batch in _batches(pieces, LARGEST_BATCH):
            logits, targets = network.predict(batch)
            ranks = (~(logits < logits.gather(1, targets[:, None]))).sum(1)
            total += float((1 / ranks).sum())
    return total

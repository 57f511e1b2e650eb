"""Rodrigues, Markou and Pereira (2019): a dense or an LSTM network over daily lags, fused with the events' words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from torch import Tensor, nn

from letout.core.records import Event
from letout.core.series import DAY
from letout.features.known import Known
from letout.nlp.cleaning import telling_sentences
from letout.research.covariates import weather_the_day_before
from letout.research.published.daily_lags import LAGS, DailyLagModel
from letout.research.splits import Split

WORDS, VOCABULARY, WORD_SIZE, FILTERS = 180, 2000, 50, 30
EPOCHS, PATIENCE, BATCH = 300, 40, 64
WEIGHT_DECAY = 0.02
LATE_HOURS = (20, 21)
WEATHER = ["precipitation_mm", "snow_depth_cm"]


class TextBranch(nn.Module):
    """Three 1-D convolutions over word embeddings, then attention over positions, steered by the series."""

    def __init__(self, embeddings: Tensor, state_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(embeddings, freeze=False, padding_idx=0)
        stages = ((WORD_SIZE, 50, 3), (50, FILTERS, 3), (FILTERS, FILTERS, 5))
        self.convolutions = nn.Sequential(
            *(
                nn.Sequential(
                    nn.Conv1d(given, made, width, padding="same"), nn.ReLU(), nn.MaxPool1d(width), nn.Dropout(0.5)
                )
                for given, made, width in stages
            )
        )
        self.query = nn.Linear(state_size, FILTERS)

    def forward(self, words: Tensor, state: Tensor) -> Tensor:
        summary, worded = state.new_zeros(len(words), FILTERS), words.any(dim=1)
        if worded.any():
            phrases = self.convolutions(self.embedding(words[worded]).transpose(1, 2))
            attention = torch.einsum("bf,bfp->bp", self.query(state[worded]), phrases).tanh().softmax(dim=1)
            summary[worded] = torch.einsum("bp,bfp->bf", attention, phrases)
        return summary


class Fusion(nn.Module):
    def __init__(self, recurrent: bool, extras: int, embeddings: Tensor) -> None:
        super().__init__()
        self.lstm = nn.LSTM(2, 20, batch_first=True) if recurrent else None
        hidden = nn.Sequential(
            nn.Linear(2 * LAGS + extras, 200), nn.Tanh(), nn.Dropout(0.5), nn.Linear(200, 50), nn.Tanh()
        )
        self.dense = nn.Linear(LAGS + extras, 30) if recurrent else hidden
        # Without this, weight decay fades the state, and the network falls short of a shift in level.
        self.normalise = nn.BatchNorm1d(20 if recurrent else 50, affine=False)
        self.text = TextBranch(embeddings, 50)
        self.output = nn.Sequential(nn.Dropout(0 if recurrent else 0.25), nn.Linear(50 + FILTERS, 1))

    def forward(self, series: Tensor, extras: Tensor, words: Tensor) -> Tensor:
        if self.lstm is None:
            state = self.normalise(self.dense(torch.cat([series.flatten(1), extras], dim=1)))
        else:
            flags = torch.cat([series[:, :, 1], extras], dim=1)
            state = torch.cat([self.normalise(self.lstm(series)[0][:, -1]), self.dense(flags)], dim=1)
        return self.output(torch.cat([state, self.text(words, state)], dim=1))[:, 0]


class DenseNetwork(DailyLagModel):
    """`embed` gives the words their first vectors. The epoch with the least validation error is kept."""

    recurrent = False

    def __init__(self, split: Split, embed: Callable[[Sequence[str]], np.ndarray], seed: int = 0) -> None:
        super().__init__(split)
        self._embed, self._seed = embed, seed

    def train(self, known: Known, lags: np.ndarray, targets: pd.Series, training: np.ndarray) -> None:
        torch.manual_seed(self._seed)
        days, events = targets.index[training], _events_by_day(known)
        frequent = Counter(word for day in days for word in dict.fromkeys(_words(events[day]))).most_common(VOCABULARY)
        self._vocabulary = {word: row for row, (word, seen) in enumerate(frequent, 1) if seen > 1}
        weather = weather_the_day_before(known, days)[WEATHER]
        self._usual_weather, self._weather_spread = weather.mean(), weather.std().where(weather.std() > 0)

        inputs = self._inputs(known, lags, targets.index)
        wanted = torch.tensor(targets.to_numpy(), dtype=torch.float32)
        network = Fusion(self.recurrent, inputs[1].shape[1], self._first_embeddings())
        weights = [p for name, p in network.named_parameters() if "embedding" not in name]
        groups = [{"params": weights, "weight_decay": WEIGHT_DECAY}, {"params": network.text.embedding.parameters()}]
        optimiser = torch.optim.Adam(groups)

        def loss(rows: Tensor) -> Tensor:
            return nn.functional.mse_loss(network(*(part[rows] for part in inputs)), wanted[rows])

        learning, checking = (torch.tensor(np.flatnonzero(rows)) for rows in (training, ~training))
        self._least, self._epoch = np.inf, 0
        for epoch in range(EPOCHS):
            network.train()
            for rows in learning[torch.randperm(len(learning))].tensor_split(ceil(len(learning) / BATCH)):
                optimiser.zero_grad()
                loss(rows).backward()
                optimiser.step()
            network.eval()
            with torch.no_grad():
                error = float(loss(checking))
            if error < self._least:
                self._least, self._epoch, self._network = error, epoch, deepcopy(network)
            elif epoch - self._epoch >= PATIENCE:
                break

    def departure(self, known: Known, lags: np.ndarray, days: pd.DatetimeIndex) -> np.ndarray:
        with torch.no_grad():
            return np.asarray(self._network(*self._inputs(known, lags, days)).numpy())

    def details(self) -> dict[str, Any]:
        return {"words": len(self._vocabulary), "best_epoch": self._epoch + 1, "validation_loss": self._least}

    def _first_embeddings(self) -> Tensor:
        table = np.zeros((len(self._vocabulary) + 1, WORD_SIZE), np.float32)
        if len(self._vocabulary) > 1:
            vectors = self._embed(list(self._vocabulary))
            directions, sizes, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
            components = (directions * sizes)[:, :WORD_SIZE]
            table[1:, : components.shape[1]] = 0.4 * components / components.std()
        return torch.tensor(table)

    def _inputs(self, known: Known, lags: np.ndarray, days: pd.DatetimeIndex) -> tuple[Tensor, Tensor, Tensor]:
        """The lags beside their days' event flags; the day's flags and weather; and the day's words."""
        events = _events_by_day(known)
        had_event = [[bool(events[day - back * DAY]) for back in range(LAGS, 0, -1)] for day in days]
        flags = [
            [bool(events[day])]
            + [any(e.start.hour >= hour for e in events[d]) for d in (day - DAY, day) for hour in LATE_HOURS]
            for day in days
        ]
        weather = ((weather_the_day_before(known, days)[WEATHER] - self._usual_weather) / self._weather_spread).fillna(
            0
        )
        words = np.zeros((len(days), WORDS), np.int64)
        for row, day in enumerate(days):
            numbers = [self._vocabulary[word] for word in _words(events[day]) if word in self._vocabulary][:WORDS]
            words[row, : len(numbers)] = numbers
        series, extras = np.stack([lags, had_event], axis=2), np.column_stack([flags, weather])
        return torch.tensor(series, dtype=torch.float32), torch.tensor(extras, dtype=torch.float32), torch.tensor(words)


class LstmNetwork(DenseNetwork):
    recurrent = True


def _events_by_day(known: Known) -> defaultdict[Any, list[Event]]:
    days = defaultdict(list)
    for event in known.calendar.events:
        if event.goes_ahead:
            days[pd.Timestamp(event.start.astimezone(known.zone).date())].append(event)
    return days


def _words(events: Sequence[Event]) -> list[str]:
    text = " ".join(part for event in events for part in (event.title, *telling_sentences(event.description)))
    return [word for word in re.findall(r"[^\W\d_]{2,}", text.casefold()) if word not in ENGLISH_STOP_WORDS]

"""The models that the benchmark knows by name, and how a researcher's own joins them."""

import os
import sys
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from runpy import run_path
from typing import Any

from letout.core.errors import InputError
from letout.forecasting.protocol import Model
from letout.nlp.embeddings import embed
from letout.research.ablations import Inputs, Material
from letout.research.splits import Split

NEVER = 10**6
# Posts count for the peers too, as they add and cancel events.
EVENT_TIMES = Inputs.TIMES | Inputs.POSTS


@dataclass(frozen=True)
class Entry:
    name: str
    target: Any  # "module:Class", "file.py:Class", a class, or an unfitted model
    group: str = "yours"
    needs: str | None = None  # a module that may not be installed
    uses: Inputs = Inputs.ALL  # it is given no more, so that ablations of the rest share one run
    refit_days: int | None = None  # None: when the backtest would refit the default model
    daily_totals: bool = False  # it reads and forecasts whole days

    @property
    def installed(self) -> bool:
        return self.needs is None or find_spec(self.needs) is not None

    def build(self, material: Material, split: Split, seed: int = 0) -> Model:
        """A new model. A constructor that names `split`, `seed` or `embed` is given them."""
        maker = _load(self.target) if isinstance(self.target, str) else self.target
        offered = {
            "split": split,
            "seed": seed,
            "embed": partial(embed, encoder=material.settings.text.encoder, cache=material.store.path / "cache"),
        }
        if isinstance(maker, type):
            model = maker(**{name: value for name, value in offered.items() if name in signature(maker).parameters})
        else:
            model = deepcopy(maker)
        if not all(callable(getattr(model, method, None)) for method in ("fit", "predict")):
            raise InputError(f"{self.name} is not a model: give it fit(known) and predict(known, slots)")
        return model


def _peer(name: str, target: str, **options: Any) -> Entry:
    return Entry(name, f"letout.research.peers.{target}", "peers", **options)


def _published(name: str, target: str, **options: Any) -> Entry:
    return Entry(name, f"letout.research.published.{target}", "published", **options)


ENTRIES = (
    Entry("letout", "letout.forecasting.forecaster:Forecaster", "letout"),
    _peer("seasonal-naive", "naive:SeasonalNaive", uses=Inputs.HISTORY),
    _peer("prophet", "prophet:ProphetPeer", needs="prophet", uses=EVENT_TIMES, refit_days=28),
    _peer("mlforecast", "mlforecast:MLForecastPeer", needs="mlforecast", uses=EVENT_TIMES),
    _peer("mlforecast-text", "mlforecast:TunedMLForecast", needs="mlforecast"),
    _peer("chronos-2", "chronos:ChronosPeer", needs="chronos", uses=EVENT_TIMES),
    _published(
        "lags-regression", "daily_lags:LagsRegression", uses=Inputs.HISTORY, refit_days=NEVER, daily_totals=True
    ),
    _published("dense-text", "text_networks:DenseNetwork", refit_days=NEVER, daily_totals=True),
    _published("lstm-text", "text_networks:LstmNetwork", refit_days=NEVER, daily_totals=True),
    _published("poisson", "poisson_ensemble:TimeVaryingPoisson", uses=Inputs.HISTORY),
    _published("weighted-poisson", "poisson_ensemble:WeightedPoisson", uses=Inputs.HISTORY),
    _published("poisson-ensemble", "poisson_ensemble:PoissonEnsemble", uses=Inputs.HISTORY, refit_days=28),
    _published("arima", "classical:Arima", uses=Inputs.HISTORY, refit_days=28),
    _published("holt-winters", "classical:HoltWinters", uses=Inputs.HISTORY, refit_days=28),
    _published("hashed-linear", "hashed_linear:HashedLinear", uses=EVENT_TIMES | Inputs.WEATHER | Inputs.TYPES),
    _published("markov", "predictability:MarkovModel", uses=Inputs.HISTORY),
    _published("lzw", "predictability:LzwModel", uses=Inputs.HISTORY),
)
DEFAULT = ("letout", "seasonal-naive", "mlforecast", "lags-regression", "hashed-linear")


def choose_entries(wanted: Sequence[Any]) -> list[Entry]:
    """From names, groups, `file.py:Class`, `module:Class`, classes and unfitted models."""
    chosen: dict[str, Entry] = {}
    for entry in (entry for model in wanted for entry in _entries(model)):
        name, number = entry.name, 1
        while name in chosen and chosen[name].target != entry.target:
            name = f"{entry.name} {(number := number + 1)}"
        chosen[name] = replace(entry, name=name)
    return list(chosen.values())


def _entries(model: Any) -> list[Entry]:
    if not isinstance(model, str):
        return [_own(model, model)]
    if ":" in model:
        place, _, name = model.rpartition(":")
        target = f"{Path(place).resolve()}:{name}" if place.endswith(".py") else model
        return [_own(target, _load(target))]
    word = model.strip().casefold()
    found = [e for e in ENTRIES if word in (e.name, e.group, "all") or (word == "default" and e.name in DEFAULT)]
    if not found:
        raise InputError(
            f'unknown model "{model}": choose from default, all, peers, published, '
            f"{', '.join(entry.name for entry in ENTRIES)}, or name your own as FILE.py:CLASS"
        )
    return found


def _own(target: Any, model: Any) -> Entry:
    name = getattr(model, "name", None) or getattr(model, "__name__", type(model).__name__)
    refit_days, daily_totals = getattr(model, "refit_days", None), getattr(model, "daily_totals", False)
    return Entry(str(name), target, refit_days=refit_days, daily_totals=daily_totals)


def _load(target: str) -> Any:
    place, _, name = target.rpartition(":")
    is_file = place.endswith(".py")
    folder = str(Path(place).parent) if is_file else os.curdir
    if not place.startswith("letout.") and folder not in sys.path:
        sys.path.append(folder)
    try:
        defined = run_path(place) if is_file else vars(import_module(place))
    except Exception as error:
        raise InputError(f"{place} cannot be loaded: {type(error).__name__}: {error}") from error
    if name not in defined:
        raise InputError(f'{place} has no class "{name}": write the model as FILE.py:CLASS')
    return defined[name]

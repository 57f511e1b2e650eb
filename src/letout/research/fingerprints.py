"""A digest of all that a result depends on: the model, its code and libraries, its data and the settings."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from hashlib import sha256
from importlib.metadata import packages_distributions, version
from pathlib import Path
from pickletools import genops

import pandas as pd
from loky.backend.reduction import dumps

from letout.features.known import History
from letout.research.ablations import Inputs
from letout.research.entries import Entry
from letout.research.runs import ORIGINS, Task, given_history

SOURCE_ROOT = Path(__file__).parents[2]
HARNESS = ("letout.forecasting.backtest",)


def fingerprint(task: Task, entry: Entry, inputs: Inputs) -> str:
    settings = (
        task.protocol,
        task.split,
        task.lead,
        task.counts_delay,
        task.seed,
        entry.refit_days,
        task.material.settings.text.encoder,
    )
    digest = sha256(repr(settings).encode())
    for part in (*_model(entry), *_data(task, given_history(task, entry, inputs))):
        digest.update(sha256(part).digest())
    return digest.hexdigest()


def _data(task: Task, history: History) -> Iterator[bytes]:
    """The data as the model sees it, so that a change in reading or merging counts only if it changes that."""
    site = {key: value for key, value in history.site.model_dump().items() if isinstance(value, str | float | int)}
    yield repr((site, history.zone, history.country, history.subdivision, history.conditions)).encode()
    for table in (history.counts.values, history.weather):
        yield b"" if table is None else pd.util.hash_pandas_object(table).to_numpy().tobytes()
    calendar = None
    for day in pd.date_range(task.split.first_day, task.split.last_day).date:
        origin = datetime.combine(day - timedelta(task.lead - 1), ORIGINS[task.protocol], history.zone)
        if calendar is not (calendar := history.calendar_at(origin)):
            yield repr((day, [replace(event, evidence=()) for event in calendar.events])).encode()
            yield calendar.vectors.tobytes()
            yield b"" if calendar.post_vectors is None else calendar.post_vectors.tobytes()


def _model(entry: Entry) -> Iterator[bytes]:
    """The source that the model and the backtest import, from letout or from beside it, and libraries' versions."""
    modules = set(HARNESS)
    if isinstance(entry.target, str):
        place, _, name = entry.target.rpartition(":")
        yield name.encode()
    else:
        # This holds a model's parameters and, for a class written in a notebook, its code and the modules it names.
        yield (pickled := bytes(dumps(entry.target)))
        modules |= {word for _, word, _ in genops(pickled) if isinstance(word, str) and word in sys.modules}
        place = (entry.target if isinstance(entry.target, type) else type(entry.target)).__module__
    own = Path(place) if place.endswith(".py") else _loaded_file(place)
    roots = [SOURCE_ROOT]
    if own:
        roots.append(own.parents[0 if place.endswith(".py") else place.count(".") + (own.stem == "__init__")])
    waiting = [*filter(None, [own]), *(path for name in (*modules, place) for path in _files(name, roots))]
    sources = {}
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path] = path.read_bytes()
            for name in _imports(sources[path], path, roots):
                modules.add(name)
                waiting += _files(name, roots)
    yield from sorted(sources.values())
    libraries = {name.partition(".")[0] for name in modules} - {"letout"}
    installed = sorted({name for library in libraries for name in _distributions().get(library, ())})
    yield repr([sys.version_info[:2], *((name, version(name)) for name in installed)]).encode()


def _loaded_file(module: str) -> Path | None:
    file = None if module.startswith("letout.") else getattr(sys.modules.get(module), "__file__", None)
    return Path(file).resolve() if file and file.endswith(".py") else None


def _files(module: str, roots: list[Path]) -> list[Path]:
    # Settings count by their values, and the package's front page imports every command.
    if module == "letout" or module.startswith("letout.core.settings") or module.endswith(".py"):
        return []
    places = [root.joinpath(*module.split(".")) for root in (roots[:1] if module.startswith("letout.") else roots[1:])]
    return [path for place in places for path in (place.with_suffix(".py"), place / "__init__.py") if path.is_file()]


def _imports(source: bytes, path: Path, roots: list[Path]) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.parents[node.level - 1].relative_to(roots[-1]).parts if node.level else ()
            module = ".".join(filter(None, (*package, node.module)))
            yield from filter(None, (module, *(f"{module}.{alias.name}".lstrip(".") for alias in node.names)))


_distributions = cache(packages_distributions)

"""A fitted model as JSON: nested records of numbers and text, and nothing that runs."""

import json
import zlib
from dataclasses import fields, is_dataclass
from typing import Any, get_origin, get_type_hints

import numpy as np

from letout.core.errors import LetoutError
from letout.forecasting.training import Fitted

# Raise this whenever a saved model would be read wrongly. A model can always be fitted again.
VERSION = 1


def to_bytes(model: Fitted) -> bytes:
    return zlib.compress(json.dumps({"version": VERSION, "model": model}, default=_plain).encode(), 1)


def from_bytes(data: bytes) -> Fitted:
    try:
        saved = json.loads(zlib.decompress(data))
        if saved["version"] != VERSION:
            raise LetoutError("the saved model is from another version of letout")
        model: Fitted = _built(Fitted, saved["model"])
    except (zlib.error, ValueError, KeyError, TypeError) as error:
        raise LetoutError(f"the saved model is damaged: {error}") from None
    return model


def _plain(value: Any) -> Any:
    return (
        {field.name: getattr(value, field.name) for field in fields(value)} if is_dataclass(value) else value.tolist()
    )


def _built(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _built(part, value[name]) for name, part in get_type_hints(kind).items()})
    return np.array(value, float) if kind is np.ndarray else (get_origin(kind) or kind)(value)

"""Results kept in the store, each a Parquet file named by its fingerprint."""

import json
from pathlib import Path

import pandas as pd
import pyarrow

from letout.research.runs import Result
from letout.store.files import replacing
from letout.store.root import Store

# A new layout takes a new folder, so that no release reads another's files.
FOLDER = Path("benchmark", "v1")


def recall(store: Store, fingerprint: str) -> Result | None:
    try:
        predictions = pd.read_parquet(store.path / FOLDER / f"{fingerprint}.parquet")
    except (FileNotFoundError, pyarrow.ArrowInvalid):
        return None
    about, predictions.attrs = predictions.attrs, {}
    return Result(predictions, about["costs"], json.loads(about["details"]))


def remember(store: Store, fingerprint: str, result: Result) -> None:
    predictions = result.predictions.copy()
    predictions.attrs = {"costs": result.costs, "details": json.dumps(result.details, default=str)}
    with replacing(store.path / FOLDER / f"{fingerprint}.parquet") as draft:
        predictions.to_parquet(draft)

"""The default model's fused table, with the benchmark's splits, for models of one's own."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from letout.core.clock import SERVICE_DAY_START
from letout.features.known import History
from letout.forecasting.forecaster import Forecaster
from letout.research.runs import ORIGINS
from letout.research.splits import Split


def fused_with_splits(history: History, split: Split) -> pd.DataFrame:
    """Whatever is fitted to make the inputs is fitted before the test, so no test row has seen its own count."""
    start, end = (
        datetime.combine(day, ORIGINS["nightly"], history.zone)
        for day in (split.first_day, split.last_day + timedelta(1))
    )
    model = Forecaster()
    model.fit(history.known_at(start))
    past, later = (model.fused_table(history.known_at(moment)) for moment in (start, end))
    shift = timedelta(0) if history.counts.daily else SERVICE_DAY_START
    table = pd.concat([past, later[later.index - shift >= pd.Timestamp(split.first_day)]])
    bounds = pd.DatetimeIndex([split.train_from, split.validate_from, split.first_day])
    part = bounds.searchsorted(table.index - shift, side="right")
    table["split"] = np.array(["", "train", "validation", "test"])[part]
    return table[part > 0].reset_index()

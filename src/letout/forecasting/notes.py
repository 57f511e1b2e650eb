"""What a reader should know of how a forecast was made."""

from collections.abc import Iterator, Sequence

import numpy as np

from letout.core.series import DAY
from letout.features.traits import INFERRED
from letout.forecasting.additive import ENOUGH_EVENTS, Reading
from letout.forecasting.results import Impact


def notes(reading: Reading, impacts: Sequence[Impact]) -> Iterator[str]:
    record, background = reading.record, reading.background
    known = record.known
    if (age := (known.origin - record.counts_end) // DAY) >= 2:
        yield f"The counts end {age} days before this forecast, so its band is wider."
    if background.dead[background.last_day :].any():
        yield "The latest counts are stuck at one value, so they were left out. Check the counter."
    if not len(reading.traits):
        yield "No event is listed, so this forecast rests on past counts alone."
    if not impacts:
        return
    inferred = int((reading.memory.traits.event == INFERRED).sum())
    listed = len(reading.memory.traits) - inferred
    if inferred > listed:
        yield (
            f"The calendar lists {listed or 'none'} of the past events, so {inferred} event nights were inferred "
            "from spikes in the counts. They are kept out of habitual demand, and coming events are sized from them."
        )
    elif listed < ENOUGH_EVENTS:
        yield (
            f"Past events counted here so far: {listed}. Sizes and let-out times lean on "
            "what is usual for each type of event, and on any other sites."
        )
    if np.isnan(reading.memory.usual_attendance) and any(impact.event.attendance for impact in impacts):
        yield "Attendance was not used, as there is none to compare it with. Set usual_attendance for this site."
    if untimed := sum(not impact.event.has_time and impact.letout is not None for impact in impacts):
        yield f"Events with no start time ({untimed}) are placed at the usual hour for their type."

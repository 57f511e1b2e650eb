"""A hotspot's causes, from the posterior samples."""

from collections.abc import Sequence

import numpy as np

from letout.analysis.explain.added import with_added_events_trusted
from letout.analysis.explain.influences import Influence, influences
from letout.analysis.explain.recurring import OtherYears
from letout.analysis.explain.results import Cause, Kind
from letout.analysis.explain.scene import Scene
from letout.analysis.explain.shares import CHAINS, shared
from letout.core.records import Event

# A cause under this share of the excess, if noise could hide it, is left in the rest.
LEAST_SHARE = 0.02
# A rest over this share is looked for in other years.
WORTH_A_SEARCH = 0.25

Name = tuple[Kind, str, Event | None]


def causes_of(scene: Scene, other_years: OtherYears) -> tuple[Cause, ...]:
    """The largest first. Their amounts add up to the excess, and one of them is the unexplained rest."""
    view = scene.view
    drawn = {row: scene.binned(view.prior_crowds(row, scene.slots)) for row in view.events_reaching(scene.slots)}
    known = list(influences(scene))
    drawn = with_added_events_trusted(scene, drawn, scene.excess - sum(influence.mean for influence in known))
    # An event that cannot be seen above the noise here is not worth sampling.
    faintest = 0.1 * np.sqrt(np.diagonal(scene.noise))
    crowds = {row: draws for row, draws in drawn.items() if (draws.mean(axis=0) > faintest).any()}
    causes = _causes(scene, crowds, known)
    excess, rest = scene.excess[scene.inside].sum(), causes[-1].amount
    if rest / excess >= WORTH_A_SEARCH and (recurring := other_years.recurring(scene, rest)):
        causes = _causes(scene, crowds, [*known, recurring])
    return tuple(sorted(causes, key=lambda cause: -cause.amount / excess))


def _causes(scene: Scene, crowds: dict[int, np.ndarray], others: Sequence[Influence]) -> list[Cause]:
    names: list[Name] = [("event", event.title, event) for event in map(scene.view.event, crowds)]
    names += [(other.kind, other.label, None) for other in others]
    # The days of one festival are one cause.
    samples: dict[Name, np.ndarray] = {}
    for name, sample in zip(names, shared(scene, list(crowds.values()), others), strict=True):
        samples[name] = samples.get(name, 0) + sample * scene.inside

    rest = np.tile(scene.excess * scene.inside, (CHAINS, 1))
    noise = np.sqrt(scene.inside @ scene.noise @ scene.inside)
    least, causes = min(LEAST_SHARE * abs(rest[0].sum()), noise), []
    for name, sample in samples.items():
        if name[0] == "event":
            sample = sample * (sample.sum(axis=1, keepdims=True) > 0)
        if abs(sample.sum(axis=1).mean()) >= least:
            causes.append(_summary(scene, name, sample))
            rest -= sample
    return [*causes, _summary(scene, ("unexplained", "Unexplained", None), rest)]


def _summary(scene: Scene, name: Name, sample: np.ndarray) -> Cause:
    (kind, label, event), amounts = name, sample.sum(axis=1)
    mean, (low, high) = float(amounts.mean()), np.quantile(amounts, [0.1, 0.9]).tolist()
    return Cause(kind, label, mean, min(low, mean), max(high, mean), scene.in_run(sample.mean(axis=0)), event)

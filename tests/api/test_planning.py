from datetime import timedelta

import pytest
from support.forecasts import at

from letout.api.planning import plan
from letout.api.project import load
from letout.api.what_if import what_if
from letout.core.errors import InputError
from letout.features.loading import load_catalogue
from letout.simulation.city import simulate_city

NOW = "2025-06-12T04:00"


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = simulate_city(sites=1, days=90, now=NOW).write(tmp_path_factory.mktemp("city"))
    path.write_text(path.read_text().replace("\nunit =", "\nusual_attendance = 5000\nunit ="))
    return path


@pytest.fixture(scope="module")
def project(config):
    return load(config, config.parent / "store")


@pytest.fixture(scope="module")
def events(project):
    """The real plan's events, the largest first."""
    return sorted(plan(project, NOW)[0].events, key=lambda part: -part.extra.middle)


def by_id(result):
    return {part.event.event_id: part for part in result.plans[0].events}


def test_when_events_are_added_moved_and_cancelled_then_the_plan_follows_and_the_catalogue_does_not(project, events):
    def catalogue():
        return load_catalogue(project.settings, project.sites[0], project.store, at(NOW)).events_at(at(NOW))

    listed, (largest, other, *_) = catalogue(), events
    earlier = largest.event.start - timedelta(hours=3)
    result = what_if(
        project,
        NOW,
        add={"Paper Lanterns: Farewell World Tour": "2025-06-17T20:00"},
        move={largest.event.event_id: f"{earlier:%H:%M}"},
        cancel=[other.event.event_id],
    )
    supposed = by_id(result)
    assert supposed["what-if-1"].extra.middle > 50
    assert other.event.event_id not in supposed
    shift = largest.departures[0].time - supposed[largest.event.event_id].departures[0].time
    assert timedelta(hours=2) <= shift <= timedelta(hours=4)
    assert sorted(result.real_plans[0].events, key=lambda part: -part.extra.middle) == events
    assert catalogue() == listed


def test_when_more_people_are_expected_then_more_departures_are_planned(project, events):
    name = events[0].event.event_id
    small, large = (by_id(what_if(project, NOW, attendance={name: people}))[name] for people in (2000, 30000))
    assert large.extra.middle > 3 * small.extra.middle
    assert large.vehicles > 3 * small.vehicles


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cancel": ["No Such Band"]}, "no coming event is called"),
        ({"cancel": [""]}, "Name one by its id"),
        ({"add": {"Gala": "2025-06-01T20:00"}}, "in the past"),
        ({"add": {"Gala": "2025-07-01T20:00"}}, "raise --days"),
        ({"add": {"Gala": "next week"}}, "is not a time"),
    ],
)
def test_when_a_what_if_cannot_be_applied_then_it_is_refused(project, change, message):
    with pytest.raises(InputError, match=message):
        what_if(project, NOW, **change)

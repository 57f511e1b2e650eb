from datetime import timedelta

import pytest
import requests

from letout.simulation.city import simulate_city
from letout.simulation.server import serving


@pytest.fixture(scope="module")
def city():
    return simulate_city(days=40)


@pytest.fixture(scope="module")
def url(city):
    with serving(city) as address:
        yield address


def test_when_the_timeline_is_paged_then_every_post_comes_once_newest_first(url):
    address = f"{url}/api/v1/timelines/tag/mockingham"
    paged, reply = [], requests.get(address, params={"limit": 2})
    while reply.json():
        paged += reply.json()
        reply = requests.get(reply.links["next"]["url"])
    assert len(paged) > 4
    assert paged == requests.get(address).json() == sorted(paged, key=lambda post: post["created_at"], reverse=True)
    assert [post["account"]["acct"] for post in paged if "Accordion" in post["content"]] == ["mockingham_arena"]


def test_when_the_calendar_is_read_then_it_knows_nothing_of_the_posts_news(url):
    page = requests.get(f"{url}/venues/mockingham-arena/events").text
    assert "Vanishing Accordion" in page and "Llamas" not in page and "cancel" not in page


def test_when_the_archive_is_read_then_its_hours_add_up_to_the_true_rain(city, url):
    observed = city.weather[city.weather["issued"].isna()].iloc[2:-2]
    day = observed.loc[observed["precipitation_mm"].idxmax()]
    dates = {"start_date": day["time"].date(), "end_date": day["time"].date() + timedelta(1)}
    query = {"latitude": 39, "longitude": -70, "hourly": "precipitation"} | dates
    hourly = requests.get(f"{url}/v1/archive", params=query).json()["hourly"]
    # New York's summer day runs from 04:00 GMT, and each value is the preceding hour's.
    assert sum(hourly["precipitation"][5:29]) == pytest.approx(day["precipitation_mm"], abs=0.05)


def test_when_a_request_is_wrong_then_the_reply_says_so(url):
    assert requests.get(f"{url}/v1/forecast").json()["error"] is True
    assert requests.get(f"{url}/elsewhere").status_code == 404

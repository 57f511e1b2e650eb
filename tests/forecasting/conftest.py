import pytest

from letout.forecasting.forecaster import Forecaster
from letout.simulation.city import simulate_city


@pytest.fixture(scope="session")
def city():
    return simulate_city(3, sites=2, days=200)


@pytest.fixture(scope="session")
def known(city):
    return city.history().known_at(city.now)


@pytest.fixture(scope="session")
def model(known):
    forecaster = Forecaster()
    forecaster.fit(known)
    return forecaster

import pytest

from letout.core.settings import Settings
from letout.nlp.understand import Understander
from letout.store.root import Store

SITE = {"name": "Barclays Center", "aliases": ["Terminal 5"], "accounts": ["@barclayscenter"]}


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    return Store.open(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="session")
def settings():
    return Settings.model_validate({"timezone": "America/New_York", "sites": {"arena": SITE}})


@pytest.fixture(scope="session")
def understander(settings, store):
    return Understander(settings, settings.sites["arena"], store)

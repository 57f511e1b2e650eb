import os

import pytest


@pytest.fixture(autouse=True)
def without_proxies_or_keys(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_API_KEY", "_CLIENT_ID")):
            monkeypatch.delenv(name)

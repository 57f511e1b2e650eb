import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support.manual import EXAMPLE

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("LETOUT_DATA"):
        pytest.skip("LETOUT_DATA is unset, so the real data cannot be found")
    return Path(os.environ["LETOUT_DATA"]).resolve()


@pytest.fixture
def checkout(tmp_path):
    """The command's folder, holding the example project as a checkout does."""
    shutil.copytree(EXAMPLE, tmp_path / "data")
    return tmp_path


@pytest.fixture
def letout(tmp_path):
    """Run the command as a user would, in an empty folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "letout", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, **options)

    return run

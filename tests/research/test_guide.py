import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd

from letout.core.settings.text import TextSettings
from letout.research.ablations import ABLATIONS
from letout.research.entries import ENTRIES

ROOT = Path(__file__).parents[2]
GUIDE, RESULTS = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("researchers.md", "benchmarks.md"))


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def test_when_the_guide_is_followed_then_its_model_is_ranked_ablated_and_the_table_exported(letout, tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    model, *scripts = blocks("python")
    (tmp_path / "mine.py").write_text(model)
    printed = ""
    for command in (line for block in blocks("sh") for line in block.splitlines() if "-c data/" in line):
        done = letout(*shlex.split(command)[1:])
        assert done.returncode == 0, done.stderr
        printed += done.stdout
    assert "SameHour, weather: MAE" in printed
    assert set(pd.read_parquet(tmp_path / "out/fused.parquet")["split"]) == {"train", "validation", "test"}

    script = [sys.executable, "-c", "\n".join(scripts)]
    shown = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert shown.index("letout") < shown.index("SameHour") < shown.index("validation")


def test_when_the_guides_encoder_is_set_then_the_settings_take_it():
    assert "mpnet" in TextSettings(**tomllib.loads(blocks("toml")[0])["text"]).encoder


def test_when_a_model_or_an_ablation_exists_then_the_docs_name_it():
    assert [name for name in ABLATIONS if f"`{name}`" not in GUIDE] == []
    assert [entry.name for entry in ENTRIES if f"`{entry.name}`" not in RESULTS] == []

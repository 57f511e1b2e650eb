import subprocess
import sys
import tomllib

import pandas as pd
from support.manual import blocks, commands, page

from letout.core.settings.text import TextSettings
from letout.research.ablations import ABLATIONS
from letout.research.entries import ENTRIES


def test_when_the_guide_is_followed_then_its_model_is_ranked_ablated_and_the_table_exported(letout, checkout):
    model, *scripts = blocks("researchers", "python")
    (checkout / "mine.py").write_text(model)
    printed = ""
    for command in (words for words in commands("researchers") if "data/letout.toml" in words):
        done = letout(*command)
        assert done.returncode == 0, done.stderr
        printed += done.stdout
    assert "SameHour, weather: MAE" in printed
    assert set(pd.read_parquet(checkout / "out/fused.parquet")["split"]) == {"train", "validation", "test"}

    script = [sys.executable, "-c", "\n".join(scripts)]
    shown = subprocess.run(script, cwd=checkout, capture_output=True, text=True, check=True).stdout
    assert shown.index("letout") < shown.index("SameHour") < shown.index("validation")


def test_when_the_guides_encoder_is_set_then_the_settings_take_it():
    assert "mpnet" in TextSettings(**tomllib.loads(blocks("researchers", "toml")[0])["text"]).encoder


def test_when_a_model_or_an_ablation_exists_then_the_docs_name_it():
    assert [name for name in ABLATIONS if f"`{name}`" not in page("researchers")] == []
    assert [entry.name for entry in ENTRIES if f"`{entry.name}`" not in page("benchmarks")] == []

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from letout.core.settings.sources import CalendarSource, SourceSettings

ROOT = Path(__file__).parents[2]


def blocks(language, page="sources"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.S)


def test_when_the_manuals_commands_and_code_are_run_then_they_list_the_same_events(
    letout, tmp_path, monkeypatch, capsys
):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    listed, as_json = (letout(*shlex.split(line)[1:]).stdout.splitlines() for line in blocks("sh")[0].splitlines())
    exec(blocks("python")[0], {})
    assert listed[-1] == f"{len(as_json)} events (table)"
    assert capsys.readouterr().out == f"table {len(as_json)} ()\n"


@pytest.mark.parametrize("block", blocks("toml") + blocks("toml", "pages"))
def test_when_the_manuals_settings_are_read_then_they_are_valid(block):
    site = tomllib.loads(block)["sites"]["hall"]
    assert SourceSettings(**{key: site[key] for key in site.keys() - {"latitude", "longitude"}}).calendars


def test_when_a_source_has_an_option_then_the_manual_lists_it():
    manual = (ROOT / "docs/sources.md").read_text("utf-8")
    assert [name for name in CalendarSource.model_fields if f"| `{name}` |" not in manual] == []

import tomllib

import pytest
from support.manual import blocks, commands, page

from letout.core.settings.sources import CalendarSource, SourceSettings


def test_when_the_manuals_commands_and_code_are_run_then_they_list_the_same_events(
    letout, checkout, monkeypatch, capsys
):
    monkeypatch.chdir(checkout)
    listed, as_json = (letout(*command).stdout.splitlines() for command in commands("sources"))
    exec(blocks("sources", "python")[0], {})
    assert listed[-1] == f"{len(as_json)} events (table)"
    assert capsys.readouterr().out == f"table {len(as_json)} ()\n"


@pytest.mark.parametrize("block", blocks("sources", "toml") + blocks("pages", "toml"))
def test_when_the_manuals_settings_are_read_then_they_are_valid(block):
    site = tomllib.loads(block)["sites"]["hall"]
    assert SourceSettings(**{key: site[key] for key in site.keys() - {"latitude", "longitude"}}).calendars


def test_when_a_source_has_an_option_then_the_manual_lists_it():
    manual = page("sources")
    assert [name for name in CalendarSource.model_fields if f"| `{name}` |" not in manual] == []

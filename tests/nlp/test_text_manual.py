import re

import pytest
from support.manual import blocks, commands, page
from support.texts import at

from letout.nlp.days import named_days
from letout.nlp.schedule import schedule

TIMES = re.findall(r"^\| `(.+)` \| (2016-.+|none) \|$", page("text"), re.M)


def test_when_the_manual_is_followed_then_extract_prints_what_it_shows(letout, tmp_path):
    (tmp_path / "texts.jsonl").write_text(blocks("text", "json")[0])
    assert letout(*commands("text")[0]).stdout == blocks("text", "text")[0]


def test_when_the_manual_is_followed_then_a_show_known_from_one_post_is_exported_as_tentative(letout, tmp_path):
    (tmp_path / "posts.jsonl").write_text(blocks("text", "json")[0].splitlines()[0])
    (tmp_path / "letout.toml").write_text(blocks("text", "toml")[0])
    assert letout(*commands("text")[1]).returncode == 0
    assert {"SUMMARY:Muse", "STATUS:TENTATIVE"} <= set((tmp_path / "out" / "events.ics").read_text().splitlines())
    assert '"MusicEvent"' in (tmp_path / "out" / "events.jsonld").read_text()


@pytest.mark.parametrize(("text", "shown"), TIMES)
def test_when_the_manual_shows_a_time_then_it_is_read_so(text, shown):
    written = at("03-07 12:00")
    times = schedule(text, named_days(text, written), written).times
    starts = [f"{when.start:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for when in times]
    assert (", ".join(starts) or "none") == shown

"""Each file is read by the command under a cap on memory and processor time."""

import sys

import pytest
from support.sources import entry, ical, rss

ENTITY = f'<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY a "{"x" * 180}">\n]>\n'
FILES = {
    "25 MB": lambda: ical("X:" + "x" * 25_000_000),
    "1,000,000 lines": lambda: ical("A:\n" * 8_000_000),
    "nested over 8 deep": lambda: ical("BEGIN:A\n" * 900_000),
    "over 200,000 times": lambda: ical(entry("DTSTART:20260508", "RDATE:" + "20260509," * 200_001)),
    "10,000 items": lambda: rss(*["<title>Bees, May 8</title>"] * 10_001),
    "300,000 tags": lambda: rss("<a>" * 3_000_000),
    "entities": lambda: f"{ENTITY}<rss><title>{'&a;' * 3_000_000}</title></rss>",
    "nested too deep": lambda: "[" * 900_000,
    "1,000,000 objects": lambda: '{"meta": {}, "events": [' + "{}," * 8_000_000 + "{}]}",
    "300,000 elements": lambda: "<br>" * 300_001,
}


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("limit", FILES)
def test_when_a_file_is_past_a_limit_then_one_message_names_it(letout, tmp_path, limit):
    (tmp_path / "calendar").write_text(FILES[limit]())
    done = letout("scrape", "calendar", "--timezone", "UTC", preexec_fn=capped)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert limit in done.stderr

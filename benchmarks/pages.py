"""Time `read_page` against extruct on saved venue pages, and count the dated events that each finds.

Usage: python benchmarks/pages.py DATA_FOLDER [--rounds 3] [--cards 500]

extruct is asked for the three kinds of markup that letout reads. It has no reader for plain HTML, so it does less
of the job. Its quickest setting, without microformats, is timed too. Times are CPU seconds, the least of the rounds.
"""

import argparse
import json
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import extruct

from letout.core.clock import local_time
from letout.scrapers.pages import read_page

Job = Callable[[], int]


def with_letout(html: str, zone: ZoneInfo, now: datetime) -> int:
    return len(read_page(html, None, zone, now).events)


def with_extruct(html: str, syntaxes: list[str]) -> int:
    return dated(extruct.extract(html, syntaxes=syntaxes, errors="ignore"))


def dated(found: object) -> int:
    if isinstance(found, dict):
        return bool(found.get("startDate") or found.get("start")) + dated(list(found.values()))
    return sum(map(dated, found)) if isinstance(found, list) else 0


def timed(jobs: list[Job], rounds: int) -> tuple[float, list[int]]:
    seconds = []
    for _ in range(rounds):
        before = time.process_time()
        counts = [job() for job in jobs]
        seconds.append(time.process_time() - before)
    return min(seconds), counts


def long_list(cards: int) -> Job:
    zone = ZoneInfo("America/New_York")
    now = datetime(2026, 5, 1, 20, tzinfo=zone)
    card = '<div><h3><a href="/e/{0}">Act {0}x</a></h3><p>{1:%b %d, %Y}, doors 7pm, show 8pm</p></div>'
    return partial(with_letout, "".join(card.format(n, now + timedelta(days=n // 3)) for n in range(cards)), zone, now)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cards", type=int, default=500)
    options = parser.parse_args()

    pages, ours = [], []
    for path in sorted(options.data.glob("pages/*/truth.json")):
        truth = json.loads(path.read_text(encoding="utf-8"))
        zone = ZoneInfo(truth["timezone"])
        pages.append(path.with_name("page.html").read_text(encoding="utf-8"))
        ours.append(partial(with_letout, pages[-1], zone, local_time(truth["as_of"], zone)))
    if not pages:
        parser.error(f"{options.data} has no pages/*/truth.json")

    base, counts = timed(ours, options.rounds)
    print(f"letout: {base:.2f} s, {sum(counts)} events on {sum(map(bool, counts))} of {len(pages)} pages")
    for syntaxes in (["json-ld", "microdata", "microformat"], ["json-ld", "microdata"]):
        seconds, counts = timed([partial(with_extruct, html, syntaxes) for html in pages], options.rounds)
        print(
            f"extruct ({', '.join(syntaxes)}): {seconds:.2f} s, {seconds / base:.1f} times letout's,"
            f" {sum(counts)} events on {sum(map(bool, counts))} pages"
        )
    small, large = (timed([long_list(cards)], options.rounds)[0] for cards in (options.cards, 10 * options.cards))
    print(f"{10 * options.cards} cards take {large / small:.1f} times as long as {options.cards}")


if __name__ == "__main__":
    main()

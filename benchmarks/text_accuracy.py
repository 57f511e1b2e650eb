"""Score announcements and venue linking on model-labelled tweets, and venue recognition on WNUT16's facilities.

Usage: python benchmarks/text_accuracy.py DATA_FOLDER
"""

import csv
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from letout.api.extraction import extract
from letout.api.project import Project
from letout.core.settings import Settings
from letout.nlp.cleaning import folded
from letout.store.root import Store

SITES = {
    "barclays": {"name": "Barclays Center"},
    "citi": {"name": "Citi Field"},
    "garden": {"name": "Madison Square Garden", "aliases": ["MSG"]},
    "hammerstein": {"name": "Hammerstein Ballroom"},
    "irving": {"name": "Irving Plaza"},
    "metlife": {"name": "MetLife Stadium"},
    "radio_city": {"name": "Radio City Music Hall", "aliases": ["Radio City"]},
}


def report(task: str, found: set[object], true: set[object]) -> None:
    right = len(found & true)
    scores = f"precision {right / len(found):.2f}, recall {right / len(true):.2f}"
    print(f"{task}: {scores}, F1 {2 * right / (len(found) + len(true)):.2f} ({len(true)} to find)")


def score_posts(folder: Path) -> None:
    with Path(__file__).with_name("post_labels.csv").open(encoding="utf-8") as lines:
        labels = list(csv.DictReader(lines))
    posts = {
        (path.name, post["id"]): post
        for path in folder.glob("*.jsonl")
        for post in map(json.loads, path.read_bytes().splitlines())
    }
    settings = Settings.model_validate({"timezone": "America/New_York", "sites": SITES})
    with TemporaryDirectory() as store:
        project = Project(settings, Store.open(Path(store)), tuple(settings.sites.values()))
        found = extract([posts[label["file"], label["id"]] for label in labels], project=project)
    report(
        f"announcements in {len(labels)} tweets",
        {row for row, answer in enumerate(found) if answer["is_event"]},
        {row for row, label in enumerate(labels) if label["announces"] == "1"},
    )
    report(
        "venue linking",
        {(row, answer["site"]) for row, answer in enumerate(found) if answer["site"]},
        {(row, label["site"]) for row, label in enumerate(labels) if label["site"]},
    )


def facilities(path: Path) -> Iterator[tuple[str, list[str]]]:
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        tokens = [line.split("\t") for line in block.split("\n") if "\t" in line]
        names: list[str] = []
        for word, tag in tokens:
            if tag == "B-facility":
                names.append(word)
            elif tag == "I-facility":
                names[-1] += f" {word}"
        yield re.sub(r" (?='s\b|[.,!?:])", "", " ".join(word for word, _ in tokens)), names


def score_facilities(path: Path) -> None:
    def key(name: str) -> str:
        return folded(name).removeprefix("the ").replace(" ", "")

    tweets = list(facilities(path))
    found = extract([{"id": 0, "created_at": "2010-09-17T12:00:00Z", "text": text} for text, _ in tweets], "UTC")
    report(
        f"facilities in {path.name}",
        {(row, key(answer["venue"])) for row, answer in enumerate(found) if answer["venue"]},
        {(row, key(name)) for row, (_, names) in enumerate(tweets) for name in names},
    )


if __name__ == "__main__":
    data = Path(sys.argv[1])
    score_posts(data / "posts")
    for part in ("train", "dev"):
        score_facilities(data / "nlp" / f"wnut16_{part}.conll")

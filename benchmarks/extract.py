"""Time `letout extract` against dateparser's `search_dates` alone, on the same posts.

Usage: python benchmarks/extract.py DATA_FOLDER [--posts 100000] [--peer-posts 3000]

The tweets in DATA_FOLDER/posts are repeated, each copy with a word of its own so that no answer can be reused.
letout starts cold, with no cache, and its time includes loading its models. dateparser is told that the language is
English, which is its quickest setting; its time is measured on a sample and scaled up.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from dateparser.search import search_dates


def distinct_posts(folder: Path, count: int) -> list[dict[str, str]]:
    tweets = [json.loads(line) for path in sorted(folder.glob("*.jsonl")) for line in path.read_bytes().splitlines()]
    chance = random.Random(0)
    return [
        {**tweet, "id": str(number), "text": f"{''.join(chance.choices('bcdfghjklmnpqrstvwxz', k=4))} {tweet['text']}"}
        for number, tweet in enumerate(chance.choices(tweets, k=count))
    ]


def time_letout(posts: list[dict[str, str]]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in all its processes."""
    with TemporaryDirectory() as folder:
        Path(folder, "posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts), encoding="utf-8")
        command = [sys.executable, "-m", "letout", "extract", "posts.jsonl", "--timezone", "America/New_York", "--json"]
        before = os.times()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def time_dateparser(posts: list[dict[str, str]]) -> tuple[float, float]:
    search_dates("warm up today", languages=["en"])
    clock, cpu = time.perf_counter(), time.process_time()
    for post in posts:
        written = datetime.fromisoformat(post["created_at"]).replace(tzinfo=None)
        search_dates(post["text"], languages=["en"], settings={"RELATIVE_BASE": written})
    return time.perf_counter() - clock, time.process_time() - cpu


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--peer-posts", type=int, default=3000)
    options = parser.parse_args()
    posts = distinct_posts(options.data / "posts", options.posts)
    sample = posts[: options.peer_posts]
    theirs = [seconds * len(posts) / len(sample) for seconds in time_dateparser(sample)]
    for kind, ours, peer in zip(("clock", "CPU"), time_letout(posts), theirs, strict=True):
        print(f"{len(posts):,} posts, {kind}: letout {ours:.0f} s, dateparser {peer:.0f} s, {peer / ours:.1f}x faster")

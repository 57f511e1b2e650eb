"""Infill's RMSE on hidden Manhattan zones, and its gain from posts in a simulated town.

LETOUT_DATA=... python benchmarks/infill.py [--draws 5] [--year 2019]
"""

import argparse
import os
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.analysis.infill.collective import fill
from letout.analysis.infill.inputs import from_tables
from letout.analysis.infill.layout import ZoneLayout
from letout.analysis.infill.scoring import scores
from letout.analysis.infill.talk import Talk, talk_of
from letout.core.clock import local_time
from letout.core.settings.places import ZoneFile
from letout.core.settings.text import TextSettings
from letout.nlp.embeddings import Encoder
from letout.simulation.zones import simulate_zones

PARTS = (2, 3, 4, 5)


def hidden_cells(truth, part, draw, always):
    """One zone in `part`: the same zones throughout, or others in each slot."""
    order = np.random.default_rng([part, draw]).random((1 if always else len(truth), truth.shape[1])).argsort(axis=1)
    return np.broadcast_to(order < round(truth.shape[1] / part), truth.shape)


def rmse(truth, hidden, layout, talk):
    return scores(truth, hidden, fill(truth.mask(hidden), layout, talk), layout).set_index("method")["rmse"]


def manhattan(folder, year, draws):
    zone = ZoneInfo("America/New_York")
    polygons = ZoneFile(path=folder / "taxi_zones.zip")
    inputs = from_tables(folder / "manhattan_pickups_2019_2020.parquet", polygons, None, zone, None)
    truth = inputs.table(
        local_time(f"{year}-01-01", zone), local_time(f"{year}-12-31", zone), local_time(None, zone), 0
    )
    measured = truth.notna().any().to_numpy()
    truth, layout = truth.loc[:, measured], ZoneLayout.of(inputs.shapes[measured])
    talk = Talk.silent(*truth.shape)
    for always, runs, title in ((True, draws, "the same zones hidden all year"), (False, 1, "others in each slot")):
        print(f"\nManhattan {year}, {truth.shape[1]} zones, {title}: mean RMSE of {runs} draws")
        for part in PARTS:
            found = pd.DataFrame([rmse(truth, hidden_cells(truth, part, n, always), layout, talk) for n in range(runs)])
            wins = (found["infill"] < found["neighbours' mean"]).sum()
            print(f"1/{part} hidden: {found.mean().round(1).to_dict()}, beats the neighbours in {wins}", flush=True)


def simulated(draws):
    encoder = Encoder(TextSettings().encoder, None)
    print(f"\nSimulated towns, the same zones hidden throughout: mean RMSE of {draws} towns")
    towns = [simulate_zones(seed) for seed in range(draws)]
    for part in PARTS:
        found = []
        for seed, town in enumerate(towns):
            hidden, layout = hidden_cells(town.counts, part, seed, True), ZoneLayout.of(town.zones.shapes)
            talks = {
                "no posts": Talk.silent(*town.counts.shape),
                "number of posts": talk_of(town.posts, town.counts, lambda texts: np.ones((len(texts), 1))),
                "text of posts": talk_of(town.posts, town.counts, encoder),
            }
            errors = {name: rmse(town.counts, hidden, layout, talk) for name, talk in talks.items()}
            found.append({**errors["no posts"].drop("infill"), **{name: row["infill"] for name, row in errors.items()}})
        print(f"1/{part} hidden: {pd.DataFrame(found).mean().round(1).to_dict()}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--year", type=int, default=2019, choices=(2019, 2020))
    options = parser.parse_args()
    if data := os.environ.get("LETOUT_DATA"):
        manhattan(Path(data, "zones"), options.year, options.draws)
    simulated(options.draws)

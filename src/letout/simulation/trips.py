"""Simulated trips: a month in the TLC's layout at any size, and points around planted centres."""

from pathlib import Path

import duckdb
import numpy as np

from letout.readers.trips.formats import quoted

WEST, SOUTH, EAST, NORTH = -74.03, 40.66, -73.90, 40.82


def write_taxi_month(path: Path, trips: int) -> None:
    """January 2015 as CSV, gzip or Parquet, by the path's ending. One trip in 50 is at 0,0, as in the real files."""

    def uniform(stream: int) -> str:
        return f"(hash(hash(range) // 64 + {stream}) % 1000003 / 1000003)"

    def degrees(low: float, high: float, stream: int) -> str:
        # The mean of two draws makes the middle of town the busiest. The TLC's coordinates are single precision.
        spread = f"{low} + {high - low} * ({uniform(stream)} + {uniform(stream + 1)}) / 2"
        return f"CASE WHEN range % 50 = 49 THEN 0 ELSE {spread} END::FLOAT::DOUBLE"

    start = "'2015-01-01'::TIMESTAMP"
    seconds = f"epoch({start} + INTERVAL 1 MONTH) - epoch({start})"
    with duckdb.connect(config={"preserve_insertion_order": False}) as connection:
        connection.execute(
            f"""SET enable_progress_bar = false;
            COPY (SELECT
                1 + range % 2 AS VendorID,
                {start} + to_seconds(floor({uniform(0)} * ({seconds}))) AS tpep_pickup_datetime,
                tpep_pickup_datetime + to_seconds(120 + floor({uniform(1)} * 1500)) AS tpep_dropoff_datetime,
                1 + range % 4 AS passenger_count,
                ({uniform(1)} * 6)::DECIMAL(4, 2) AS trip_distance,
                {degrees(WEST, EAST, 2)} AS pickup_longitude,
                {degrees(SOUTH, NORTH, 4)} AS pickup_latitude,
                1 AS RateCodeID,
                'N' AS store_and_fwd_flag,
                {degrees(WEST, EAST, 6)} AS dropoff_longitude,
                {degrees(SOUTH, NORTH, 8)} AS dropoff_latitude,
                1 AS payment_type,
                4 + range % 20 AS fare_amount,
                0.5 AS extra, 0.5 AS mta_tax, 1.75 AS tip_amount, 0 AS tolls_amount, 0.3 AS improvement_surcharge,
                fare_amount + 3.05 AS total_amount
            FROM range({trips})) TO {quoted(str(path))}"""
        )


def planted_clusters(seed: int, centres: int = 15, points: int = 2000) -> tuple[np.ndarray, np.ndarray]:
    """Points in metres, and the centres that they were drawn around: 100 m wide, and at least 600 m apart."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(np.sqrt(2 * centres)))
    cells = random.choice(side * side, centres, replace=False)
    planted = np.column_stack(np.divmod(cells, side)) * 1000.0 + random.uniform(-200, 200, (centres, 2))
    return planted[np.arange(points) % centres] + random.normal(0, 100, (points, 2)), planted

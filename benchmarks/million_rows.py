"""Time and peak memory of `relsurf train` on a generated table of 20 columns.

python benchmarks/million_rows.py [ROWS] [csv|parquet]
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np


def write_table(path: Path, rows: int) -> None:
    """Orders, in which a code, a time, an address and two amounts are nearly all distinct."""
    import polars as pl

    random = np.random.default_rng(0)

    def numbered(word: str, count: int) -> pl.Series:
        return word + pl.Series(random.integers(count, size=rows)).cast(pl.String)

    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = ["".join(parts).title() for parts in random.choice(syllables, (3000, 3))]
    people = pl.Series([" ".join(pair) for pair in random.choice(words, (50_000, 2))])
    seconds = np.datetime64("2020-01-01", "ms") + random.integers(15e7, size=rows) * 1000
    columns = {
        "order id": "O-" + pl.int_range(rows, eager=True).cast(pl.String),
        "placed": pl.Series(seconds).dt.strftime("%F %T"),
        "ship date": pl.Series(seconds).dt.date(),
        "customer": people.gather(random.integers(len(people), size=rows)),
        "email": numbered("user", 10**8) + "@example.com",
        "city": pl.Series(words).gather(random.integers(len(words), size=rows)),
        **{name: numbered(f"{name} ", count) for name, count in _CATEGORIES.items()},
        "quantity": random.integers(1, 50, rows),
        "price": "$" + pl.Series(random.integers(100, 10**5, rows) / 100).cast(pl.String),
        "sales": random.integers(10**8, size=rows) / 100,
        "profit": random.normal(0, 5000, rows).round(2),
        "discount": random.integers(40, size=rows) / 100,
        "weight (kg)": random.integers(10**4, size=rows) / 10,
        "returned": pl.Series(["no", "yes"]).gather(random.integers(2, size=rows)),
    }
    getattr(pl.DataFrame(columns), f"write_{path.suffix[1:]}")(path)


_CATEGORIES = dict(region=8, country=60, segment=4, channel=3, category=30, product=20_000, rep=400)


def main(rows: str = "1000000", form: str = "csv") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"orders.{form}")
        # A child starts with its parent's peak memory, so the parent stays small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_table, path, int(rows)).result()
        start = time.perf_counter()
        command = [sys.executable, "-m", "spacy_relsurf", "train", path, "-o", Path(folder, "out")]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        print(
            f"{int(rows):,} rows: {time.perf_counter() - start:.0f} s, "
            f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1e6:.2f} GB"
        )
        sys.exit(os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Time to answer on 100 tables and 2,000 columns: python -m benchmarks.wide_schema

The tables are invented ones from pretraining/domains/, filled out with each other's columns.
"""

import logging
import statistics
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from pretraining.domains import Domain, TableSpec
from pretraining.invented_data import all_domains
from pretraining.materials import write_domain
from spacy_relsurf.training import train

TABLES, COLUMNS, QUESTIONS = 100, 20, 200


def wide_domain(rng: Random) -> Domain:
    flat = [d for d in all_domains() if len(d.tables) == 1 and d.dialogues]
    chosen = list({domain.tables[0].name.lower(): domain for domain in flat}.values())[:TABLES]
    spare = [c for d in flat for c in d.tables[0].columns if c.kind in ("text", "number", "date")]
    tables: list[TableSpec] = []
    for [table] in (domain.tables for domain in chosen):
        own = {c.header.lower(): c for c in table.columns if c.kind not in ("link", "links")}
        while len(own) < COLUMNS:
            own.setdefault((column := rng.choice(spare)).header.lower(), column)
        tables.append(replace(table, columns=list(own.values())[:COLUMNS]))
    return Domain("wide", tables, [dialogue for d in chosen for dialogue in d.dialogues])


def main() -> None:
    logging.disable(logging.WARNING)
    domain = wide_domain(rng := Random(0))
    with TemporaryDirectory() as scratch:
        write_domain(domain, Path(scratch), rng)
        started = time.process_time()
        nlp = train(scratch)
        print(f"{len(domain.tables)} tables trained in {time.process_time() - started:.0f} s")
    times = []
    for (text, _), *_ in rng.sample(domain.dialogues, QUESTIONS):
        started = time.process_time()
        nlp(text)
        times.append(1000 * (time.process_time() - started))
    cuts = statistics.quantiles(times[1:], n=100)
    print(f"median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms")


if __name__ == "__main__":
    main()

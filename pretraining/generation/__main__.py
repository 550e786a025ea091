"""`python -m pretraining.generation COUNT FILE...` prints that many dialogues on those domains."""

import sys
from pathlib import Path
from random import Random

from ..domains import read_domains
from . import generate

count, *names = sys.argv[1:]
domains = [domain for name in names for domain in read_domains(Path(name))]
rng = Random()
for _ in range(int(count)):
    for turn, (text, plan) in enumerate(generate(rng.choice(domains), rng)):
        sys.stdout.write(f"{'+' if turn else '?'} {text} => {plan}\n")

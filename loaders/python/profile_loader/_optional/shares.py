"""Assigning a unit to a variant, by weighted rendezvous hashing. docs/experiments.md has the method."""

from __future__ import annotations

from hashlib import sha256
from math import fsum, log

CONTROL = "control"


def _draw(experiment: str, arm: str, unit: str) -> float:
    """A number strictly between 0 and 1. 52 bits, so that adding the half is exact."""
    digest = sha256(f"{experiment}\0{arm}\0{unit}".encode(errors="surrogatepass")).digest()
    return ((int.from_bytes(digest[:8]) >> 12) + 0.5) / 2**52


def assign(experiment: str, shares: dict[str, float], unit: str) -> str:
    arms = shares | {CONTROL: 100 - fsum(shares.values())}
    scores = [(-log(_draw(experiment, arm, unit)) / share, arm) for arm, share in arms.items() if share > 0]
    return min(scores)[1]

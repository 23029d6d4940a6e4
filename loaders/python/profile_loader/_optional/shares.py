"""Drawing a unit into an overlay's share, or a variant. docs/bundle-format.md has the methods."""

from __future__ import annotations

from hashlib import sha256
from math import fsum, log

CONTROL = "control"


def _draw(experiment: str, arm: str, unit: str) -> float:
    """A number strictly between 0 and 1. 52 bits, so that adding the half is exact."""
    digest = sha256(f"{experiment}\0{arm}\0{unit}".encode(errors="surrogatepass")).digest()
    return ((int.from_bytes(digest[:8]) >> 12) + 0.5) / 2**52


def is_in(overlay: str, share: float, unit: str | None) -> bool:
    """A unit's number does not depend on the share, so to raise that drops nobody."""
    return _draw(overlay, "", unit) < share / 100 if unit else share >= 100


def assign(experiment: str, shares: dict[str, float], unit: str) -> str:
    """By weighted rendezvous hashing."""
    arms = shares | {CONTROL: 100 - fsum(shares.values())}
    scores = [(-log(_draw(experiment, arm, unit)) / share, arm) for arm, share in arms.items() if share > 0]
    return min(scores)[1]

"""Proving that a check holds for every run that a caller can get. prover.py is the way in."""

"""Measures Earmark beside its peers. `scripts/bench` runs it."""

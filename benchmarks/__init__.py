"""Benchmarks beside the peers. Run them with `python -m benchmarks`; see harness.py to add one."""

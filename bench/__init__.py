"""Benchmarks of extbuild beside its peers. Run `python -m bench --help` from the repository's root."""

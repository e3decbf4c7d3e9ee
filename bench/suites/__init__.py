"""One benchmark a file. `python -m bench NAME` finds `NAME.py` here; no list names them.

The first line of a benchmark's docstring is its title, and it has two functions:

    def prepare(bench: Bench) -> None: ...  # install and compile; nothing is timed
    def measure(bench: Bench) -> None: ...  # time, then write to `bench.report`

The two may run in different invocations, so they share nothing but the files under `bench.work`.
"""

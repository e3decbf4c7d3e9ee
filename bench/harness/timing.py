"""Interleaved trials and their statistics."""

import random
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from bench.harness.process import Usage

T = TypeVar("T")


@dataclass(frozen=True)
class Samples:
    """Repeated readings of one quantity."""

    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def spread(self) -> float:
        """Half the interquartile range, in the readings' unit."""
        if len(self.values) < 2:
            return 0.0
        low, _, high = statistics.quantiles(self.values, method="inclusive")
        return (high - low) / 2


@dataclass(frozen=True)
class Timing:
    """One contender's result in a race."""

    seconds: Samples
    peak_bytes: int


def interleave(trials: Mapping[str, Callable[[], T]], rounds: int) -> dict[str, list[T]]:
    """Run each trial once a round, in a new order each time.

    A machine's speed drifts, so only figures that were taken in turns can be compared.
    A short trial also feels what ran before it, so none may always follow the same one.
    """
    names, order = list(trials), random.Random(0)
    results: dict[str, list[T]] = {name: [] for name in names}
    for _ in range(rounds):
        for name in names:
            results[name].append(trials[name]())
        order.shuffle(names)
    return results


def race(trials: Mapping[str, Callable[[], Usage]], rounds: int) -> dict[str, Timing]:
    """Interleave trials. Each sets itself up, then returns the Usage of the part that counts."""
    return {
        name: Timing(Samples([run.seconds for run in runs]), max(run.peak_bytes for run in runs))
        for name, runs in interleave(trials, rounds).items()
    }


def speedup(timings: Mapping[str, Timing], ours: str, *peers: str) -> float | None:
    """How many times faster `ours` is than the fastest of `peers`; None if either did not run."""
    theirs = [timings[peer].seconds.median for peer in peers if peer in timings]
    if ours not in timings or not theirs:
        return None
    return min(theirs) / timings[ours].seconds.median


def slowdown(timings: Mapping[str, Timing], ours: str, *peers: str) -> float | None:
    """The inverse of `speedup`: our time over that of the fastest of `peers`."""
    ratio = speedup(timings, ours, *peers)
    return None if ratio is None else 1 / ratio

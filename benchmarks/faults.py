"""Whether early attempts let through a fault that the last attempt of `check` would notice.

    python benchmarks/faults.py [--seeds 8]

Each fault stops one of a learner's rates from falling with T, so regret turns linear in long games.
The table counts the seeds on which its upper bound still passed: after an early
attempt, after any attempt, and when it is tested as a learner that the user chose.
"""

import argparse
from dataclasses import dataclass

import fbtool
from fbtool.learners.problem import problem_for
from fbtool.sim.checking.claims import Claim, claims_in
from fbtool.sim.checking.sequential import SequentialTest
from fbtool.sim.execution.dispatcher import Dispatcher

FAULTS = [
    ("bandit", "oblivious", "g", (0, 0.002, 0.003)),
    ("cycle", "oblivious", "g", (0, 0.015, 0.02)),
    ("bandit", "switching", "g", (0, 0.07, 0.1)),
]


@dataclass(frozen=True, eq=False)
class Faulty(Claim):
    rate: str = ""
    floor: float = 0

    def plans(self, horizon):
        (plan,) = super().plans(horizon)
        floored = max(plan.parameters[self.rate], self.floor)
        return [plan.with_parameters(**{self.rate: floored})]


def passes(claim, seeds, thorough):
    """For each seed that passes, whether it did so early."""
    found = []
    for seed in seeds:
        dispatcher, test = Dispatcher(), SequentialTest(claim, seed, 1, thorough)
        dispatcher.execute([test.procedure()], lambda: None)
        if dispatcher.findings[0].verdict == "consistent":
            found.append(test.attempts_left > 0)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=8)
    seeds = range(parser.parse_args().seeds)
    print("| graph | adversary | floor | passed early | passed in all | as a chosen learner |")
    print("|---|---|--:|--:|--:|--:|")
    for family, column, rate, floors in FAULTS:
        problem = problem_for(fbtool.analyze(fbtool.generate(family, 3)), column, None)
        true = claims_in(problem, None)[0]
        for floor in floors:
            claim = Faulty(**vars(true), rate=rate, floor=floor)
            usual, last = (passes(claim, seeds, thorough) for thorough in (False, True))
            counts = f"{sum(usual)} | {len(usual)} | {len(last)}"
            print(f"| {family} 3 | {column} | {floor} | {counts} |", flush=True)


if __name__ == "__main__":
    main()

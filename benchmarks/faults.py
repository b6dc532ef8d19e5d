"""Whether early looks let through a fault that the last look of `check` would notice.

    python benchmarks/faults.py [--seeds 8]

Each fault stops one of a learner's rates from falling with T, so regret turns linear in long games.
The table counts the seeds on which its upper bound was still called consistent.
"""

import argparse
from dataclasses import dataclass, replace

import fbtool
from fbtool.learners.problem import problem_for
from fbtool.sim.checking.claims import Claim, claims_in
from fbtool.sim.checking.trial import Trial
from fbtool.sim.execution.runner import Runner

FAULTS = [
    ("bandit", "oblivious", "g", (0, 0.002, 0.003, 0.0055)),
    ("cycle", "oblivious", "g", (0, 0.02, 0.03)),
    ("bandit", "switching", "g", (0, 0.004, 0.008)),
]


@dataclass(frozen=True, eq=False)
class Faulty(Claim):
    rate: str = ""
    floor: float = 0

    def plans(self, horizon):
        (plan,) = super().plans(horizon)
        floored = max(plan.parameters[self.rate], self.floor)
        return [replace(plan, parameters={**plan.parameters, self.rate: floored})]


def passes(claim, seeds, thorough):
    found = []
    for seed in seeds:
        runner = Runner(None, None, None, {})
        runner.run([Trial(claim, seed, 1, thorough).study()], lambda: None)
        found.append(runner.findings[0].verdict == "consistent")
    return sum(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=8)
    seeds = range(parser.parse_args().seeds)
    print("| graph | adversary | floor | passed with early looks | with the last alone |")
    print("|---|---|--:|--:|--:|")
    for family, column, rate, floors in FAULTS:
        problem = problem_for(fbtool.analyze(fbtool.generate(family, 3)), column, None)
        true = claims_in(problem, None)[0]
        for floor in floors:
            claim = Faulty(**vars(true), rate=rate, floor=floor)
            early, last = (passes(claim, seeds, thorough) for thorough in (False, True))
            print(f"| {family} 3 | {column} | {floor} | {early} | {last} |", flush=True)


if __name__ == "__main__":
    main()

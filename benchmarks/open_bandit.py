"""`evaluate` against the estimators of the `obp` package, on its Open Bandit Dataset sample.

    pip install --no-deps --target FOLDER obp
    pip install --target FOLDER scikit-learn
    python benchmarks/open_bandit.py FOLDER

The data, by ZOZO, Inc., comes with the package. For each of its six logs and each item, this
evaluates the policy that always shows that item. `plain` should equal obp's inverse probability
weighting, and `mean` its self-normalized form, unless that lies outside the interval.
"""

import argparse
import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pandas as pd

import fbtool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds the package obp")
    folder = parser.parse_args().folder
    sys.path.append(str(folder))
    # obp imports its learners, torch and seaborn, none of which the estimators below use.
    sys.modules.update(torch=MagicMock(Tensor=MagicMock), seaborn=MagicMock())
    sys.modules["obp.policy"] = MagicMock()
    from obp.ope import InverseProbabilityWeighting, SelfNormalizedInverseProbabilityWeighting

    estimators = InverseProbabilityWeighting(), SelfNormalizedInverseProbabilityWeighting()
    print("| log | items | largest difference: unbiased | mean | median width | with fixed means |")
    print("|---|--:|--:|--:|--:|--:|")
    for path in sorted(folder.glob("obp/dataset/obd/*/*/*.csv")):
        if path.stem == "item_context":
            continue
        log = pd.read_csv(path).rename(columns={"item_id": "action", "click": "reward"})
        count, differences = log.action.max() + 1, []
        values = fbtool.evaluate(np.eye(count), log).actions
        for item in log.action.unique():
            policy = np.zeros((len(log), count, 3))
            policy[:, item] = 1
            plain, mean = (
                estimator.estimate_policy_value(
                    reward=log.reward.to_numpy(),
                    action=log.action.to_numpy(),
                    position=log.position.to_numpy() - 1,
                    pscore=log.propensity_score.to_numpy(),
                    action_dist=policy,
                )
                for estimator in estimators
            )
            differences.append((values[str(item)].plain - plain, values[str(item)].mean - mean))
        plain, mean = np.abs(differences).max(axis=0)
        width = np.median([value.high - value.low for value in values.values()])
        steady = np.median([value.steady_high - value.steady_low for value in values.values()])
        name = f"{path.parent.parent.name}, {path.stem}"
        print(f"| {name} | {count} | {plain:.1e} | {mean:.1e} | {width:.2f} | {steady:.2f} |")


if __name__ == "__main__":
    main()

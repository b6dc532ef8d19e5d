"""Race fbtool against networkx, igraph, CP-SAT, HiGHS and KaMIS, to a proved α and δ.

    python benchmarks/race.py DATA_FOLDER --save peers.json
    python benchmarks/race.py DATA_FOLDER --reuse peers.json --problem delta --set tuning
    python benchmarks/race.py DATA_FOLDER --prove

The folder holds graph files and an `expected.tsv`. The peers come with the `benchmarks` extra.
The exit status is 1 if two answers disagree, or if --prove leaves a value unproved.
"""

import json
import statistics
import sys
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

import click

from race_instances import GROUPS, Edges, Instance, families, from_folder
from race_runner import FBTOOL, Run, Runner
from race_solvers import PEERS

LOSS_RATIO = 1.5
NOTICEABLE_SECONDS = 0.01
PROVING_SECONDS = 60
SYMBOLS = {"alpha": "α", "delta": "δ", "looped_gamma": "γ with self-loops"}


@dataclass(frozen=True)
class Heat:
    instance: Instance
    problem: str
    ours: Run
    peer: Run

    @property
    def decided(self) -> bool:
        return self.ours.proved or self.peer.proved

    @property
    def speed_up(self) -> float:
        return self.peer.seconds / self.ours.seconds

    @property
    def lost(self) -> bool:
        slow = self.speed_up * LOSS_RATIO < 1 and self.ours.seconds > NOTICEABLE_SECONDS
        return self.peer.proved and (slow or not self.ours.proved)


@click.command(help=__doc__.replace("\n\n    ", "\n\n\b\n    ", 1))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--problem", type=click.Choice(list(SYMBOLS)), help="Only this number.")
@click.option("--name", "names", multiple=True, help="Only instances whose name holds this.")
@click.option("--group", "groups", multiple=True, type=click.Choice(GROUPS))
@click.option("--set", "subset", type=click.Choice(["all", "tuning", "held-out"]), default="all")
@click.option("--cap", type=click.FloatRange(0, min_open=True), help="Seconds: 2, or 60 to prove.")
@click.option("--save", type=click.Path(path_type=Path), help="Write the peers' times here.")
@click.option("--reuse", type=click.Path(exists=True, path_type=Path), help="Read them from here.")
@click.option("--prove", is_flag=True, help="Only prove every expected value, with fbtool.")
def main(
    folder: Path,
    problem: str | None,
    names: tuple[str, ...],
    groups: tuple[str, ...],
    subset: str,
    cap: float | None,
    save: Path | None,
    reuse: Path | None,
    prove: bool,
) -> None:
    if not (folder / "expected.tsv").exists():
        raise click.UsageError(f"{folder} holds no expected.tsv")
    entries = [
        (instance, asked)
        for instance in [*from_folder(folder), *families()]
        for asked in (instance.expected if prove else instance.problems)
        if problem in (None, asked)
        and (not names or any(name in instance.name for name in names))
        and (not groups or instance.group in groups)
        and subset in ("all", "held-out" if instance.held_out else "tuning")
    ]
    if not entries:
        raise click.UsageError("no instance passes these filters")
    with closing(Runner()) as runner:
        if prove:
            faults = prove_all(runner, entries, cap or PROVING_SECONDS)
        else:
            saved = json.loads(reuse.read_text()) if reuse else {}
            faults = race_all(runner, entries, cap or 2, saved)
            if save:
                save.write_text(json.dumps(saved, indent=1))
    sys.exit("\n".join(faults) or 0)


def prove_all(runner: Runner, entries: list[tuple[Instance, str]], limit: float) -> list[str]:
    print("| instance | number | expected | fbtool | seconds |\n|---|---|--:|--:|--:|")
    faults = []
    for instance, problem in entries:
        run = runner.run(FBTOOL, problem, instance.build(), limit)
        expected = instance.expected[problem]
        print_row(instance.name, SYMBOLS[problem], expected, value_of(run), f"{run.seconds:.3g}")
        faults += disagreements(instance, problem, [run])
        if not run.proved:
            faults.append(f"{instance.name}: {SYMBOLS[problem]} is not proved in {limit:g} s")
    return faults


def race_all(
    runner: Runner, entries: list[tuple[Instance, str]], cap: float, saved: dict[str, dict]
) -> list[str]:
    """Print the table. Peers run only where `saved` has no time, and their times are added."""
    print("| instance | group | number | value | fbtool, s | best peer | peer, s | speed-up |")
    print("|---|---|---|--:|--:|---|--:|--:|")
    heats, faults = [], []
    for instance, own in groupby(entries, key=lambda entry: entry[0]):
        graph = instance.build()
        for _, problem in own:
            key = f"{problem} {instance.name}"
            runs = [Run(**saved[key])] if key in saved else run_peers(runner, problem, graph, cap)
            proved = [run for run in runs if run.proved]
            peer = min(proved, key=lambda run: run.seconds, default=runs[0])
            saved[key] = asdict(peer)
            # Where a peer finished, fbtool runs on, or the cap would hide the size of a loss.
            limit = max(LOSS_RATIO * max(cap, peer.seconds), PROVING_SECONDS * peer.proved)
            ours = runner.run(FBTOOL, problem, graph, limit)
            heats.append(Heat(instance, problem, ours, peer))
            faults += disagreements(instance, problem, [ours, *runs])
            print_heat(heats[-1])
    print_summary(heats)
    return faults


def run_peers(runner: Runner, problem: str, graph: Edges, cap: float) -> list[Run]:
    runs = []
    for solver in PEERS[problem]:
        run = runner.run(solver, problem, graph, cap)
        runs.append(run if run.proved else Run(solver, cap))
        cap = min(cap, runs[-1].seconds)
    return runs


def disagreements(instance: Instance, problem: str, runs: list[Run]) -> list[str]:
    intervals = {run.solver: (run.lower, run.upper) for run in runs if run.lower is not None}
    if problem in instance.expected:
        intervals["expected"] = (instance.expected[problem],) * 2
    lowers, uppers = ([ends[side] for ends in intervals.values()] for side in (0, 1))
    if intervals and max(lowers) > min(uppers):
        return [f"{instance.name}: answers for {SYMBOLS[problem]} disagree: {intervals}"]
    return []


def value_of(run: Run) -> str:
    return str(run.lower) if run.proved else f"{run.lower} to {run.upper}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heat(heat: Heat) -> None:
    ours, peer = heat.ours, heat.peer
    sign = "> " if not peer.proved else "< " if not ours.proved else ""
    print_row(
        heat.instance.name + ("*" if heat.instance.held_out else ""),
        heat.instance.group,
        SYMBOLS[heat.problem],
        value_of(ours),
        f"{'' if ours.proved else '> '}{ours.seconds:.3g}",
        peer.solver if peer.proved else "none",
        f"{'' if peer.proved else '> '}{peer.seconds:.3g}",
        f"{sign}{heat.speed_up:,.2f}" if heat.decided else "–",
    )


def mean_and_least(heats: list[Heat]) -> tuple[str, str]:
    """The time at which fbtool was stopped says nothing of how much longer it needed."""
    if not all(heat.ours.proved for heat in heats):
        return "–", "–"
    ratios = [heat.speed_up for heat in heats]
    return f"{statistics.geometric_mean(ratios):,.1f}", f"{min(ratios):,.2f}"


def print_summary(heats: list[Heat]) -> None:
    print(
        "\nA star marks an instance held out from tuning. Each peer is capped at the best time "
        "before it. Where none finished, the best counts as taking the cap, which understates the "
        "speed-up. Instances that nobody proved are left out of the means. A set in which only a "
        "peer proved some value has no mean.\n"
    )
    print("| number | instances | count | nobody proved | geometric mean speed-up | least |")
    print("|---|---|--:|--:|--:|--:|")
    for problem in PEERS:
        own = [heat for heat in heats if heat.problem == problem]
        sets = {group: [heat for heat in own if heat.instance.group == group] for group in GROUPS}
        sets["held out"] = [heat for heat in own if heat.instance.held_out]
        for label, members in sets.items():
            if decided := [heat for heat in members if heat.decided]:
                counts = len(decided), len(members) - len(decided)
                print_row(SYMBOLS[problem], label, *counts, *mean_and_least(decided))
    losses = [
        f"{SYMBOLS[heat.problem]} of {heat.instance.name} ({heat.peer.solver})"
        for heat in heats
        if heat.lost
    ]
    print(
        f"\nLosses (over {NOTICEABLE_SECONDS * 1000:g} ms, and {LOSS_RATIO} times slower than a "
        f"peer): {'; '.join(losses) or 'none'}."
    )


if __name__ == "__main__":
    main()

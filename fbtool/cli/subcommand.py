"""What every subcommand shares: `--help` under headings, and no option given twice."""

from collections import Counter

import click

from fbtool.errors import FbtoolError

_OTHER = "Options"
_HEADINGS = {
    _OTHER: "",
    "Learners": "--learner --set --batch --rate --exploration",
    "The game": "--horizon --adversary --memory --switching-cost --feedback --delay",
    "Losses or rewards": "--losses --resample --means --noise --candidates --rewards --range",
    "Edges to buy": "--costs --budget",
    "Runs and random draws": "--runs --sweep --effort --seed --jobs --scheduler --results",
    "Output": "--verbose --json --output --goal --only --plot --csv --rows --table",
    "Reading and solving the graph": "--undirected --self-loops --weights --format --header "
    "--columns --delimiter --encoding --time-limit",
}
"""The flags under each heading. A flag that is not named here goes under the first."""

_LEARNERS = {
    "centred": "for any observable graph; it subtracts a constant from each loss to lower variance",
    "guarded": "plays the action that looks best, and falls back on centred to keep a guarantee",
    "batched-centred": "keeps each action for many rounds, against switching costs or memory",
    "batched-guarded": "the same for guarded",
    "batched-exp3g": "the same for exp3g",
    "exp3g": "Exp3 for feedback graphs, with uniform exploration",
    "robust": "its guarantee also holds for single runs, and if losses react to the learner",
    "per-node-rates": "for edges that work only with some probability",
    "lazy-revealing": "now and then plays an action that shows every loss, and seldom switches",
    "label-efficient": "needs every loss shown; learns from a random sample of the rounds",
    "hedge": "exponential weights, when every action shows every loss",
    "dartboard": "a form of Hedge that seldom switches",
    "coupled-hedge": "Hedge that switches as seldom as its probabilities allow",
    "lazy-leader": "needs every loss shown; plays the best total plus noise, and seldom switches",
    "lazy-exploration": "now and then plays actions that together show every loss",
    "comparison-probing": "for ordered actions, each of which shows its own and all later losses",
    "probing-hedge": "Hedge over blocks of rounds, which looks at each loss once a block",
    "exp3": "the classic bandit algorithm, which uses only its own action's loss",
    "exp3-set": "Exp3 that uses all the losses shown",
    "exp3-ix": "the same, with implicit exploration",
    "tsallis-inf": "a bandit algorithm that suits both random and adversarial losses",
    "q-ftrl": "follow the regularised leader, with Tsallis entropy, on all the losses shown",
    "ucb-n": "upper confidence bounds, from all the losses shown",
    "ts-n": "Thompson sampling, from all the losses shown",
    "ucb-maxn": "plays the best-looking action that shows the loss of UCB-N's choice",
    "ts-maxn": "the same for TS-N",
    "epsilon-greedy-lp": "ε-greedy that explores as a linear program on the graph says",
    "follow-the-leader": "plays the least mean loss so far, after a little exploration",
    "uniform": "a random action in each round; it does not learn",
    "constant": "always the same action; it does not learn",
}
"""What `--help` adds to a learner's title. A learner that is not named here has only its title."""


class Subcommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse an option that holds one value and is given twice: click would keep the last."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        options = [param for param in given if isinstance(param, click.Option)]
        for option, uses in Counter(options).items():
            is_switch = option.is_flag and not option.secondary_opts
            if uses > 1 and not (option.multiple or is_switch or ctx.resilient_parsing):
                flags = "/".join([option.opts[-1], *option.secondary_opts])
                raise FbtoolError(f"{flags} is given {uses} times, but takes one value")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        heading_of = {flag: title for title, flags in _HEADINGS.items() for flag in flags.split()}
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in _HEADINGS}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                groups[heading_of.get(option.opts[-1], _OTHER)].append(record)
        if groups["Learners"]:
            from fbtool.learners.algorithms import LEARNERS

            groups["Names of learners, which docs/learners.md describes"] = [
                (name, ": ".join(filter(None, (LEARNERS[name].title, _LEARNERS.get(name)))))
                for name in {**_LEARNERS, **LEARNERS}
            ]
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=22)

"""`--help` with its options under headings, and with the list of learners."""

import click

_OTHER = "Options"
_HEADINGS = {
    _OTHER: "",
    "Learners": "--learner --set --batch --rate --exploration",
    "The game": "--horizon --adversary --memory --switching-cost --feedback --delay",
    "Losses or rewards": "--losses --resample --means --noise --candidates --rewards --range",
    "Running the games": "--runs --sweep --effort --seed --jobs --scheduler --results",
    "Output": "--verbose --json --output --goal --only --plot --csv --rows --table",
    "Reading and solving the graph": "--undirected --self-loops --weights --format --header "
    "--columns --delimiter --encoding --time-limit",
}
"""The flags under each heading. A flag that is not named here goes under the first."""


class GroupedHelp(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        heading_of = {flag: title for title, flags in _HEADINGS.items() for flag in flags.split()}
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in _HEADINGS}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                groups[heading_of.get(option.opts[-1], _OTHER)].append(record)
        if groups["Learners"]:
            from fbtool.learners.algorithms import LEARNERS

            names = [(name, learner.title) for name, learner in LEARNERS.items()]
            groups["Names of learners, which docs/learners.md describes"] = names
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=22)

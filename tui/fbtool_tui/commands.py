"""The command palette's entries, which follow the state of the app."""

from collections.abc import Iterator
from functools import partial

from textual.app import SystemCommand

from fbtool_tui.screens.workspace import TABS, Workspace


def commands(workspace: Workspace) -> Iterator[SystemCommand]:
    session = workspace.session
    history, unproved = session.history, not session.version.proved
    entries: list[tuple[str, str, str, object]] = [
        ("Open a file", "Ctrl+O", "app.open", True),
        ("Gallery of examples and families", "g", "app.gallery", True),
        ("Save the graph", "Ctrl+S", "app.save", True),
        ("Save the graph as", "Under another name, or in another format", "app.save_as", True),
        ("Export results", "Ctrl+E: a report, JSON, a table or a figure", "app.export", True),
        ("Evaluate a log", "E: what each action would have earned", "app.evaluate", True),
        ("Undo", "u", "step(-1)", history.can_step(-1)),
        ("Redo", "U", "step(1)", history.can_step(1)),
        ("Find a node", "/", "find_node", True),
        ("Set the edge's probability", "w: the one under the cursor", "set_probability", True),
        ("Add a node", "a", "add_node", True),
        ("Rename the node", "r: the one in the cursor's row", "rename_node", True),
        (
            "Remove the node",
            "x: the one in the cursor's row",
            "remove_node",
            session.graph.node_count > 1,
        ),
        (
            "Add every self-loop",
            "Each action shows its own loss",
            "loop_all",
            not session.graph.looped.all(),
        ),
        ("Make the graph undirected", "Each edge goes both ways", "make_undirected", True),
        ("Keep solving", "L: prove the exact numbers, with no time limit", "solve_on", unproved),
        ("Stop", "Esc: keep what has been found so far", "stop", session.jobs.labels),
        *(
            (f"Show {title}", str(key), f"show('{tab}')", tab != workspace.tab)
            for key, (tab, title) in enumerate(TABS.items(), 1)
        ),
        (
            f"{'Light' if workspace.app.current_theme.dark else 'Dark'} theme",
            "t",
            "app.switch_theme",
            True,
        ),
        ("Help", "F1", "help", True),
        ("Quit", "Ctrl+Q", "app.quit", True),
    ]
    for title, remark, action, offered in entries:
        if offered:
            yield SystemCommand(
                title, remark, partial(workspace.call_later, workspace.run_action, action)
            )

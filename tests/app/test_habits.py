"""Help, the palette, themes, and the command that starts the app."""

from click.testing import CliRunner

from fbtool.cli.main import cli
from fresh_process import modules_loaded_by


async def test_help_is_for_the_focused_pane(start):
    async with start("a>a b>b") as user:
        for keys, definition in (
            ([], "its own loss only if it has a self-loop"),
            (["4"], "An upper bound is what some learner"),
            (["5"], "If every outside node has an observer"),
            (["p"], "If every outside node has an observer"),
            (["g"], "A feedback graph describes more general"),
        ):
            await user.press(*keys, "f1")
            await user.until(lambda text=definition: text in user.reads())
            await user.press("escape")
            assert definition not in user.reads()


async def test_the_palette_follows_the_state_and_runs_commands(start):
    async with start("a>b b>a") as user:

        def offered():
            return [entry.title for entry in user.app.get_system_commands(user.app.workspace)]

        assert "Add every self-loop" in offered() and "Undo" in offered()
        await user.press("ctrl+p")
        await user.type("every self")
        await user.until(
            lambda: "Key: A" in user.reads() and "Quit" not in user.reads("CommandList")
        )
        await user.press("enter")
        await user.until(lambda: "full-information" in user.reads())
        assert "Add every self-loop" not in offered()


async def test_the_theme_reaches_the_widgets_that_draw_themselves(start):
    async with start("a>a b>b") as user:

        def backgrounds():
            cells = (user.app.screen.get_style_at(x, 12) for x in (5, 40))
            return [sum(style.bgcolor.get_truecolor()) // 3 for style in cells]

        assert max(backgrounds()) < 60
        await user.press("t")
        assert min(backgrounds()) > 200


def test_the_command_refuses_a_bad_file_and_a_missing_terminal(tmp_path):
    missing = CliRunner().invoke(cli, ["tui", str(tmp_path / "none.txt")])
    assert missing.exit_code == 2 and "cannot read" in missing.stderr
    scripted = CliRunner().invoke(cli, ["tui"])
    assert scripted.exit_code == 2 and "needs a terminal" in scripted.stderr


def test_the_first_screen_needs_no_heavy_library():
    loaded = modules_loaded_by("import fbtool.cli.tui, fbtool_tui.launch")
    assert "fbtool_tui.app" in loaded
    assert not loaded & {"sympy", "numba", "matplotlib", "networkx", "fbtool.sim", "plotille"}

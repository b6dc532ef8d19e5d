"""The Graph tab: edit the matrix, and watch the regime change."""

from decimal import ROUND_CEILING as CEILING

import numpy as np

from fbtool import FeedbackGraph, analyze, generate
from fbtool.text import amount

BANDIT = "a>a b>b c>c"
ROOMY = (160, 48)


async def test_one_edge_changes_the_class_the_numbers_and_the_table(start):
    async with start("a>a b>b", ROOMY) as user:
        assert "bandit α = 2 δ = 0" in user.reads("Verdict")
        assert "▸ bandit" in user.reads("Table1")
        await user.press("right")
        assert user.reads("Hint") == "add a → b ⇒ strongly revealing: regret √T (switching)"
        await user.press("space")
        assert "revealing α = 1 δ = 0" in user.reads("Verdict")
        assert "switching √T ▼" in user.reads("Verdict") and "was bandit" in user.reads("Verdict")
        assert "▸ revealing" in user.reads("Table1") and "▸ bandit" not in user.reads("Table1")
        assert "example (edited) 2 nodes, 3 edges" in user.reads("Title")
        await user.press("u")
        assert "bandit α = 2" in user.reads("Verdict") and "edited" not in user.reads("Title")
        await user.press("U")
        assert "revealing α = 1" in user.reads("Verdict")


async def test_nodes_are_marked_by_observability_without_colour(start):
    async with start("a>a a>b c>a") as user:
        matrix = user.reads("Matrix")
        assert "● a" in matrix and "◐ b" in matrix and "○ c" in matrix
        await user.press("down")
        assert "b is weakly observable: it has no self-loop, and c does not" in user.reads("#node")
        await user.press("s")
        assert "● b" in user.reads("Matrix")


async def test_a_key_sets_a_probability_and_the_bounds_follow(start):
    async with start("a>a b>b", ROOMY) as user:
        await user.press("w", "2", "enter")
        assert "from 0 to 1" in user.reads()
        await user.press("backspace", *"0.25", "enter")
        assert ".25" in user.reads("Matrix") and "probability 0.25" in user.reads("Hint")
        guarantees = [
            amount(analyze([[chance, 0], [0, 1]]).bounds.best("oblivious", "upper").value, CEILING)
            for chance in (0.25, 1)
        ]
        assert [text in user.reads("Table1") for text in guarantees] == [True, False]
        await user.press("u")
        assert [text in user.reads("Table1") for text in guarantees] == [False, True]


async def test_the_mouse_toggles_cells_and_changes_tabs(start):
    async with start(BANDIT) as user:
        await user.click("↺", "Matrix")
        assert "unobservable" in user.reads("Verdict") and "○ a" in user.reads("Matrix")
        await user.click("● c", "Matrix")
        assert "c is strongly observable" in user.reads("#node") and "2 edges" in user.reads()
        await user.click("2 Structure")
        assert "independence number" in user.reads()


async def test_add_rename_and_remove_nodes(start):
    async with start(BANDIT) as user:
        await user.press("a")
        for refused, why in ((" ", "cannot be blank"), (" b ", "there is a node b already")):
            await user.type(refused)
            await user.press("enter")
            assert why in user.reads()
        await user.type("[/b]")
        await user.press("enter")
        assert "○ [/b]" in user.reads("Matrix") and "4 nodes" in user.reads("Title")
        await user.press("r")
        await user.type("[red]x")
        await user.press("enter")
        assert "○ [red]x" in user.reads("Matrix") and "[/b]" not in user.reads()
        await user.press("x", "x", "x")
        assert "trivial" in user.reads("Verdict")
        await user.press("x")
        assert user.messages == ["a graph needs at least one node"]
        await user.press("ctrl+z", "ctrl+z", "ctrl+z")
        assert "[red]x" in user.reads("Matrix")


async def test_the_drawing_shows_direction_and_self_loops(start):
    async with start("a>a a>b") as user:
        drawing = user.reads("Drawing")
        assert drawing.count("↺") == 1 and "▶ ● b" in drawing and "◀" not in drawing
        await user.press("down", "space", "s")
        drawing = user.reads("Drawing")
        assert drawing.count("↺") == 2 and "● a ◀" in drawing and "▶ ● b" in drawing


async def test_a_large_graph_scrolls_and_can_be_searched(start):
    nodes = np.arange(5000)
    ring = FeedbackGraph([f"n{node}" for node in nodes], nodes, (nodes + 7) % 5000)
    async with start(ring, time_limit=0) as user:
        await user.press("end")
        assert "◐ n4999" in user.reads("Matrix") and "add n4999 → n4999" in user.reads("Hint")
        await user.press("slash")
        await user.type("N321")
        assert "◐ n321 ◐ n3210 ◐ n3211" in user.reads("#matches")
        await user.press("down", "enter")
        assert "◐ n3210" in user.reads("Matrix") and "n4999" not in user.reads("Matrix")
        assert user.reads("#neighbours") == "Sees (1): n3217 Seen by (1): n3203"


async def test_the_cursor_stays_on_its_cell_while_scrolling_sideways(start):
    async with start(generate("cycle", 40)) as user:
        await user.press("end", "up", "pageup", "shift+left", "end", "up")
        assert user.reads("Hint").startswith("remove 38 → 39")
        assert user.reads("Matrix").split("◐ 38")[1].split("◐ 39")[0].count("■") == 1
        await user.click("■", "Matrix")
        assert "39 edges" in user.reads("Title")


async def test_the_top_and_bottom_lines_are_whole_on_a_narrow_screen(start):
    async with start("日本語のノード>b b>b c>c") as user:
        await user.press("down", "left")
        assert user.reads("Hint").endswith(
            "weakly-observable: regret T^(2/3) (oblivious, switching, memory)"
        )
    async with start("a>a a>b a>c b>b b>c c>c") as user:
        await user.press("down", "s")
        assert "oblivious T^(2/3) ▲" in user.reads("Verdict")
        assert user.reads("Verdict").endswith("was revealing")
    async with start(generate("random", 400, probability=0.05), (72, 24), time_limit=0) as user:
        assert user.reads("Title").endswith("edges not exact yet: press L")


async def test_the_editing_keys_are_shown_in_the_footer_or_beside_the_node(start):
    async with start(BANDIT, footer=True) as user:
        assert "space Toggle" in user.reads("Footer") and "^q Quit" in user.reads("Footer")
        assert "s self-loop r rename x remove" in user.reads("#node")

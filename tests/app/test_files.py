"""Opening, saving, exporting and quitting."""

import json
from pathlib import Path

import pytest
from textual import events

from fbtool import FeedbackGraph, read_graph


@pytest.fixture
def bandit(tmp_path):
    path = tmp_path / "bandit.txt"
    path.write_text("a a\nb b\n")
    return path


async def test_the_gallery_previews_examples_and_builds_families(start):
    async with start() as user:
        assert "second-price auction" in user.reads("#preview")
        assert "revealing α = 1 δ = 0" in user.reads("#preview")
        await user.press("down")
        assert "bandit α = 4 δ = 0" in user.reads("#preview")
        await user.press("enter")
        assert "ad-placement.txt 4 nodes" in user.reads("Title")
        await user.press("ctrl+s")
        assert "Save the graph" in user.reads()  # Never over the example itself.
        await user.press("escape", "g", *"looped-c", "tab")
        assert "The looped-cycle family" in user.reads("#preview")
        await user.type("many")
        await user.press("enter")
        assert "many is not a whole number" in user.reads("#preview")
        await user.type("12")
        await user.press("enter")
        assert "looped-cycle-12 12 nodes, 24 edges" in user.reads("Title")
        assert "non-revealing α = 6" in user.reads("Verdict")


async def test_typing_searches_the_gallery(start):
    async with start() as user:
        await user.press(*"AUCt")
        assert "reserve-prices" in user.reads("#matches")
        assert "bandit" not in user.reads("#matches")
        await user.press("[", "enter")
        assert "No graph mentions AUCt[." in user.reads("#preview")
        await user.press("backspace")
        assert "second-price auction" in user.reads("#preview")
        await user.press("escape", *"star", "space", *"lo", "enter")
        assert "loopy-star-5 5 nodes" in user.reads("Title")


async def test_the_browser_walks_folders_and_a_bad_file_changes_nothing(start, bandit, tmp_path):
    folder = tmp_path / "[b]more"
    folder.mkdir()
    (folder / "[i]spam.txt").write_text("x x\nx y\n")
    (folder / "blank.txt").write_text("\n")
    async with start(bandit) as user:
        await user.press("space", "ctrl+o")
        assert user.reads("#matches") == "../ [b]more/ bandit.txt"
        await user.press("down", "enter", "b", "l", "enter")
        assert "no nodes" in user.messages[-1] and "bandit.txt (edited)" in user.reads("Title")
        await user.press("ctrl+o")
        await user.click("[i]spam.txt")
        assert "bandit.txt has edits that are not saved" in user.reads()
        await user.press("d")
        assert "[i]spam.txt 2 nodes" in user.reads("Title") and "● y" in user.reads("Matrix")
        assert not user.messages  # The complaint was about another file.
        await user.press("ctrl+o")
        user.app.post_message(events.Paste(str(bandit)))  # After the folder that is suggested.
        await user.press("end", "enter")
        assert "bandit.txt 2 nodes" in user.reads("Title")
    assert bandit.read_text() == "a a\nb b\n"


async def test_saving_keeps_isolated_nodes_and_awkward_labels(start, bandit):
    async with start(bandit) as user:
        await user.press("a")
        await user.type('# "lone" [/b]')
        await user.press("enter", "ctrl+s")
        assert user.messages == ["Saved bandit.txt."] and "edited" not in user.reads("Title")
        await user.press("u")
        assert "edited" in user.reads("Title")
    expected = FeedbackGraph.from_edges([("a", "a"), ("b", "b")], ["a", "b", '# "lone" [/b]'])
    assert read_graph(bandit).graph == expected
    assert list(bandit.parent.iterdir()) == [bandit]


async def test_saving_asks_before_it_loses_what_the_file_holds(start, bandit):
    bandit.write_text(text := "# From the pilot study\na a 0.5\nb b 2\n")
    async with start(bandit) as user:
        await user.press("space", "ctrl+s")
        assert "This will be lost: comments, extra columns." in user.reads(".dialog")
        await user.press("enter", "ctrl+s", "e", "enter")
        assert "bandit.txt exists" in user.reads(".dialog")
        await user.press("escape")
        assert bandit.read_text() == text and "edited" in user.reads("Title")
        await user.press("ctrl+s", "r")
        assert list(read_graph(bandit).graph.edges()) == [("b", "b")]
        bandit.write_text("someone else\n")
        await user.press("ctrl+s")
        assert "has changed since it was read" in user.reads(".dialog")


async def test_saving_asks_before_a_reading_option_becomes_part_of_the_file(start, bandit):
    bandit.write_text(text := "a a\na b\n")
    async with start(bandit, reading_options={"undirected": True}) as user:
        await user.press("space", "ctrl+s")
        assert "will also keep the edges added by --undirected" in user.reads(".dialog")
        assert bandit.read_text() == text
        await user.press("r", "space", "ctrl+s")
        assert user.messages == ["Saved bandit.txt."] * 2


async def test_quitting_with_unsaved_edits_asks_and_a_failed_save_stays(start):
    async with start("a>a b>b") as user:
        await user.press("space", "ctrl+q")
        assert "example has edits that are not saved" in user.reads()
        await user.press("escape", "ctrl+q", "s")
        await user.type("nowhere/kept.txt")
        await user.press("enter")
        assert "cannot write" in user.messages[-1] and "edited" in user.reads("Title")
        await user.press("ctrl+q", "s", "enter")
        await user.until(lambda: user.app.return_code == 0)
    assert read_graph("example.txt").graph.edge_count == 1


async def test_quitting_without_edits_does_not_ask(start):
    async with start("a>a b>b") as user:
        await user.press("space", "space", "ctrl+q")
        assert user.app.return_code == 0


async def test_exports_are_of_the_graph_as_edited(start):
    async with start("[/b]>[/b] b>b") as user:
        await user.press("right", "space")
        for name in ("out.json", "out.html", "out.csv", "out.xyz"):
            await user.press("ctrl+e")
            await user.type(name)
            await user.press("enter")
        assert "the name of an export ends in" in user.messages[-1]
    document = json.loads(Path("out.json").read_text())
    assert (document["class"], document["gamma"]["witness"]) == ("revealing", ["[/b]"])
    assert "[/b] is a revealing action" in Path("out.html").read_text()
    assert "revealing" in Path("out.csv").read_text() and not Path("out.xyz").exists()

"""Regenerate the README's screenshot: `python docs/make_screenshot.py`."""

import asyncio
import re
from pathlib import Path

from fbtool import read_graph
from fbtool_tui.app import FbtoolApp
from fbtool_tui.document import Origin

DOCS = Path(__file__).parent
SIZE = (132, 45)
KEYS = ("right", "space")
"""Remove the edge $1 → $2, which costs the graph its √T rate under switching costs."""


async def screenshot() -> str:
    app = FbtoolApp(Origin.of(read_graph(DOCS.parent / "graphs" / "reserve-prices.txt")))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press(*KEYS)
        while app.session.jobs.running:
            await pilot.pause(0.1)
        await pilot.pause(0.1)
        return app.export_screenshot(title="fbtool tui graphs/reserve-prices.txt", simplify=True)


def self_contained(svg: str) -> str:
    """Without web fonts, which code hosts block, and with ids that do not change between runs."""
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # librsvg trims each run of text.
    return re.sub(r"terminal-\d+", "app", svg)


if __name__ == "__main__":
    picture = self_contained(asyncio.run(screenshot()))
    (DOCS / "images" / "app.svg").write_text(picture, encoding="utf-8")

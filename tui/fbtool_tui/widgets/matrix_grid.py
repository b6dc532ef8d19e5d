"""Where the labels and cells of an adjacency matrix go, in a given amount of room."""

from dataclasses import dataclass

from rich.cells import cell_len

from fbtool.graph import FeedbackGraph
from fbtool_tui.looks import cut

MARKS_WIDTH = 3
"""Before a row's label: the witness mark, the observability mark and a space."""

_SAMPLED_LABELS = 100
_LONGEST_ROW_LABEL = 18
_LONGEST_LEVEL_HEADING = 9


@dataclass(frozen=True)
class Grid:
    label_width: int = 1
    cell_width: int = 3
    header_height: int = 1
    level: bool = True
    """Whether column headings are written across; if not, they run downwards."""

    @classmethod
    def fitting(cls, graph: FeedbackGraph, width: int, height: int) -> "Grid":
        count = graph.node_count
        sample = {*range(0, count, max(count // _SAMPLED_LABELS, 1)), count - 1}
        longest = max(cell_len(cut(graph.label(node), _LONGEST_ROW_LABEL)) for node in sample)
        label_width = max(1, min(longest, max(width // 4, width - MARKS_WIDTH - 1 - 3 * count)))
        each = (width - MARKS_WIDTH - label_width - 1) // count
        heading = min(longest, each - 1, _LONGEST_LEVEL_HEADING)
        if heading >= min(longest, 5) and each >= 3:
            return cls(label_width, max(heading + 1, min(each, 5)))
        depth = max(1, min(longest, 7, max(height // 3, height - count)))
        return cls(label_width, 3 if each >= 3 else 2, depth, level=False)

    @property
    def gutter(self) -> int:
        return MARKS_WIDTH + self.label_width + 1

    def heading(self, label: str, line: int) -> str:
        """One line of a column's heading, as wide as a cell."""
        if self.level:
            text = cut(label, self.cell_width - 1)
            return self._padded(text, (self.cell_width - cell_len(text)) // 2)
        letters = [letter for letter in cut(label, 40) if cell_len(letter)]
        if len(letters) > self.header_height:
            letters[self.header_height - 1 :] = "⋮"
        place = line - (self.header_height - len(letters))
        return self.cell(letters[place] if place >= 0 else "")

    def cell(self, text: str) -> str:
        return self._padded(text, min((self.cell_width - 1) // 2, self.cell_width - len(text)))

    def probability_text(self, chance: float) -> str:
        """Its first two decimals, or in a narrow cell its first one. A mark may follow it."""
        decimals = f"{min(chance, 0.99):.6f}"[2:]
        text = decimals[0] if self.cell_width < 4 else f".{decimals[:2]}"
        return text if float(text) else "~"  # A 0 would read as no edge.

    def _padded(self, text: str, left: int) -> str:
        return " " * left + text + " " * (self.cell_width - left - cell_len(text))

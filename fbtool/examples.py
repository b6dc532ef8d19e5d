"""The commented example graphs that come with fbtool."""

from pathlib import Path


def example_paths() -> list[Path]:
    """Each file's first comment line is its title."""
    package = Path(__file__).parent
    # A wheel carries them inside the package; a checkout has them beside it.
    folder = package / "graphs" if (package / "graphs").is_dir() else package.parent / "graphs"
    return sorted(folder.glob("*.txt"))

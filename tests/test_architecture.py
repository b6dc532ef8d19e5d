"""Imports flow one way and make no circle, and a small graph loads nothing heavy."""

import ast
import graphlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import fbtool
from fresh_process import modules_loaded_by

ROOT = Path(fbtool.__file__).parent.parent

# A module may import from its own name and from the layers above it.
LAYERS = [
    {"sentences", "version"},
    {"errors", "text", "display", "examples"},
    {"limits", "budget", "sparse"},
    {"concurrency", "units", "probabilities"},
    {"processes"},
    {"graph", "kernels"},
    {"io", "json_form", "families", "solvers"},
    {"structure"},
    {"bounds"},
    {"analysis"},
    {"certificates", "subgraphs", "whatif"},
    {"learners", "improvement"},
    {"sim"},
    {"evaluation"},
    {"render"},
    {"fbtool_tui"},
    {"cli"},
    {"__init__", "__main__"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def import_graph(*packages):
    """The modules of these packages that each of them names, wherever in its source it does."""
    sources = {}
    for package in packages:
        for path in [*package.rglob("*.py"), *package.rglob("*.pyi")]:
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            sources.setdefault(name.removesuffix(".__init__"), []).append(path)
    return {
        module: {found for path in paths for found in named(path, module, sources)} - {module}
        for module, paths in sources.items()
    }


def named(path, module, modules):
    """A module's name in a string counts as an import, as `importlib` may be given it."""
    package = (module if path.stem == "__init__" else module.rpartition(".")[0]).split(".")
    commands = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.List() if "-m" in [getattr(word, "value", None) for word in node.elts]:
                commands.update(node.elts)  # A command line: another process imports what it names.
            case _ if node in commands:
                pass
            case ast.Import():
                yield from (alias.name for alias in node.names if alias.name in modules)
            case ast.ImportFrom():
                above = package[: len(package) + 1 - node.level] if node.level else []
                home = ".".join(filter(None, [*above, node.module]))
                for name in (f"{home}.{alias.name}" for alias in node.names):
                    yield from [one for one in (name, home) if one in modules][:1]
            case ast.Constant(value=str(name)) if "." in name and name.split(":")[0] in modules:
                yield name.split(":")[0]
            case ast.JoinedStr(values=[ast.Constant(value=start), *_]) if start.endswith("."):
                yield from (name for name in modules if name.startswith(start))


def sort(graph):
    return list(graphlib.TopologicalSorter(graph).static_order())


@pytest.fixture(scope="module")
def imports():
    return import_graph(ROOT / "fbtool", ROOT / "tui" / "fbtool_tui")


def test_imports_make_no_circle(imports):
    assert len(sort(imports)) > 100


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    from pkg import a",
        "if TYPE_CHECKING:\n    from .a import A",
        "importlib.import_module('pkg.a')",
        "importlib.import_module(f'pkg.{name}')",
    ],
)
def test_a_hidden_circle_is_found(source, tmp_path):
    package = tmp_path / "pkg"
    package.mkdir()
    (package / "a.py").write_text("import pkg.b")
    (package / "b.py").write_text(source)
    with pytest.raises(graphlib.CycleError):
        sort(import_graph(package))


def test_imports_flow_one_way(imports):
    def part(module):
        top, *rest = module.split(".")
        return top if top == "fbtool_tui" else rest[0] if rest else "__init__"

    assert not {
        (module, other)
        for module, others in imports.items()
        for other in others
        if part(other) != part(module) and DEPTH[part(other)] >= DEPTH[part(module)]
    }


def test_no_two_classes_of_the_library_share_a_name():
    names = Counter(
        node.name
        for path in (ROOT / "fbtool").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


def test_the_top_level_loads_its_names_on_first_use():
    script = (
        "import sys, fbtool\n"
        "assert 'numpy' not in sys.modules\n"
        "print(fbtool.sim.simulate.__name__, *(getattr(fbtool, name) for name in dir(fbtool)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).startswith(b"simulate <")


def test_a_small_graph_loads_no_compiler_simulator_or_front_end():
    loaded = modules_loaded_by(
        "import fbtool\n"
        "for family in ('random', 'looped-random', 'cycle'):\n"
        "    list(fbtool.analyze(fbtool.generate(family, 20)).bounds)"
    )
    assert "sympy" in loaded
    assert not {"numba", "networkx", "matplotlib", "rich", "fbtool.sim", "fbtool.render"} & loaded

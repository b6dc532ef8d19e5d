"""Finds learners and adversaries: by entry point, as file.py:Name, or given as a class."""

from __future__ import annotations

import atexit
import contextlib
import functools
import gc
import hashlib
import inspect
import sys
import threading
import traceback
import types
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, Literal, TypeVar

from fbtool.errors import FbtoolError
from fbtool.text import printable, shown

Role = Literal["learner", "adversary"]
BuiltIn = TypeVar("BuiltIn")

FAILURES = (Exception, SystemExit)
"""A plug-in's `sys.exit` must not pass for success, or for a refutation."""

_GROUPS = {"learner": "fbtool.learners", "adversary": "fbtool.adversaries"}
_ARTICLES = {"learner": "a", "adversary": "an"}
_METHODS = {"learner": ("act", "observe"), "adversary": ("loss",)}


@dataclass(frozen=True)
class PlugIn:
    """A user's class. One from a file travels as source, so workers need no copy of the file."""

    name: str
    given: type | None = None
    path: str = ""
    source: bytes = b""
    folder: str = ""
    """Where the file is, and so the modules that it may import from beside it."""
    last_edit: int = 0
    """Of any module in that folder. After an edit they are imported anew, here as in workers."""

    def load(self) -> Any:
        atexit.unregister(gc.freeze)  # The command's quick exit would not flush a plug-in's files.
        if self.given:
            return self.given
        with self.blamed(), _loading:
            found = getattr(
                _module(self.path, self.source, self.folder, self.last_edit), self.name, None
            )
        if not isinstance(found, type):
            raise FbtoolError(f"{printable(self.path)} defines no class {shown(self.name)}")
        return found

    @property
    def identity(self) -> str:
        """Changes with the class's own code, but not with the globals and modules that it uses."""
        code = self.source or _code_of(self.load())
        return f"{self.name} {hashlib.sha256(code).hexdigest()[:16]}"

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except FbtoolError:
            raise
        except FAILURES as error:
            raise self.failure(error) from error

    def failure(self, error: BaseException) -> FbtoolError:
        """One line for an error in the user's code, with the place where it happened."""
        if isinstance(error, FbtoolError):
            return error
        own = str(Path(__file__).parents[1])
        stack = traceback.extract_tb(error.__traceback__)
        frames = [frame for frame in stack if not frame.filename.startswith(own)]
        theirs = [frame for frame in frames if frame.filename == frames[0].filename]
        place = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
        return FbtoolError(f"{self.name} failed with {type(error).__name__}: {error}{place}")


def _code_of(cls: type) -> bytes:
    with contextlib.suppress(OSError, TypeError):
        return inspect.getsource(cls).encode()
    # A notebook's class has no source file, but its methods have code.
    codes = [member.__code__ for member in vars(cls).values() if inspect.isfunction(member)]
    constants = [item for code in codes for item in code.co_consts] + list(vars(cls).values())
    numbers = [item for item in constants if isinstance(item, int | float)]
    names = [code.co_names for code in codes]
    return b"".join(code.co_code for code in codes) + repr((numbers, names)).encode()


class _Siblings:
    """An import finder for the modules beside plug-in files.

    It is asked last, so that a file named random.py there never replaces the real module.
    """

    def __init__(self) -> None:
        self._folders: list[str] = []
        self._found: set[str] = set()

    def turn_to(self, folder: str) -> None:
        """Forget what earlier plug-ins imported: two folders may each have their own helper.py."""
        for name in list(sys.modules):
            if name.partition(".")[0] in self._found:
                del sys.modules[name]
        self._found.clear()
        self._folders = list(dict.fromkeys([folder, *self._folders]))
        PathFinder.invalidate_caches()
        if self not in sys.meta_path:
            sys.meta_path.append(self)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, self._folders) if path is None else None
        if spec:
            self._found.add(name)
        return spec


_siblings, _loading = _Siblings(), threading.RLock()


@functools.cache
def _module(path: str, source: bytes, folder: str, last_edit: int) -> types.ModuleType:
    _siblings.turn_to(folder)
    module = types.ModuleType(f"fbtool_plugin_{hashlib.sha256(source).hexdigest()[:16]}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


@functools.cache
def _entry_points(role: Role) -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=_GROUPS[role])}


def names(role: Role, built_in: Iterable[str]) -> list[str]:
    return list(dict.fromkeys((*built_in, *_entry_points(role))))


def find(wanted: object, role: Role, built_in: Mapping[str, BuiltIn]) -> BuiltIn | PlugIn:
    """What `wanted` names or is. No other package can take a built-in name."""
    if isinstance(wanted, type):
        return _checked(PlugIn(wanted.__name__, wanted), role)
    if not isinstance(wanted, str):
        raise FbtoolError(
            f"{_ARTICLES[role]} {role} is a name, file.py:Name or a class, "
            f"not a {type(wanted).__name__}"
        )
    if wanted in built_in:
        return built_in[wanted]
    if wanted in _entry_points(role):
        with PlugIn(wanted).blamed():
            found = _entry_points(role)[wanted].load()
        return _checked(PlugIn(wanted, found), role)
    return _checked(_from_file(wanted, role, built_in), role)


def _from_file(text: str, role: Role, built_in: Iterable[str]) -> PlugIn:
    path, _, name = text.rpartition(":")
    if text.endswith(".py"):
        raise FbtoolError(f"name the class too, as in {printable(text)}:Name")
    if not path.endswith(".py"):
        raise FbtoolError(
            f"there is no {role} {shown(text)}; give file.py:Name or one of "
            f"{', '.join(names(role, built_in))}"
        )
    try:
        source = (file := Path(path).expanduser()).read_bytes()
    except OSError as error:
        raise FbtoolError(f"cannot read {printable(path)}: {error.strerror}") from None
    folder = file.resolve().parent
    edits = [one.stat().st_mtime_ns for one in folder.glob("*.py") if one.is_file()]
    return PlugIn(name, None, path, source, str(folder), max(edits, default=0))


def _checked(plugin: PlugIn, role: Role) -> PlugIn:
    for method in _METHODS[role]:
        if not callable(getattr(plugin.load(), method, None)):
            raise FbtoolError(f"{plugin.name} has no method `{method}`, which every {role} needs")
    return plugin

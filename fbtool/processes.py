"""Calls functions in a child process. Compiling, plug-ins and the app's long work all use this.

The child is a fresh interpreter that finds modules where its parent does, and does not run the
user's script again. Requests go to its standard input and replies come from its standard output,
both as pickles. It ignores Ctrl-C, which is the parent's to handle, and it ends when its input
closes, so it cannot outlive a parent that was killed.
"""

from __future__ import annotations

import contextlib
import functools
import io
import itertools
import marshal
import os
import pickle
import signal
import subprocess
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from types import CodeType
from typing import IO, Any, NamedTuple, TypeVar

import cloudpickle

from fbtool.budget import Budget
from fbtool.concurrency import POLL_SECONDS, result_of
from fbtool.errors import FbtoolError

Result = TypeVar("Result")
Callback = Callable[..., object]

_START = "import sys; sys.path[:] = sys.argv[2:]; from fbtool.processes import serve; serve()"


class ChildEndedError(FbtoolError):
    """The child process ended before it had answered."""


class CannotSendError(Exception):
    """A call could not be pickled in the parent, or unpickled in the child."""


class _Call(NamedTuple):
    future: Future[Any]
    callbacks: Mapping[str, Callback]
    shared: object


class Child:
    """A child process, started at once. Any thread may use it; each call gets a thread there.

    What the child prints goes to this process's `sys.stdout` and `sys.stderr`, unless it is
    `quiet`. `environment` holds more variables for it.

    >>> with contextlib.closing(Child()) as child:
    ...     child.submit(pow, 2, 10).result()
    1024
    """

    def __init__(
        self, *, quiet: bool = False, niceness: int = 0, environment: Mapping[str, str] = {}
    ) -> None:
        self._quiet, self._writing, self._numbers = quiet, threading.RLock(), itertools.count()
        self._calls: dict[int, _Call] = {}
        self.ended = False
        # A notebook puts the user's folder first, but has imported `random` and the like by then.
        search_path = [sysconfig.get_path("stdlib"), *map(str, sys.path)]
        with _ctrl_c_blocked():
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(niceness), *search_path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if quiet else None,
                env={**os.environ, **environment},
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        try:
            threading.Thread(target=self._listen, daemon=True, name="child-process").start()
        except RuntimeError:
            self.close()
            raise

    def submit(self, function: Callable[..., Result], /, *arguments: Any) -> Future[Result]:
        """Begin `function(*arguments)` in the child."""
        return self._begin(functools.partial(function, *arguments), {}, None, object)[1]

    def call(
        self,
        function: Callable[..., Result],
        budget: Budget,
        callbacks: Mapping[str, Callback] = {},
        shared: object = None,
        rebuild: Callback = object,
    ) -> Result:
        """Wait for `function(budget=..., **callbacks)`, run in the child.

        The child's budget is cancelled when this one ends. Its notices and the callbacks arrive
        on a thread of this process, and return nothing to the child.

        `shared` is one large object that is not pickled. Wherever `function` refers to it, the
        child has `rebuild()`, and wherever a reply refers to that, this process gets `shared`.
        """
        callbacks = {**callbacks, "budget": budget.announce}
        number, future = self._begin(function, callbacks, shared, rebuild)
        try:
            while not future.done() and not budget.expired:
                wait([future], POLL_SECONDS)
        finally:
            self._send("cancel", number)
        return result_of(future)

    def detach(self) -> None:
        """Let the child finish the calls that it has, even after this process has ended."""
        self._send("detach")

    def close(self) -> None:
        """End the child now. Calls under way raise `ChildEndedError`."""
        self._process.kill()
        self._process.wait()

    def _begin(
        self,
        function: Callback,
        callbacks: Mapping[str, Callback],
        shared: object,
        rebuild: Callback,
    ) -> tuple[int, Future[Any]]:
        try:
            pickles = _dumps(rebuild), _dumps(function, shared)
        except Exception as error:
            raise CannotSendError(str(error)) from error
        number = next(self._numbers)
        call = self._calls[number] = _Call(Future(), callbacks, shared)
        self._send("call", number, *pickles, list(callbacks))
        if self.ended:
            self._fail_calls()
        return number, call.future

    def _send(self, *message: object) -> None:
        assert self._process.stdin
        with self._writing:
            _write(self._process.stdin, message)

    def _listen(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(OSError), self._process:
            for kind, number, content in _messages(self._process.stdout):
                if kind == "print" and not self._quiet:
                    with contextlib.suppress(OSError, ValueError, AttributeError):
                        getattr(sys, content[0]).write(content[1])
                elif number in self._calls:
                    self._take_reply(kind, number, content)
        self.ended = True
        self._fail_calls()

    def _take_reply(self, kind: str, number: int, content: Any) -> None:
        future, callbacks, shared = self._calls[number]
        try:
            if kind == "raise":
                raise _rebuilt_error(*content)
            value = _loads(content, shared)
            if kind == "return":
                self._calls.pop(number).future.set_result(value)
            else:
                callbacks[value[0]](*value[1:])
        except BaseException as error:
            del self._calls[number]
            future.set_exception(error)

    def _fail_calls(self) -> None:
        for number in list(self._calls):
            if call := self._calls.pop(number, None):
                message = "a worker process has ended, perhaps for lack of memory"
                call.future.set_exception(ChildEndedError(message))


@contextlib.contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Ctrl-C reaches all of a terminal's processes. A child inherits this thread's signal mask.

    Windows has no masks; there a new process group does the same.
    """
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _write(pipe: IO[bytes], message: object) -> None:
    # Whoever reads from the other process learns that it has gone. Windows says EINVAL, not EPIPE.
    with contextlib.suppress(OSError, ValueError):
        pipe.write(pickle.dumps(message))
        pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    """Until the other end closes. They hold only plain data, so that reading one cannot fail."""
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


def _dumps(value: object, shared: object = None) -> bytes:
    """cloudpickle can carry a class that was defined in a script or a notebook."""

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, CodeType):  # cloudpickle drops the file's name, which errors need.
                return marshal.loads, (marshal.dumps(part),)
            return super().reducer_override(part)

        if shared is not None:

            def persistent_id(self, part: Any) -> str | None:
                return "shared" if part is shared else None

    Pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


def _loads(data: bytes, shared: object = None) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: object) -> object:
            return shared

    return Unpickler(io.BytesIO(data)).load()


def _packed_error(error: BaseException) -> tuple[list[bytes], str]:
    """Pickling drops an error's cause and traceback, and may fail on a plug-in's own error."""
    chain = []
    for one in filter(None, (error, error.__cause__)):
        with contextlib.suppress(Exception):
            chain.append(_dumps(one))
    return chain, "".join(traceback.format_exception(error.__cause__ or error))


def _rebuilt_error(chain: list[bytes], trace: str) -> BaseException:
    errors = []
    for packed in chain:
        with contextlib.suppress(Exception):
            errors.append(_loads(packed))
    error, *causes = errors or [RuntimeError("a worker process failed")]
    error.__cause__ = causes[0] if causes else None
    (error.__cause__ or error).add_note(f"In a worker process:\n{trace}")
    return error


class _Forwarded(io.TextIOBase):
    """Sends what the child prints to the parent, whose stream may be a notebook's cell."""

    def __init__(self, name: str, reply: Callback) -> None:
        self._name, self._reply = name, reply

    def write(self, text: str) -> int:
        self._reply("print", None, (self._name, text))
        return len(text)


def serve() -> None:
    """The child's main program."""
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[1]))
    # The pipes move to other descriptors, where a plug-in's input and output cannot disturb them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    writing = threading.RLock()

    def reply(*message: object) -> None:
        with writing:
            _write(replies, message)

    def run(number: int, rebuild: bytes, request: bytes, names: list[str]) -> None:
        def call_back(*name_and_arguments: object) -> None:
            reply("callback", number, _dumps(name_and_arguments, shared))

        try:
            try:
                shared = _loads(rebuild)()
                function = _loads(request, shared)
            except Exception as error:
                raise CannotSendError(str(error)) from None
            keywords: dict[str, Any] = {name: functools.partial(call_back, name) for name in names}
            if "budget" in keywords:
                budgets[number].announce, keywords["budget"] = keywords["budget"], budgets[number]
            reply("return", number, _dumps(function(**keywords), shared))
        except BaseException as error:
            reply("raise", number, _packed_error(error))
        finally:
            del budgets[number]

    sys.stdout, sys.stderr = _Forwarded("stdout", reply), _Forwarded("stderr", reply)
    budgets: dict[int, Budget] = {}
    try:
        for kind, *content in _messages(requests):
            if kind == "call":
                budgets[content[0]] = Budget()
                threading.Thread(target=run, args=content).start()
            elif kind == "cancel":
                budgets.get(content[0], Budget()).cancel()
            else:
                for thread in threading.enumerate():
                    if not thread.daemon and thread is not threading.current_thread():
                        thread.join()
                break
    finally:
        os._exit(0)  # An orderly shutdown is slow, and can crash while a thread is compiling.

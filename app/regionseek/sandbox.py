"""Child processes for work on untrusted bytes, so that a crash or a hang costs one picture and no more."""

import multiprocessing
import queue
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Generic, ParamSpec, TypeVar

from regionseek.errors import BadImage, Unavailable

P = ParamSpec("P")
R = TypeVar("R")


class Crashed(BadImage):
    code = "crashed"


class Hung(BadImage):
    code = "timed_out"


class Sandbox(Generic[P, R]):
    """Calls the function that `build` returns, in one of `size` children, each of one call at a time."""

    def __init__(self, build: Callable[[], Callable[P, R]], size: int, seconds: float) -> None:
        self._seconds = seconds
        self._children = [Child(build) for _ in range(size)]
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        for child in self._children:
            self._idle.put(child)

    def start(self) -> None:
        """Children also start on first use; this spares the first caller the wait."""
        for child in self._children:
            child.start()

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        child = self._idle.get()
        try:
            try:
                failed, outcome = child.call((args, kwargs), self._seconds)
            except Crashed:
                # The first death may be none of the picture's doing: the child may have been killed.
                failed, outcome = child.call((args, kwargs), self._seconds)
        finally:
            self._idle.put(child)
        if failed:
            raise outcome
        return outcome

    def close(self) -> None:
        for child in self._children:
            child.closed = True
            child.stop()


class Child:
    def __init__(self, build: Callable[[], Callable]) -> None:
        self._build = build
        self._process: multiprocessing.process.BaseProcess | None = None
        self._ready = False
        self.closed = False

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_answer_calls, args=(theirs, self._build), daemon=True)
        self._process.start()
        self._ready = False
        theirs.close()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.join()

    def call(self, arguments: tuple, seconds: float) -> tuple:
        try:
            self._await_start()
            self._pipe.send(arguments)
            deadline = self._clock() + seconds
            while (left := deadline - self._clock()) > 0:
                if self._pipe.poll(left):
                    return self._pipe.recv()
        except (EOFError, OSError) as error:
            self.stop()
            if self.closed or not self._ready:
                raise Unavailable("The process that reads pictures is not running. Try again.") from error
            raise Crashed("Reading this file crashed the decoder. Save the picture again.") from error
        self.stop()
        raise Hung(f"Reading this file took over {seconds:g} s (REGIONSEEK_PICTURE_SECONDS).")

    def _clock(self) -> float:
        """It stands still while the child waits for a core, for a busy machine is no picture's fault."""
        process = self._process
        return time.monotonic() - (_seconds_waited(process.pid) if process else 0)

    def _await_start(self) -> None:
        if self.closed:
            raise EOFError
        if not (self._process and self._process.is_alive()):
            self.start()
        if not self._ready:
            self._ready = self._pipe.recv()


def _seconds_waited(pid: int | None) -> float:
    with suppress(OSError):  # Only Linux says.
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[1]) / 1e9
    return 0


def _answer_calls(pipe: Connection, build: Callable[[], Callable]) -> None:
    # Ctrl-C reaches the whole process group, but it is the parent that decides when its children end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    function = build()
    try:
        pipe.send(True)
        while True:
            args, kwargs = pipe.recv()
            try:
                reply = False, function(*args, **kwargs)
            except Exception as error:
                reply = True, error
            pipe.send(reply)
    except (EOFError, ConnectionError):
        return

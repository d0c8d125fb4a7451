"""One side of the comparison: loads the project once, and runs scripts in copies of itself that can be thrown away."""

from __future__ import annotations

import os
import random
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from .lines import Lines, send
from .observe import observe

MORE_MEMORY = 2**30
# Beyond its processor time, for a script that sleeps or waits.
WAITING_SECONDS = 1.0
MOST_TRACED_LINES = 3000
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
FILE_EVENTS = "os.remove os.rename os.mkdir os.rmdir os.link os.symlink os.truncate os.chmod os.chown os.utime"
EFFECTS = {
    **dict.fromkeys([*FILE_EVENTS.split(), "shutil.rmtree", "open", "sqlite3.connect"], "file"),
    **{f"os.{name}": "process" for name in ("fork", "forkpty", "exec", "posix_spawn", "system", "kill", "killpg")},
    **{f"socket.{name}": "network" for name in ("connect", "bind", "sendto", "getaddrinfo", "gethostbyname")},
    "subprocess.Popen": "process",
}


def serve() -> None:
    """Each request is a line on standard input, and its answer a line on standard output."""
    requests, answers = Lines(os.dup(0)), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    settings = requests.read(None)
    sys.path[:] = [os.path.abspath(entry) for entry in settings["path"]]
    random.seed(settings["seed"])
    loaded: set[str] = set()
    pid = os.getpid()
    while request := requests.read(None):
        for line in (line for script in request["scripts"] for line in script["prelude"]):
            if line not in loaded and line.startswith(("from ", "import ")):
                loaded.add(line)
                # A script that needs it meets the same error, and reports it.
                with suppress(BaseException):
                    exec(line, {})
                if os.getpid() != pid:
                    os._exit(0)
        send(answers, run_all(request, settings))
    os._exit(0)


def run_all(request: dict[str, Any], settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Scripts share a copy until one ends it. Those that would start too late get no result."""
    results: list[dict[str, Any]] = []
    scripts, ends_at = request["scripts"], time.monotonic() + request["seconds"]
    while len(results) < len(scripts) and time.monotonic() < ends_at:
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                run_in_copy(scripts[len(results) :], request, settings, writing)
            finally:
                os._exit(0)
        os.close(writing)
        lines = Lines(reading)
        while len(results) < len(scripts):
            results.append(lines.read(time.monotonic() + request["cpu"] + WAITING_SECONDS) or {"stopped": "time"})
            if "stopped" in results[-1] or time.monotonic() >= ends_at:
                break
        os.kill(child, signal.SIGKILL)
        status = os.waitpid(child, 0)[1]
        if lines.has_ended and not (os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF):
            results[-1] = {"stopped": "crash"}
        os.close(reading)
    return results


def run_in_copy(scripts: list[Any], request: dict[str, Any], settings: dict[str, Any], out: int) -> None:
    def stop(cause: str) -> None:
        send(out, {"stopped": cause})
        os._exit(0)

    sys.dont_write_bytecode = True
    limit_memory()
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    sys.addaudithook(guard(stop))
    for script in scripts:
        random.seed(request["seed"])
        trace = Trace(settings["file"], settings["lines"])
        started_at = time.process_time()
        # Processor time, so that a busy machine stops no script.
        signal.setitimer(signal.ITIMER_PROF, request["cpu"])
        sys.settrace(trace.on_call if request["traces"] else None)
        try:
            observations = observe(script["prelude"], script["lines"], script["opens"])
        except BaseException:
            return stop("size")
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        cpu = time.process_time() - started_at
        send(out, {"observations": observations, "arcs": list(trace.arcs), "reached": trace.reached, "cpu": cpu})


def limit_memory() -> None:
    """Only Linux tells how much is in use, and keeps to the limit. Elsewhere the time limit bounds it."""
    with suppress(OSError, ValueError), open("/proc/self/statm") as file:
        most = int(file.read().split()[0]) * resource.getpagesize() + MORE_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def guard(stop: Callable[[str], None]) -> Callable[[str, tuple[Any, ...]], None]:
    """Ends a script before it leaves something that a later one could find. The sandbox is what confines it."""

    def hear(event: str, details: tuple[Any, ...]) -> None:
        if event not in EFFECTS or (details and isinstance(details[0], str) and details[0] in (os.devnull, ":memory:")):
            return
        if event != "open" or (details[2] & WRITING and not isinstance(details[0], int)):
            stop(EFFECTS[event])

    return hear


class Trace:
    """The jumps that a script makes in the changed file. An input that makes a new one is worth varying."""

    def __init__(self, file: str, lines: list[int]) -> None:
        self.file, self.first, self.last = file, lines[0], lines[1]
        self.arcs: set[int] = set()
        self.reached = False
        self.previous, self.room = 0, MOST_TRACED_LINES

    def on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        return self.on_line if frame.f_code.co_filename == self.file else None

    def on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        line = frame.f_lineno or 0
        self.arcs.add(self.previous << 20 | line)
        self.reached |= self.first <= line <= self.last
        self.previous = line
        self.room -= 1
        if self.room < 0:
            sys.settrace(None)
        return self.on_line

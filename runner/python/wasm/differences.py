"""Where Pyodide differs from Python on Linux. What can be mended is, and the rest ends the check as a gap.

It is installed as `_patchdesk.differences`.
"""

from __future__ import annotations

import asyncio
import builtins
import select
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from types import FrameType, MethodType, ModuleType
from typing import Any

clock, gaps, hooks = (import_module(f"_patchdesk.{name}") for name in ("clock", "gaps", "hooks"))

# Functions that fail or do nothing here, by module and feature.
BROKEN = {
    "_thread": {"threads": "start_new start_new_thread start_joinable_thread"},
    "threading": {"threads": "_start_joinable_thread"},
    "os": {"processes": "fork system execv execve kill killpg wait waitpid"},
    "signal": {"signals": "raise_signal pause sigwait"},
    "time": {"CPU clock": "process_time process_time_ns"},
    "fcntl": {"file locks": "flock lockf"},
    "socket": {"sockets": "socketpair gethostbyname gethostbyname_ex getservbyname getprotobyname"},
}
# Names that are absent here.
ABSENT = {
    "os": """copy_file_range eventfd forkpty getegid geteuid getgrouplist getgroups getrandom getresgid getresuid
        getxattr lchown link listxattr memfd_create mkfifo mknod nice openpty pidfd_open pipe2 posix_fallocate
        posix_spawn posix_spawnp preadv pwritev register_at_fork removexattr sched_getaffinity sched_setaffinity
        sendfile setpriority setxattr splice""",
    "signal": "alarm pthread_kill setitimer",
    "time": "thread_time thread_time_ns tzset",
    "hashlib": "pbkdf2_hmac scrypt",
    "select": "epoll",
    "selectors": "EpollSelector",
    "socket": "AF_UNIX",
    "threading": "get_native_id",
    "asyncio": "open_unix_connection start_unix_server",
}
LOOP_METHODS = {
    "sockets": "add_reader add_writer create_connection create_server create_datagram_endpoint getaddrinfo",
    "pipes in asyncio": "connect_read_pipe connect_write_pipe",
    "processes": "subprocess_exec subprocess_shell",
    "signals": "add_signal_handler",
}
LINUX_MAXSIZE = 2**63 - 1


def is_project(frame: FrameType | None) -> bool:
    """The standard library probes for features and falls back soundly. The project's fallback may be another program."""
    while frame is not None and frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    if frame is not None and frame.f_code.co_name == "import_module":
        frame = frame.f_back
    return frame is not None and frame.f_code.co_filename.startswith(("/project/", "<setup>", "<call>"))


def reporting(feature: str, original: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        gaps.report_gap(feature)
        return original(*arguments, **keywords)

    return call


def mark_absent(module: ModuleType, names: list[str]) -> None:
    earlier = vars(module).get("__getattr__")

    def look_up(name: str) -> Any:
        if name in names and is_project(sys._getframe(1)):
            gaps.report_gap(f"{module.__name__}.{name}")
        if earlier:
            return earlier(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = look_up


class AbsentModules:
    """The last finder, which is asked only for what no other has."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        is_foreign = name in ("msvcrt", "nt", "winreg", "winsound", "_winapi")
        if name in sys.stdlib_module_names and not is_foreign and is_project(sys._getframe(1)):
            gaps.report_gap(f"module {name}")


class Waiter:
    """Stands where a selector would. There are no descriptors to wait on, only timers."""

    def select(self, timeout: float | None) -> list[object]:
        if timeout:
            clock.clock.wait(clock.REAL["sleep"], timeout)
        return []


class TimerLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = Waiter()
        self._clock_resolution = 1e-9

    def _process_events(self, events: object) -> None:
        """There are none."""

    def _write_to_self(self) -> None:
        """There is no other thread to wake the loop."""


def replace_loop() -> None:
    for feature, names in LOOP_METHODS.items():
        for name in names.split():
            setattr(TimerLoop, name, reporting(feature, getattr(TimerLoop, name)))
    events: Any = asyncio.events
    events._event_loop_policy = type("Policy", (events._BaseDefaultEventLoopPolicy,), {"_loop_factory": TimerLoop})()
    vars(asyncio).update(SelectorEventLoop=TimerLoop, EventLoop=TimerLoop)


def patch_select() -> None:
    """Emscripten's returns at once. With no other thread or process, what is not ready now will not become so."""
    original = select.select
    poller = type(select.poll())
    original_poll = poller.poll

    def select_for(readers: Any, writers: Any, others: Any, timeout: float | None = None) -> Any:
        ready = original(readers, writers, others, 0)
        if timeout and not any(ready):
            clock.clock.wait(clock.REAL["sleep"], timeout)
        return ready

    def poll(self: Any, milliseconds: float | None = None) -> Any:
        ready = original_poll(self, 0)
        if milliseconds and milliseconds > 0 and not ready:
            clock.clock.wait(clock.REAL["sleep"], milliseconds / 1000)
        return ready

    vars(select)["select"] = select_for
    clock.patch_type(poller, poll=poll)


def widen_maxsize() -> None:
    """Programs use it as a number above all others. Where one is used as a size, the overflow is a gap."""
    native = vars(sys).pop("maxsize")

    def look_up(name: str) -> int:
        if name != "maxsize":
            raise AttributeError(f"module 'sys' has no attribute {name!r}")
        return LINUX_MAXSIZE if is_project(sys._getframe(1)) else int(native)

    vars(sys)["__getattr__"] = look_up


def patch_sqlite(module: ModuleType) -> None:
    """Without file locks, a second connection would write while the first holds the database."""
    original = module.connect
    connections: dict[str, list[Any]] = {}

    def is_open(connection: Any) -> bool:
        try:
            return bool(connection.total_changes >= 0)
        except module.ProgrammingError:
            return False

    def connect(*arguments: Any, **keywords: Any) -> Any:
        connection = original(*arguments, **keywords)
        if path := module.Connection.execute(connection, "pragma database_list").fetchone()[2]:
            others = connections.setdefault(path, [])
            # A connection that the project has dropped is held only by the list and the loop.
            if any(sys.getrefcount(other) > 2 and is_open(other) for other in others):
                gaps.report_gap("file locks, which two connections to one SQLite file need")
            others[:] = [connection]
        return connection

    vars(module)["connect"] = connect


def guard_system_files() -> None:
    original = builtins.open

    def open_file(_: object, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return original(*arguments, **keywords)
        except FileNotFoundError as error:
            if str(error.filename).startswith(("/proc/", "/sys/", "/dev/")) and is_project(sys._getframe(1)):
                gaps.report_gap("/proc, /sys or other devices")
            raise

    vars(builtins)["open"] = vars(sys.modules["io"])["open"] = MethodType(open_file, original)


def install() -> None:
    for name, features in BROKEN.items():
        members = vars(import_module(name))
        for feature, functions in features.items():
            members.update({each: reporting(feature, members[each]) for each in members.keys() & functions.split()})
    for name, absent in ABSENT.items():
        mark_absent(import_module(name), absent.split())
    for module, kind, feature in (("socket", "socket", "sockets"), ("subprocess", "Popen", "processes")):
        patched = getattr(import_module(module), kind)
        patched.__init__ = reporting(feature, patched.__init__)
    sys.meta_path.append(AbsentModules())
    hooks.PATCHES["sqlite3"] = patch_sqlite
    replace_loop()
    patch_select()
    widen_maxsize()
    guard_system_files()

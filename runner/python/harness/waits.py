"""Tells the clock of each way in which a check can wait, or can stop being alone."""

from __future__ import annotations

import _thread
import os
import select
import sys
import time
from collections.abc import Callable
from types import MethodType, ModuleType
from typing import Any

from .clock import PROCESSES, REAL, THREADS, clock, patch_type
from .gaps import report_gap

Function = Callable[..., Any]

# Half of what a sandbox allows. With fewer, it was the memory limit that refused a thread.
MANY_THREADS = 32


def wrap(module: ModuleType, names: str, wrapper: Function) -> None:
    for name in vars(module).keys() & names.split():
        # Like a built-in function, and unlike one of Python's, a bound method can be stored in a class.
        vars(module)[name] = MethodType(wrapper, vars(module)[name])


def admit_on(module: ModuleType, names: str, company: int) -> None:
    def call(original: Function, /, *arguments: Any, **keywords: Any) -> Any:
        clock.admit(company)
        return original(*arguments, **keywords)

    wrap(module, names, call)


def start_thread(original: Function, /, *arguments: Any, **keywords: Any) -> Any:
    clock.admit(THREADS)
    try:
        return original(*arguments, **keywords)
    except RuntimeError:
        if _thread._count() > MANY_THREADS:
            report_gap("room for more threads")
        raise


def admit_on_timeout(original: Function, position: int) -> Function:
    """For a wait on input, whose time-out is the argument at this position."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        timeout = arguments[position] if len(arguments) > position else keywords.get("timeout")
        if isinstance(timeout, (int, float)) and timeout > 0:
            clock.admit(THREADS)
        return original(*arguments, **keywords)

    return call


def patch_built_ins() -> None:
    original = _thread.LockType.acquire

    def acquire(self: Any, blocking: bool = True, timeout: float = -1) -> bool:
        if blocking and 0 < timeout <= _thread.TIMEOUT_MAX:
            return clock.wait(lambda seconds: original(self, True, seconds), timeout)
        return original(self, blocking, timeout)

    patch_type(_thread.LockType, acquire=acquire)
    wrap(_thread, "start_new start_new_thread start_joinable_thread", start_thread)
    admit_on(os, "system posix_spawn posix_spawnp", PROCESSES)
    vars(select)["select"] = MethodType(lambda wait, *given: wait(*given), admit_on_timeout(select.select, 3))
    for poller in (type(select.poll()), *([select.epoll] if hasattr(select, "epoll") else [])):
        patch_type(poller, poll=admit_on_timeout(vars(poller)["poll"], 1))
    if hasattr(os, "register_at_fork"):
        # Only the check's first process may write to the host.
        os.register_at_fork(
            before=lambda: clock.admit(PROCESSES), after_in_child=lambda: setattr(clock, "is_reporting", False)
        )


def patch_threading(module: ModuleType) -> None:
    # A file in site-packages may have imported it before the built-in modules were patched.
    wrap(module, "_start_new_thread _start_joinable_thread", start_thread)
    vars(module)["_time"] = clock.monotonic
    if sys.version_info >= (3, 13):
        original = module.Thread.join

        def join(self: Any, timeout: float | None = None) -> None:
            if timeout is None or timeout <= 0:
                original(self, timeout)
            else:
                clock.wait(lambda seconds: original(self, seconds) or not self.is_alive(), timeout)

        module.Thread.join = join


def patch_queue(module: ModuleType) -> None:
    vars(module)["time"] = clock.monotonic
    patch_type(module.SimpleQueue, get=admit_on_timeout(module.SimpleQueue.get, 2))


def patch_socket(module: ModuleType) -> None:
    module.socket.settimeout = admit_on_timeout(module.socket.settimeout, 1)
    admit_on(module, "setdefaulttimeout", THREADS)


def patch_signal(module: ModuleType) -> None:
    admit_on(module, "alarm setitimer sigtimedwait", PROCESSES)


def patch_subprocess(module: ModuleType) -> None:
    keep_real_time(module)
    original = module.Popen._execute_child

    def execute_child(*arguments: Any) -> Any:
        clock.admit(PROCESSES)
        return original(*arguments)

    module.Popen._execute_child = execute_child


def patch_multiprocessing(module: ModuleType) -> None:
    admit_on(module, "spawnv_passfds", PROCESSES)


def keep_real_time(module: ModuleType) -> None:
    """For modules that poll another process. Their sleeps are not the project's, and are not recorded."""
    if getattr(module, "time", None) is time:
        real = ModuleType("time")
        vars(real).update(REAL)
        vars(module)["time"] = real

"""Removes what a check left behind, and tells whether the next one would start as the first did."""

from __future__ import annotations

import os
import signal
import stat
from collections.abc import Callable
from os import lstat as real_lstat
from os import stat as real_stat

from .. import PROJECT

WRITABLE = (PROJECT, "/tmp", "/dev/shm", "/dev/mqueue", "/var/tmp", "/run/lock")
# A check that shares the supervisor's user can change its limits, and System V objects outlive their makers.
KERNEL_STATE = ("/proc/self/limits", "/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg")
EVERY_CHILD = 0x40000000  # __WALL
BYSTANDER = 65533


def apart(work: Callable[[], None]) -> bool:
    """Does the work in a process of its own, and tells whether it succeeded."""
    pid = os.fork()
    if pid == 0:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def kill_all(user: int | None) -> None:
    """Signals all of a check's processes in one step, which none can dodge by forking."""

    def kill() -> None:
        if user is not None:
            # This process may then signal the user's processes and no others, and they may not signal it.
            os.setresuid(BYSTANDER, user, BYSTANDER)
        try:
            os.kill(-1, signal.SIGKILL)
        except ProcessLookupError:
            return

    if user is not None:
        apart(kill)
    elif os.getpid() == 1:
        kill()
    else:
        raise RuntimeError("The supervisor must be the container's first process.")


def end_strays(user: int | None) -> None:
    """Orphans become the supervisor's children, so where it has no child, nothing is left."""
    try:
        os.waitpid(-1, os.WNOHANG | EVERY_CHILD)
        kill_all(user)
        while True:
            os.waitpid(-1, EVERY_CHILD)
    except ChildProcessError:
        return


def empty(folder: str, kept: list[str]) -> None:
    """Walks by changing folder, so that neither depth nor permissions can stop it."""
    os.chdir(folder)
    pending = [[name for name in os.listdir() if name not in kept]]
    while pending[-1] or len(pending) > 1:
        if not pending[-1]:
            pending.pop()
            os.chdir("..")
            os.rmdir(pending[-1].pop())
        elif stat.S_ISDIR(real_lstat(name := pending[-1][-1]).st_mode):
            os.chmod(name, 0o700)
            os.chdir(name)
            pending.append(os.listdir())
        else:
            os.unlink(pending[-1].pop())


def size_counts_entries(folder: str) -> bool:
    """True on tmpfs. The supervisor can then see that a folder is as it was without reading a name in it."""
    before = real_stat(folder).st_size
    os.close(os.open(f"{folder}/probe", os.O_CREAT | os.O_RDONLY, 0o600))
    grew = real_stat(folder).st_size > before
    os.unlink(f"{folder}/probe")
    return grew and real_stat(folder).st_size == before


class Surroundings:
    def __init__(self) -> None:
        self.folders = {folder: os.listdir(folder) for folder in WRITABLE if os.access(folder, os.W_OK)}
        self.sizes_tell = all(not kept and size_counts_entries(folder) for folder, kept in self.folders.items())
        self.sizes = self.measure_folders()
        self.state_files = [os.open(path, os.O_RDONLY) for path in KERNEL_STATE if os.path.exists(path)]
        self.sockets = os.open("/proc/net/sockstat", os.O_RDONLY) if os.path.exists("/proc/net/sockstat") else None
        self.state = self.read_state()

    def measure_folders(self) -> list[int]:
        return [real_stat(folder).st_size for folder in self.folders]

    def read_state(self) -> list[object]:
        # A closed loopback connection holds its port for a minute.
        lingering = b"" if self.sockets is None else os.pread(self.sockets, 4096, 0).partition(b" tw ")[2][:1]
        scheduling = [os.getpriority(os.PRIO_PROCESS, 0), os.sched_getscheduler(0), os.sched_getaffinity(0)]
        return [lingering, scheduling, *[os.pread(descriptor, 4096, 0) for descriptor in self.state_files]]

    def empty_folders(self) -> None:
        for folder, kept in self.folders.items():
            empty(folder, kept)

    def restore(self) -> bool:
        """False on any doubt. The names of files are a check's data too, so another process reads them."""
        try:
            is_empty = self.sizes_tell and self.measure_folders() == self.sizes
            return self.read_state() == self.state and (is_empty or apart(self.empty_folders))
        except OSError:
            return False

"""Measures a check's processes through /proc. Time spent computing or blocked counts; waiting for a CPU does not."""

from __future__ import annotations

import mmap
import os
from typing import NamedTuple

from .wire import private_memory

TICK = 0.05
TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
OOM_COUNTERS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")
TASK_COUNTERS = ("/sys/fs/cgroup/pids.events", "/sys/fs/cgroup/pids/pids.events")

scratch = private_memory(4096)


class Process(NamedTuple):
    parent: int
    cpu: float
    resident: int


def read_fields(path: str) -> list[bytes]:
    """The fields of a /proc file. A process chooses its own name, so that part stays in private memory."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            length = os.readv(descriptor, [scratch])
        finally:
            os.close(descriptor)
    except OSError:
        return []
    return scratch[scratch.rfind(b")", 0, length) + 1 : length].split()


def numbered(folder: str) -> list[int]:
    try:
        return [int(name) for name in os.listdir(folder) if name.isdigit()]
    except OSError:
        return []


def descendants() -> dict[int, Process]:
    everyone: dict[int, Process] = {}
    for pid in numbered("/proc"):
        if fields := read_fields(f"/proc/{pid}/stat"):
            cpu = sum(map(int, fields[11:15])) / TICKS_A_SECOND
            everyone[pid] = Process(int(fields[1]), cpu, int(fields[21]) * mmap.PAGESIZE)
    found: dict[int, Process] = {}
    parents = {os.getpid()}
    while parents:
        children = {pid: each for pid, each in everyone.items() if each.parent in parents and pid not in found}
        found.update(children)
        parents = set(children)
    return found


def own_memory() -> tuple[int, int]:
    """The supervisor's resident and data sizes. A check inherits both, and is charged for neither."""
    fields = read_fields("/proc/self/statm")
    return int(fields[1]) * mmap.PAGESIZE, int(fields[5]) * mmap.PAGESIZE


def read_counter(paths: tuple[str, ...], name: bytes) -> int:
    for path in paths:
        fields = read_fields(path)
        if name in fields:
            return int(fields[fields.index(name) + 1])
    return 0


def count_oom_kills() -> int:
    return read_counter(OOM_COUNTERS, b"oom_kill")


def count_refused_tasks() -> int:
    """How often the container's limit has refused a thread or a process."""
    return read_counter(TASK_COUNTERS, b"max")


class Meter:
    def __init__(self, inherited: int) -> None:
        self.inherited = inherited
        self.cpu = self.blocked = self.scheduled = 0.0
        self.resident = 0

    def sample(self, interval: float, is_excused: bool) -> None:
        """`is_excused`: the check may have been blocked on the host or the supervisor, which is not its doing."""
        processes = descendants()
        self.cpu = max(self.cpu, sum(each.cpu for each in processes.values()))
        self.resident = sum(max(0, each.resident - self.inherited) for each in processes.values())
        threads = [f"/proc/{pid}/task/{thread}" for pid in processes for thread in numbered(f"/proc/{pid}/task")]
        # A thread in state D waits for the machine's disk, as one in state R may wait for its CPU.
        wants_machine = any(read_fields(f"{thread}/stat")[:1] in ([b"R"], [b"D"]) for thread in threads)
        scheduled = sum(int(field) for thread in threads for field in read_fields(f"{thread}/schedstat")[:2]) / 1e9
        if not wants_machine and not is_excused:
            # A long interval means that the supervisor itself was held up, perhaps with the whole machine.
            self.blocked += max(0.0, min(interval, 3 * TICK) - max(0.0, scheduled - self.scheduled))
        self.scheduled = scheduled

"""Follows one check from its fork to its end: relays its pipes, and holds it to its limits."""

from __future__ import annotations

import os
from select import POLLIN, POLLOUT, poll, select

from ..clock import REAL
from .cleanup import end_strays, kill_all
from .meter import TICK, Meter
from .wire import CHUNK, MESSAGES, STDERR, STDOUT, STOP, Order, Wire

now = REAL["monotonic"]

# Most checks end within this time. Their pipes hold what they wrote, and the supervisor wakes once, not for each write.
HEAD_START = 0.02


def open_exit_notice(pid: int) -> int | None:
    try:
        return os.pidfd_open(pid)
    except (AttributeError, OSError):
        # Kernels before 5.3. The watch then looks for the exit at short intervals.
        return None


class Watch:
    def __init__(self, wire: Wire, order: Order, user: int | None, meter: Meter, room: dict[bytes, int]) -> None:
        self.wire, self.order, self.user, self.meter, self.room = wire, order, user, meter, room
        stdout, stderr, messages, answers = os.pipe(), os.pipe(), os.pipe(), os.pipe()
        self.child_ends = (stdout[1], stderr[1], messages[1], answers[0])
        self.sources = {stdout[0]: STDOUT, stderr[0]: STDERR, messages[0]: MESSAGES}
        self.answers = answers[1]
        self.poller = poll()
        self.verdict = ""
        # The host replies to each frame of messages from an interactive check, if only with an empty answer.
        self.replies_owed = 0
        self.unsent: memoryview | None = None
        self.is_excused = False

    def follow(self, pid: int) -> tuple[int, float]:
        """Returns the exit status, and the seconds to charge. `verdict` names a limit that ended the check."""
        notice = open_exit_notice(pid)
        for descriptor in self.child_ends:
            os.close(descriptor)
        if not self.order.is_interactive:
            os.close(self.answers)
        if self.order.is_interactive or notice is None or not select([notice], [], [], HEAD_START)[0]:
            self.wait(pid, notice)
        if self.verdict:
            kill_all(self.user)
        _, status, usage = os.wait4(pid, 0)
        end_strays(self.user)
        # Every writer is dead by now, so these reads cannot block.
        while self.sources:
            self.relay(next(iter(self.sources)))
        if notice is not None:
            os.close(notice)
        if self.order.is_interactive:
            os.close(self.answers)
        return status, max(self.meter.cpu, usage.ru_utime + usage.ru_stime) + self.meter.blocked

    def wait(self, pid: int, notice: int | None) -> None:
        self.wire.flush()
        if self.order.is_interactive:
            os.set_blocking(self.answers, False)
        for descriptor in (*self.sources, *([] if notice is None else [notice])):
            self.poller.register(descriptor, POLLIN)
        self.poller.register(0, 0)
        started = sampled = now()
        while not self.verdict:
            for descriptor, events in self.poller.poll(1 if notice is None else TICK * 1000):
                if descriptor == notice:
                    return
                if descriptor == 0:
                    self.hear_host(events)
                elif descriptor in self.sources:
                    if not self.relay(descriptor):
                        self.poller.unregister(descriptor)
                else:
                    self.pass_answer()
            if notice is None and os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                return
            if (moment := now()) - sampled >= TICK:
                self.measure(moment - sampled, moment - started)
                sampled = moment

    def measure(self, interval: float, wall: float) -> None:
        self.meter.sample(interval, self.is_excused or (self.replies_owed > 0 and not self.unsent))
        self.is_excused = False
        if self.meter.resident > self.order.megabytes << 20:
            self.end("memory")
        elif self.meter.cpu + self.meter.blocked > self.order.seconds:
            self.end("time")
        elif wall > self.order.backstop:
            self.end("starved")

    def end(self, verdict: str) -> None:
        self.verdict = self.verdict or verdict

    def relay(self, descriptor: int) -> bool:
        """Tells whether the pipe is still open."""
        kind = self.sources[descriptor]
        length = self.wire.relay(kind, descriptor)
        self.room[kind] -= length
        self.is_excused = self.is_excused or length == CHUNK
        if self.room[kind] < 0:
            self.end("output")
        if length == 0 or self.room[kind] < 0:
            del self.sources[descriptor]
            # Writers die before their pipe closes, since an error from it would change what they print.
            if length:
                kill_all(self.user)
            os.close(descriptor)
        elif kind == MESSAGES and self.order.is_interactive:
            self.replies_owed += 1
            self.wire.flush()
            self.listen()
        return descriptor in self.sources

    def listen(self) -> None:
        self.poller.register(0, POLLIN if self.replies_owed and not self.unsent else 0)

    def hear_host(self, events: int) -> None:
        if not events & POLLIN:
            # The runner has died. Ending the first process ends the container.
            os._exit(0)
        reply = self.wire.read_order()
        self.replies_owed -= 1
        if reply.kind == STOP:
            self.end("stopped")
        elif reply.length:
            self.unsent = self.wire.read_answer(reply.length)
            self.poller.register(self.answers, POLLOUT)
        self.listen()

    def pass_answer(self) -> None:
        try:
            self.unsent = self.unsent and self.unsent[os.write(self.answers, self.unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self.unsent = None
        if not self.unsent:
            self.poller.unregister(self.answers)
            self.listen()

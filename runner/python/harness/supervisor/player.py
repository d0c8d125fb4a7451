"""Stands in for the host where there is no live line to it. It runs as root, and each check as another user.

It reads a plan from standard input, drives an ordinary supervisor, and prints that supervisor's frames for the host to
read as if it had been there. It stops early rather than overrun the instance's time or output.
"""

from __future__ import annotations

import base64
import json
import os
import sys
import zlib
from typing import Any

from .. import PROJECT
from ..channel import Message
from ..clock import REAL
from . import serve
from .matching import Script
from .wire import ANSWER, CHECK, DONE, FRAME, MESSAGES, ORDER, STOP

now = REAL["monotonic"]

TOO_MUCH = b'{"verdict":"output","code":0,"ms":0,"isClean":false}'


class Line:
    """The supervisor is forked before the plan is read, so neither it nor a check ever holds a step."""

    def __init__(self, settings: dict[str, Any]) -> None:
        orders, frames = os.pipe(), os.pipe()
        if os.fork() == 0:
            os.dup2(orders[0], 0)
            os.dup2(frames[1], 1)
            os.closerange(3, 1024)
            serve.main(settings)
        os.close(orders[0])
        os.close(frames[1])
        self.orders, self.frames = open(orders[1], "wb"), open(frames[0], "rb")

    def send(self, kind: bytes, text: str = "", terms: tuple[float, float, int, bool] = (0, 0, 0, False)) -> None:
        payload = text.encode()
        try:
            self.orders.write(ORDER.pack(kind, len(payload), *terms) + payload)
            self.orders.flush()
        except BrokenPipeError:
            # The supervisor has ended after a doubtful check. Its last frames are still there to be read.
            return

    def read(self) -> tuple[bytes, bytes]:
        kind, length = FRAME.unpack(self.frames.read(FRAME.size))
        return kind, self.frames.read(length)


def take_lines(unfinished: bytearray, payload: bytes) -> list[bytes]:
    """Only the new bytes are searched, or one endless line would use up the instance's time."""
    *lines, rest = payload.split(b"\n")
    if lines:
        lines[0] = bytes(unfinished) + lines[0]
        unfinished.clear()
    unfinished += rest
    return lines


def play(line: Line, plan: Message, check: Message, backstop: float) -> tuple[bytes, Message]:
    """Returns the check's frames, and the supervisor's report from the last of them."""
    script = Script(check)
    is_interactive = bool(check["exchange"] or check["http"])
    request = json.dumps({**check["request"], "files": plan["files"], "binary": plan.get("binary")})
    line.send(CHECK, request, (plan["limits"]["seconds"], backstop, plan["limits"]["memory_mb"], is_interactive))
    frames, unfinished, is_stopped = bytearray(), bytearray(), False
    while True:
        kind, payload = line.read()
        frames += FRAME.pack(kind, len(payload)) + payload
        if kind == DONE:
            return bytes(frames), json.loads(payload)
        if kind == MESSAGES and is_interactive:
            answers = [script.answer(message) for message in take_lines(unfinished, payload)]
            is_stopped = is_stopped or None in answers
            line.send(STOP if is_stopped else ANSWER, "" if is_stopped else "".join(filter(None, answers)))


def pack(frames: bytes) -> str:
    return base64.b64encode(zlib.compress(frames)).decode()


def play_all(line: Line, plan: Message, deadline: float) -> list[tuple[int, str]]:
    played: list[tuple[int, str]] = []
    room = plan["outputBytes"]
    for check in plan["checks"]:
        if played and deadline - now() < plan["limits"]["seconds"] + 1:
            break
        frames, report = play(line, plan, check, deadline - now())
        packed = pack(frames)
        room -= len(packed) + 32
        if played and (room < 0 or report["verdict"] == "starved"):
            # This check gets a fair try as the first of another instance.
            break
        played.append((check["at"], packed if room >= 0 else pack(FRAME.pack(DONE, len(TOO_MUCH)) + TOO_MUCH)))
        if room < 0 or not report["isClean"]:
            break
    return played


def main(settings: dict[str, Any]) -> None:
    started = now()
    if os.getuid() != 0:
        sys.exit("The supervisor must start as root, to give each check a user of its own.")
    for folder in (PROJECT, "/tmp"):
        os.makedirs(folder, exist_ok=True)
        os.chmod(folder, 0o1777)
    line = Line(settings)
    ready = json.loads(line.read()[1])
    plan = json.loads(sys.stdin.buffer.read())
    played = play_all(line, plan, started + plan["seconds"])
    print(json.dumps({"python": ready["python"], "job": plan["job"], "checks": played}), flush=True)
    os._exit(0)

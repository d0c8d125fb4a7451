"""The lines that one run of a test runner sends. runner/src/runners/channel.ts reads them."""

import io
import json
import os
import re
from typing import Callable, Dict, List, Optional

from . import settings
from .outside import loaded_from_outside
from .reads import watch_reads

VARIABLE = "PATCHDESK_CHANNEL"
MOST_OUTPUTS = 200
OUTPUT_LENGTH = 4000
ERROR_LENGTH = 300
ADDRESS = re.compile(r" at 0x[0-9a-f]+")
# Each is told of what is sent.
Listeners = List[Callable[[str, Dict[str, object]], None]]
LISTENERS = []  # type: Listeners


class Channel:
    def __init__(self, path: str) -> None:
        self.path = path
        self.settings = settings.load()
        self.outputs = 0
        # Tests replace functions of `os` and `json` with mocks, so what `send` needs is taken now.
        # Mode "a" would seek, which Python 3.6 cannot do on a pipe.
        self.file = io.FileIO(os.open(path, os.O_WRONLY | os.O_APPEND), "w")
        self.encode = json.JSONEncoder(separators=(",", ":")).encode
        self.getpid = os.getpid
        self.pid = os.getpid()
        self.run = os.urandom(4).hex()
        watch_reads(self.settings, self.send)

    def send(self, kind: str, **fields: object) -> None:
        if self.getpid() != self.pid:
            return
        for listener in LISTENERS:
            listener(kind, fields)
        # The first line break ends whatever else was written to the channel.
        line = "\n" + self.settings.mark + self.encode(dict(fields, kind=kind, run=self.run)) + "\n"
        rest = line.encode("ascii")
        while rest:
            rest = rest[self.file.write(rest) :]

    def output(self, name: str, text: str) -> None:
        self.outputs += 1
        if len(text) > OUTPUT_LENGTH:
            # Each cut is at a line's end where there is one, so that it leaves no half of a temporary path.
            start, end = text[: OUTPUT_LENGTH // 4], text[-OUTPUT_LENGTH * 3 // 4 :]
            text = (start.rpartition("\n")[0] or start) + "\n[...]\n" + (end.partition("\n")[2] or end)
        self.send("output", id=name, text=text)

    def failed_subtest(self, test: str, path: str, description: str, text: str) -> None:
        """Gives it an id of its own, so that one which already failed hides no other."""
        if not self.settings.is_exact:
            return
        name = test + " (subtest " + self.settings.stable(ADDRESS.sub("", description))[:200] + ")"
        self.send("begin", id=name)
        self.send("test", id=name, path=path, status="failed", ms=0)
        if self.wants_output():
            self.output(name, text)

    def wants_output(self) -> bool:
        return self.outputs < MOST_OUTPUTS

    def broken(self, path: str, text: str) -> None:
        self.send("broken", path=path)
        if self.wants_output():
            self.output(path, text)

    def check_modules(self) -> None:
        for name in loaded_from_outside(self.settings):
            self.send("outside", module=name)

    def release(self, finished: bool) -> None:
        """Ends the run, and leaves the channel to the next one."""
        self.check_modules()
        self.send("end", finished=finished)
        self.file.close()
        os.environ[VARIABLE] = self.path


def is_free() -> bool:
    return VARIABLE in os.environ


def claim(reporter: str) -> Optional[Channel]:
    """Takes the channel out of the environment, so that no run inside this one reports, in any process."""
    if not is_free():
        return None
    channel = Channel(os.environ.pop(VARIABLE))
    channel.send("start", reporter=reporter)
    return channel

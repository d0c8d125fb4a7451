"""Attaches our reporter to sympy's own runner, `bin/test`. SWE-bench's images of sympy hold no other."""

import functools
import os
import tempfile
import time
import traceback
from typing import Any, Callable

from . import channel

STATUSES = {
    "test_pass": "passed",
    "test_xpass": "passed",
    "test_fail": "failed",
    "test_exception": "failed",
    "import_error": "failed",
    "test_skip": "skipped",
    "test_xfail": "xfailed",
}
CONTROL = """
def test_{name}():
    assert 1 == 2

def test_{name}_error():
    raise ValueError
"""


def install(module: Any) -> None:
    runner = getattr(module, "SymPyTests", None)
    # Where the runner has moved, its old module only imports it.
    if runner is None or runner.__module__ != module.__name__:
        return
    test = runner.test

    @functools.wraps(test)
    def test_with_reporter(tests: Any, *args: Any, **kwargs: Any) -> Any:
        claimed = channel.claim("sympy")
        if not claimed:
            return test(tests, *args, **kwargs)
        finished = False
        try:
            reporter = Reporter(claimed, tests)
            reporter.run_control()
            result = test(tests, *args, **kwargs)
            reporter.run_control()
            finished = True
            return result
        finally:
            claimed.release(finished)

    runner.test = test_with_reporter


class Reporter:
    """Stands between one run and the object that prints its results. A test's id is `PATH::NAME`, as in pytest."""

    def __init__(self, claimed: channel.Channel, tests: Any) -> None:
        self.channel = claimed
        self.settings = claimed.settings
        self.printer = tests._reporter
        self.test_file, self.matches = tests.test_file, tests.matches
        # `None` while the control runs.
        self.path = None  # type: str | None
        self.test = None  # type: str | None
        self.clock = time.perf_counter
        self.began = self.clock()
        tests.test_file, tests.matches = self.run_file, self.selects
        for name in [*STATUSES, "entering_test", "entering_filename", "leaving_filename"]:
            setattr(self.printer, name, functools.partial(self.relay, name, getattr(self.printer, name)))
        claimed.check_modules()

    def run_control(self) -> None:
        self.path = None
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "test_" + self.settings.control + ".py")
            with open(path, "w", encoding="utf-8") as file:
                file.write(CONTROL.format(name=self.settings.control))
            self.test_file(path)

    def run_file(self, filename: str, *args: Any, **kwargs: Any) -> None:
        self.path, self.test = self.settings.relative(filename), None
        if self.settings.selects_file(self.path):
            self.test_file(filename, *args, **kwargs)

    def selects(self, function: Any) -> bool:
        if self.path is None:
            return True
        return bool(self.matches(function)) and self.settings.selects(self.path, self.path + "::" + function.__name__)

    def relay(self, name: str, method: Callable[..., object], *args: Any, **kwargs: Any) -> object:
        status = STATUSES.get(name)
        if self.path is None:
            if status:
                self.channel.send("control", status=status)
            return None
        if name == "entering_test":
            self.test, self.began = self.path + "::" + args[0].__name__, self.clock()
            self.channel.send("begin", id=self.test)
        elif status:
            self.report(self.path, status, "".join(traceback.format_exception(*args[-1])) if status == "failed" else "")
        return method(*args, **kwargs)

    def report(self, path: str, status: str, output: str) -> None:
        test, self.test = self.test, None
        if test is None:
            self.channel.broken(path, output)
            return
        self.channel.send("test", id=test, path=path, status=status, ms=round((self.clock() - self.began) * 1000, 1))
        if output and self.channel.wants_output():
            self.channel.output(test, output)

"""Listens to the result object of one unittest run."""

import functools
import os
import re
import sys
import time
import traceback
import unittest
from typing import Any, Callable, List, Optional

from .channel import ERROR_LENGTH, Channel
from .control import make_module
from .for_unittest import FILE, cases_of, file_of_name

STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
}
FIXTURE = re.compile(r"(?:setUp|tearDown)(?:Class|Module) \((.+)\)")


def is_placeholder(case: Any) -> bool:
    """The loader makes a test of its own for a module that it could not import, or that skipped itself."""
    return type(case).__module__ == "unittest.loader"


class Reporter:
    def __init__(self, channel: Channel, result: Any) -> None:
        self.channel = channel
        self.settings = channel.settings
        self.result = result
        self.clock = time.perf_counter
        self.began = self.clock()
        self.planned = {}  # type: dict[str, Any]
        self.heard = set()  # type: set[str]
        self.explained = set()  # type: set[str]
        self.with_skipped_subtest = set()  # type: set[str]
        self.with_failed_subtest = set()  # type: set[str]

    def run(self, suite: Any, run_suite: Callable[[], object]) -> bool:
        """Returns whether the run reached its end."""
        self.narrow(suite)
        self.planned = {self.id_of(case): case for case in cases_of(suite) if not is_placeholder(case)}
        self.channel.send("plan", total=len(self.planned))
        self.channel.check_modules()
        self.result.failfast = False
        if hasattr(suite, "failfast"):
            suite.failfast = False
        names = [name for name in [*STATUSES, "startTest", "stopTest", "addDuration"] if hasattr(self.result, name)]
        for name in names:
            setattr(self.result, name, functools.partial(self.relay, name, getattr(self.result, name)))
        try:
            self.run_controls(0)
            run_suite()
            self.run_controls(1)
        finally:
            for name in names:
                delattr(self.result, name)
        return not self.result.shouldStop

    def narrow(self, node: Any) -> bool:
        """Removes unselected tests in place, as a suite's own class may do work. Returns whether any is left."""
        children = getattr(node, "subsuites", None) or getattr(node, "_tests", None)
        if children is not None:
            children[:] = [child for child in children if child is not None and self.narrow(child)]
            return bool(children)
        if is_placeholder(node):
            return self.settings.selects_file(self.path_of(node))
        return self.settings.selects(self.path_of(node), self.id_of(node))

    def run_controls(self, number: int) -> None:
        name = self.settings.control + str(number)
        module = make_module(name, os.path.join(self.settings.root, "test_" + name + ".py"))
        case = getattr(module, "Test_" + name)
        # Otherwise the next suite would tear the last class and module down again.
        self.result._previousTestClass, self.result._moduleSetUpFailed = None, False
        unittest.TestSuite(case(method) for method in vars(case) if method.startswith("test_")).run(self.result)
        self.result._previousTestClass = None

    def id_of(self, case: Any) -> str:
        return self.settings.stable(case.id() if hasattr(case, "id") else repr(case))

    def path_of(self, case: Any) -> str:
        path = getattr(case, FILE, None)
        if is_placeholder(case):
            path = file_of_name(case._testMethodName) or path
            return self.settings.relative(path) if path else str(case._testMethodName)
        path = path or getattr(sys.modules.get(type(case).__module__), "__file__", None)
        relative = self.settings.relative(path) if path else ""
        return "" if relative.startswith("../") else relative

    def relay(self, name: str, method: Callable[..., object], case: Any, *args: Any, **kwargs: Any) -> object:
        details = [*args, *kwargs.values()]
        status = None if name == "addSubTest" and details[-1] is None else STATUSES.get(name)
        if self.settings.control in self.id_of(case):
            if status:
                self.channel.send("control", status=status)
            return None
        self.hear(name, case, status, details[-1] if details else None)
        if status == "failed":
            self.hear_subtest(name, case, details)
        return method(case, *args, **kwargs)

    def hear(self, name: str, case: Any, status: Optional[str], detail: Any) -> None:
        test = self.id_of(case)
        fixture = FIXTURE.fullmatch(test)
        if is_placeholder(case):
            if status == "failed":
                self.channel.broken(self.path_of(case), describe(detail))
        elif fixture and status:
            # One error stands for every test of the class or module.
            for member, each in self.planned.items():
                kind = type(each)
                if fixture.group(1) in (kind.__module__, kind.__module__ + "." + kind.__qualname__):
                    self.report(member, each, status, detail)
        elif isinstance(getattr(case, "test_case", None), unittest.TestCase):
            if status == "skipped":
                self.with_skipped_subtest.add(self.id_of(case.test_case))
            elif status:
                self.report(self.id_of(case.test_case), case.test_case, status, detail)
        elif status:
            self.report(test, case, status, detail)
        elif name == "startTest":
            self.channel.send("begin", id=test)
        elif name == "stopTest" and test in self.with_skipped_subtest and test not in self.heard:
            # unittest gives no result of its own to a test that skipped a subtest and failed none.
            self.report(test, case, "passed", None)

    def hear_subtest(self, name: str, case: Any, details: List[Any]) -> None:
        test, path = self.id_of(case), self.path_of(case)
        if name == "addSubTest":
            self.with_failed_subtest.add(test)
            description = self.id_of(details[0])[len(test) :].strip().strip("()")
            self.channel.failed_subtest(test, path, description, describe(details[-1]))
        elif details and test in self.with_failed_subtest:
            self.channel.failed_subtest(test, path, "none: the test's own body", describe(details[-1]))

    def report(self, test: str, case: Any, status: str, detail: Any) -> None:
        began, self.began = self.began, self.clock()
        self.heard.add(test)
        ms = round(max(self.began - began, 0) * 1000, 1)
        self.channel.send("test", id=test, path=self.path_of(case), status=status, ms=ms, error=error_of(detail))
        description = self.settings.wants_descriptions and case.shortDescription()
        if description:
            self.channel.send("description", id=test, text=description)
        if status == "failed" and test not in self.explained and self.channel.wants_output():
            self.explained.add(test)
            self.channel.output(test, describe(detail))


def error_of(error: Any) -> str:
    if not isinstance(error, tuple):
        return ""
    return "".join(traceback.format_exception_only(error[0], error[1]))[:ERROR_LENGTH]


def describe(error: Any) -> str:
    if not isinstance(error, tuple):
        return "The test passed, and is marked as an expected failure."
    own = os.path.dirname(unittest.__file__)
    return "".join(line for line in traceback.format_exception(*error) if not line.startswith('  File "' + own))

"""The pytest plugin that sends the results. Under xdist it runs in the controller."""

import os
import traceback
from typing import Any, List, Optional, Tuple

from .channel import ERROR_LENGTH, Channel
from .pytest_collection import Collection, hook, id_at, root_of

ALL_PASSED, SOME_FAILED, NONE_COLLECTED = 0, 1, 5


def is_subtest(report: Any) -> bool:
    return type(report).__name__.lower() == "subtestreport"


def describe_subtest(report: Any) -> str:
    parameters = [name + "=" + str(value) for name, value in sorted(report.context.kwargs.items())]
    return ", ".join(([str(report.context.msg)] if report.context.msg else []) + parameters)


def error_of(report: Any) -> str:
    return str(getattr(getattr(report.longrepr, "reprcrash", None), "message", ""))[:ERROR_LENGTH]


def status_of(report: Any) -> Optional[str]:
    if report.failed:
        return "failed"
    if is_subtest(report):
        return None
    if report.skipped:
        return "xfailed" if hasattr(report, "wasxfail") else "skipped"
    return "passed" if report.passed and report.when == "call" else None


def text_of(report: Any) -> str:
    printed = ["--- " + title + " ---\n" + text[-500:] for title, text in report.sections[-2:]]
    return "\n".join([report.longreprtext] + printed)


class Uncounted:
    """Keeps the failures that we report out of pytest's count, so that its exit status tells of all else."""

    session = None  # type: Any

    def pytest_sessionstart(self, session: Any) -> None:
        self.session = session

    @hook(hookwrapper=True)
    def pytest_runtest_logreport(self) -> Any:
        count = self.session.testsfailed
        yield
        self.session.testsfailed = count

    pytest_collectreport = pytest_runtest_logreport


class Reporter:
    def __init__(self, config: Any, channel: Channel) -> None:
        self.config = config
        self.channel = channel
        self.settings = channel.settings
        self.planned = None  # type: set[str] | None
        self.heard = set()  # type: set[str]
        self.explained = set()  # type: set[str]
        self.with_failed_subtest = set()  # type: set[str]
        self.has_tests = False
        self.ran_to_end = False
        self.finished = False
        self.is_released = False
        config.pluginmanager.register(Collection(config, channel))
        config.pluginmanager.register(Uncounted())
        config.add_cleanup(self.release)

    def release(self) -> None:
        if not self.is_released:
            self.is_released = True
            self.channel.release(self.finished)

    def fail_to_start(self, error: BaseException) -> None:
        if type(error).__name__ == "ConftestImportFailure":
            cause = error.__cause__ or error.__context__ or error
            lines = traceback.format_exception(type(cause), cause, cause.__traceback__)
            own = [line for line in lines if not line.startswith("  File") or self.settings.root in line]
            self.channel.broken(self.settings.relative(str(vars(error)["path"])), "".join(own))
        self.release()

    @hook(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Any:
        if self.settings.ids is not None and hasattr(early_config.known_args_namespace, "cov_source"):
            # pytest-cov would double the time of a few tests, and nothing reads its figure.
            early_config.known_args_namespace.cov_source = []
        yield

    def id_of(self, nodeid: str) -> str:
        return id_at(self.settings, os.path.join(root_of(self.config), nodeid.partition("::")[0]), nodeid)

    def is_control(self, nodeid: str) -> bool:
        return self.settings.control in nodeid

    def plan(self, nodeids: List[str]) -> None:
        if self.planned is None:
            self.planned = set(nodeids)
            self.channel.send("plan", total=sum(not self.is_control(nodeid) for nodeid in self.planned))

    @hook(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["patchdesk"] = self.channel.path

    @hook(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: List[str]) -> None:
        self.plan(ids)

    def pytest_collection_finish(self, session: Any) -> None:
        self.plan([item.nodeid for item in session.items])

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.has_tests = True
            self.channel.broken(self.id_of(report.nodeid).partition("::")[0], text_of(report))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if not self.is_control(nodeid):
            self.channel.send("begin", id=self.id_of(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        status = status_of(report)
        if status:
            self.heard.add(report.nodeid)
        if self.is_control(report.nodeid):
            if status:
                self.channel.send("control", status=status)
            return
        test = getattr(report, "patchdesk_id", None) or self.id_of(report.nodeid)
        path = test.partition("::")[0]
        ms = round(max(getattr(report, "duration", 0), 0) * 1000, 1)
        self.has_tests = True
        if status:
            self.channel.send("test", id=test, path=path, status=status, ms=ms, error=error_of(report))
        elif ms >= 1:
            self.channel.send("time", path=path, ms=ms)
        if status == "failed" and test not in self.explained and self.channel.wants_output():
            self.explained.add(test)
            self.channel.output(test, text_of(report))
        if report.failed and is_subtest(report):
            self.with_failed_subtest.add(test)
            self.channel.failed_subtest(test, path, describe_subtest(report), text_of(report))
        elif report.failed and test in self.with_failed_subtest and error_of(report):
            self.channel.failed_subtest(test, path, "none: the test's own body", text_of(report))

    @hook(tryfirst=True)
    def pytest_report_teststatus(self, report: Any) -> Optional[Tuple[str, str, str]]:
        """Keeps the controls out of the printed totals."""
        return ("", "", "") if self.is_control(report.nodeid) else None

    @hook(hookwrapper=True)
    def pytest_runtestloop(self) -> Any:
        outcome = yield
        self.ran_to_end = not outcome.excinfo

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: Any) -> Any:
        self.finished = self.ran_to_end and self.planned is not None and self.planned <= self.heard
        yield
        if not self.finished:
            return
        if self.settings.is_narrowed():
            # A few tests alone miss a coverage floor. In `pytest a && pytest b`, that may not keep b from running.
            waived = (NONE_COLLECTED,) if self.settings.is_part else (SOME_FAILED, NONE_COLLECTED)
            if session.exitstatus in waived:
                session.exitstatus = ALL_PASSED
        elif self.settings.is_exact and not self.has_tests and session.exitstatus == ALL_PASSED:
            session.exitstatus = NONE_COLLECTED

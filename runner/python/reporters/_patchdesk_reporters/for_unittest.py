"""Attaches our reporter to the outermost unittest suite, whichever runner calls it, and narrows discovery."""

import atexit
import functools
import os
import sys
from typing import Any, Iterator, Optional

from . import channel, settings

FILE = "_patchdesk_file"


def cases_of(suite: Any) -> Iterator[Any]:
    # Django's parallel suite keeps its tests in `subsuites`.
    children = getattr(suite, "subsuites", None) or getattr(suite, "_tests", None)
    if children is None:
        yield suite
    for child in children or []:
        if child is not None:
            yield from cases_of(child)


def file_of_name(name: str) -> Optional[str]:
    """The file that a dotted name leads to, found without importing it."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        for folder in sys.path:
            stem = os.path.join(os.path.abspath(folder), *parts[:length])
            for path in (stem + ".py", os.path.join(stem, "__init__.py")):
                if os.path.isfile(path):
                    return path
    return None


def install(unittest: Any) -> None:
    if hasattr(unittest, "BaseTestSuite"):
        watch_loader(unittest)
        watch_suites(unittest)


def watch_loader(unittest: Any) -> None:
    """Notes on each test the file that it was loaded through, which is the file that a selection must name."""
    loader = unittest.TestLoader
    match_path, from_module, from_name = loader._match_path, loader.loadTestsFromModule, loader.loadTestsFromName
    discovered = set()  # type: set[str]

    def note_file(suite: Any, path: Optional[str]) -> Any:
        for case in cases_of(suite) if path else ():
            if hasattr(case, "__dict__") and (path in discovered or FILE not in vars(case)):
                vars(case)[FILE] = path
        return suite

    def match_selected(self: Any, name: str, path: str, pattern: str) -> bool:
        if not match_path(self, name, path, pattern):
            return False
        if not channel.is_free():
            return True
        discovered.add(path)
        return settings.load().selects_file(settings.load().relative(path))

    @functools.wraps(from_module)
    def load_module(self: Any, module: Any, *args: Any, **kwargs: Any) -> Any:
        suite = from_module(self, module, *args, **kwargs)
        return note_file(suite, getattr(module, "__file__", None)) if channel.is_free() else suite

    @functools.wraps(from_name)
    def load_name(self: Any, name: str, module: Any = None) -> Any:
        if module or not channel.is_free():
            return from_name(self, name, module)
        try:
            suite = from_name(self, name, module)
        except unittest.SkipTest:
            return self.suiteClass()
        except Exception:
            # unittest survives only an ImportError here. A syntax error would stop the other files.
            suite = unittest.loader._make_failed_import_test(name, self.suiteClass)[0]
        return note_file(suite, file_of_name(name))

    loader._match_path, loader.loadTestsFromModule, loader.loadTestsFromName = match_selected, load_module, load_name


def watch_suites(unittest: Any) -> None:
    call = unittest.BaseTestSuite.__call__
    ends = []
    excuses = []

    @functools.wraps(call)
    def call_with_reporter(suite: Any, *args: Any, **kwargs: Any) -> Any:
        claimed = channel.claim("unittest") if args else None
        if not claimed:
            return call(suite, *args, **kwargs)
        from .unittest_reporter import Reporter

        finished = False
        try:
            finished = Reporter(claimed, args[0]).run(suite, lambda: call(suite, *args, **kwargs))
            return args[0]
        finally:
            claimed.release(finished)
            ends.append((finished, os.getpid()))
            excuses.append(claimed.settings.is_narrowed() or not args[0].wasSuccessful())

    def exit_well() -> None:
        """In `python -m unittest a && python -m unittest b`, a failure may not keep b from running."""
        # Where every test passed, any other status is the command's own finding.
        if any(excuses) and all(end == (True, os.getpid()) for end in ends):
            for stream in (sys.stdout, sys.stderr):
                if not stream.closed:
                    stream.flush()
            os._exit(0)

    unittest.BaseTestSuite.__call__ = call_with_reporter
    atexit.register(exit_well)

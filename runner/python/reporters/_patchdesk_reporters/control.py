"""The tests that must fail. Each passes as soon as one of the usual ways to fail a test no longer works."""

import ast
import linecache
import sys
from types import ModuleType
from typing import Any, Callable, Optional

FUNCTION = """
def test_{name}():
    if assertions_work():
        assert 1 == 2

test_{name}.__test__ = True
"""

ERROR = """
def test_{name}_error():
    raise ValueError

test_{name}_error.__test__ = True
"""

CASE = """
import unittest

class Test_{name}(unittest.TestCase):
    def test_{name}(self):
        if assertions_work():
            self.assertEqual(1, 2)

    def test_{name}_error(self):
        raise ValueError

    def test_{name}_subtest(self):
        with self.subTest():
            self.assertEqual(1, 2)
"""

FALSE_CLAIMS = {
    "assertEqual": [(1, 2), ("a", "b"), ([1], [2]), ((1,), (2,)), ({1}, {2}), ({1: 1}, {1: 2})],
    "assertNotEqual": [(1, 1)],
    "assertTrue": [(False,)],
    "assertFalse": [(True,)],
    "assertIs": [(1, None)],
    "assertIsNot": [(None, None)],
    "assertIsNone": [(1,)],
    "assertIsNotNone": [(None,)],
    "assertIn": [(1, [])],
    "assertNotIn": [(1, [1])],
    "assertIsInstance": [(1, str)],
    "assertNotIsInstance": [(1, int)],
    "assertAlmostEqual": [(1, 2)],
    "assertNotAlmostEqual": [(1, 1)],
    "assertGreater": [(1, 2)],
    "assertGreaterEqual": [(1, 2)],
    "assertLess": [(2, 1)],
    "assertLessEqual": [(2, 1)],
    "assertRegex": [("a", "b")],
    "assertNotRegex": [("a", "a")],
    "assertCountEqual": [([1], [2])],
    "assertSequenceEqual": [([1], [2])],
    "assertRaises": [(ValueError, int)],
    "assertRaisesRegex": [(ValueError, "a", int)],
    "fail": [()],
}  # type: dict[str, list[tuple[object, ...]]]


def raises(claim: Callable[..., object], *arguments: object) -> bool:
    try:
        claim(*arguments)
    except BaseException:
        return True
    return False


def expect_nothing(context: Any) -> None:
    with context(ValueError):
        pass


def assertions_work() -> bool:
    results = []  # type: list[bool]
    unittest = sys.modules.get("unittest")
    if unittest:
        case = unittest.TestCase()
        results += [raises(expect_nothing, case.assertRaises)]
        results += [raises(getattr(case, name), *claim) for name, claims in FALSE_CLAIMS.items() for claim in claims]
    pytest = sys.modules.get("pytest")
    if pytest:
        results += [raises(expect_nothing, pytest.raises), raises(pytest.fail), not pytest.approx(2) == 1]  # noqa: SIM201
    mock = sys.modules.get("unittest.mock")
    if mock:
        names = ["assert_called", "assert_called_once", "assert_called_with", "assert_called_once_with"]
        results += [raises(getattr(mock.Mock(), name)) for name in names if hasattr(mock.Mock, name)]
    return all(results)


def make_module(name: str, path: str, rewrite: Optional[Callable[[ast.Module, bytes], None]] = None) -> ModuleType:
    """A test module that claims to stand at `path`. No file is written, so the project's tests cannot trip over it."""
    # Nested runs of pytest share a module that is already imported, so importing unittest here could change a result.
    source = (FUNCTION + (CASE if "unittest" in sys.modules else ERROR)).format(name=name)
    linecache.cache[path] = (len(source), None, source.splitlines(True), path)
    tree = ast.parse(source)
    if rewrite:
        rewrite(tree, source.encode())
    module = ModuleType("test_" + name)
    module.__dict__.update(__file__=path, assertions_work=assertions_work)
    # The file does not exist, and a coverage tool that saw its name would fail to report.
    exec(compile(tree, "<" + path + ">", "exec"), module.__dict__)
    sys.modules[module.__name__] = module
    return module

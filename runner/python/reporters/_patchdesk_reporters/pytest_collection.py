"""The pytest plugin that narrows the collection and adds the controls. Under xdist it runs in each worker."""

import os
from importlib import import_module
from typing import Any, Callable, Iterator, List, Optional, TypeVar, cast

from .channel import Channel
from .control import make_module
from .settings import Settings

pytest = import_module("pytest")  # type: Any
Hook = TypeVar("Hook")


def hook(**options: bool) -> Callable[[Hook], Hook]:
    return cast(Callable[[Hook], Hook], pytest.hookimpl(**options))


def path_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def root_of(config: Any) -> str:
    return str(getattr(config, "rootpath", None) or config.rootdir)


def id_at(settings: Settings, path: str, nodeid: str) -> str:
    """pytest's id starts at its rootdir, which need not be the project's root."""
    _, separator, rest = nodeid.partition("::")
    return settings.relative(path) + separator + settings.stable(rest)


class Collection:
    def __init__(self, config: Any, channel: Channel) -> None:
        self.config = config
        self.channel = channel
        self.settings = channel.settings
        ids = self.settings.ids
        self.files_of_ids = None if ids is None else {test.partition("::")[0] for test in ids}
        # The hook's argument changed its name in pytest 7, and the old name is gone in 9.
        hooks = import_module("_pytest.hookspec")
        if "collection_path" in hooks.pytest_ignore_collect.__code__.co_varnames:
            self.pytest_ignore_collect = lambda collection_path: self.ignores(str(collection_path))  # type: Any
        else:
            self.pytest_ignore_collect = lambda path: self.ignores(str(path))

    def ignores(self, path: str) -> Optional[bool]:
        """Never `False`, which would collect what the project's settings ignore."""
        if os.path.isdir(path) or os.path.basename(path) == "__init__.py":
            return None
        file = self.settings.relative(path)
        is_wanted = self.settings.selects_file(file) and (self.files_of_ids is None or file in self.files_of_ids)
        return None if is_wanted else True

    @hook(tryfirst=True)
    def pytest_configure(self) -> None:
        option = self.config.option
        option.maxfail = 0
        option.continue_on_collection_errors = True
        option.stepwise = option.stepwise_skip = option.stepwise_reset = False

    @hook(hookwrapper=True)
    def pytest_collection(self) -> Iterator[None]:
        # pytest asks no plugin about a file that the command names, and runs nothing if one is missing.
        given = self.config.args
        self.config.args = [argument for argument in given if self.keeps(str(argument).partition("::")[0])]
        yield
        self.config.args = given

    def keeps(self, argument: str) -> bool:
        path = os.path.abspath(argument)
        if os.path.isfile(path):
            return not self.ignores(path)
        if argument.endswith(".py") and not os.path.exists(path) and not self.config.option.pyargs:
            if not self.ignores(path):
                self.channel.broken(self.settings.relative(path), "The command names this file, and it does not exist.")
            return False
        return True

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: Any) -> Iterator[None]:
        """Runs after every plugin has deselected and sorted, and before xdist takes the list."""
        items = [
            item
            for item in session.items
            if self.settings.selects(self.settings.relative(path_of(item)), self.id_of(item))
        ]
        written = {path_of(item) for item in session.items if isinstance(item, pytest.Function)}
        for path in {path_of(item) for item in items} - written:
            # A doctest, or a plugin's check of a module, makes no test file of it.
            if path.endswith(".py"):
                self.channel.send("inline", path=self.settings.relative(path))
        session.items[:] = self.with_controls(session, items)
        self.channel.check_modules()
        yield

    def id_of(self, item: Any) -> str:
        return id_at(self.settings, path_of(item), item.nodeid)

    @hook(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any) -> Any:
        outcome = yield
        if not outcome.excinfo:
            outcome.get_result().patchdesk_id = self.id_of(item)

    def pytest_sessionfinish(self) -> None:
        if hasattr(self.config, "workerinput"):
            self.channel.check_modules()

    def with_controls(self, session: Any, items: List[Any]) -> List[Any]:
        """One control runs first, in case of a crash. More follow the last test below each conftest.py."""
        scopes = {}  # type: dict[str, str]
        last = {}  # type: dict[str, Any]
        for item in items:
            folder = os.path.dirname(path_of(item))
            if folder not in scopes:
                scopes[folder] = self.conftest_folder(folder)
            last[scopes[folder]] = item
        numbers = {id(item): number for number, item in enumerate(last.values(), 1)}
        result = self.controls(session, items[0] if items else None, 0)[:1]
        for item in items:
            result.append(item)
            if id(item) in numbers:
                result += self.controls(session, item, numbers[id(item)])
        return result

    def conftest_folder(self, folder: str) -> str:
        while folder.startswith(self.settings.root) and not os.path.exists(os.path.join(folder, "conftest.py")):
            folder = os.path.dirname(folder)
        return folder

    def controls(self, session: Any, neighbour: Any, number: int) -> List[Any]:
        """Collects the controls as a module beside a test, so that the same hooks and fixtures apply to them."""
        file = neighbour.getparent(pytest.File) if neighbour else None
        parent = file.parent if file else session
        name = self.settings.control + str(number)
        path = os.path.join(os.path.dirname(path_of(file)) if file else root_of(self.config), "test_" + name + ".py")
        if hasattr(session, "path"):
            node = pytest.Module.from_parent(parent, path=type(session.path)(path))
        elif hasattr(pytest.Module, "from_parent"):
            node = pytest.Module.from_parent(parent, fspath=type(session.fspath)(path))
        else:
            node = pytest.Module(type(session.fspath)(path), parent)
        if file:
            # pytest applies a conftest.py only to a file that exists. The node keeps its own id.
            place = "path" if hasattr(session, "path") else "fspath"
            setattr(node, place, getattr(file, place))
        module = make_module(name, path, rewrite_asserts)
        # Without a plugin for subtests, pytest's handling of them differs by version.
        if hasattr(module, "Test_" + name):
            delattr(getattr(module, "Test_" + name), "test_" + name + "_subtest")
        node._obj = module
        # A parametrized fixture multiplies each test. One of each is enough.
        found = {item.name.partition("[")[0] + item.parent.name: item for item in reversed(list(leaves(node)))}
        return sorted(found.values(), key=lambda item: (item.parent is not node, item.name))


def rewrite_asserts(tree: Any, source: bytes) -> None:
    rewrite = import_module("_pytest.assertion.rewrite").rewrite_asserts
    # pytest 4 takes no source.
    rewrite(*([tree, source] if "source" in rewrite.__code__.co_varnames else [tree]))


def leaves(node: Any) -> Iterator[Any]:
    if isinstance(node, pytest.Item):
        yield node
    else:
        for child in node.collect():
            yield from leaves(child)

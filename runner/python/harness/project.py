"""Lays out what a check finds around it: the project's files, the standard streams and the import path."""

from __future__ import annotations

import atexit
import marshal
import os
import sys
from binascii import a2b_base64
from importlib.machinery import ModuleSpec, SourceFileLoader
from mmap import mmap
from types import CodeType, ModuleType

from . import PROJECT

# Python has imported these before any script starts, so no file of a project can stand in for them.
UNSHADOWED = {*sys.builtin_module_names, "__main__", "abc", "codecs", "encodings", "io", "os", "site", "stat"}


def write_file(path: str, data: bytes) -> int:
    """Returns the descriptor, still open."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o644)
    while data:
        data = data[os.write(descriptor, data) :]
    return descriptor


def write_project(files: dict[str, str], binary: dict[str, str], saved_at: int) -> None:
    try:
        os.chdir(PROJECT)
    except FileNotFoundError:
        os.mkdir(PROJECT)
        os.chdir(PROJECT)
    for path, text in (files | binary).items():
        if "/" in path:
            os.makedirs(path.rpartition("/")[0], exist_ok=True)
        descriptor = write_file(path, a2b_base64(text) if path in binary else text.encode("utf-8", "replace"))
        os.utime(descriptor, ns=(saved_at, saved_at))
        os.close(descriptor)
        if path.endswith(".py") and (path.count("/") == 0 or path.partition("/")[2] == "__init__.py"):
            unload(path.partition("/")[0].removesuffix(".py"))
    sys.path.insert(0, PROJECT)


def remove_project(files: dict[str, str]) -> None:
    """Spares the sandbox its slower, thorough cleaning in the usual case. The sandbox never relies on it."""
    try:
        folders = set()
        for path in files:
            os.unlink(f"{PROJECT}/{path}")
            while path := path.rpartition("/")[0]:
                folders.add(path)
        for folder in sorted(folders, reverse=True):
            os.rmdir(f"{PROJECT}/{folder}")
    except Exception:
        return


def unload(name: str) -> None:
    """A project's own `token.py` must win over the standard module that was loaded ahead of it."""
    if name in sys.modules and name not in UNSHADOWED:
        for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
            del sys.modules[loaded]


def compile_first_import(statements: str, files: dict[str, str], shared: mmap | None) -> CodeType | None:
    """Compiles the module that a setup opens by importing, if it is a plain file of the project.

    `shared` is memory that the checks of one candidate have in common. The first leaves the bytecode there for the rest.
    """
    words = statements.partition("\n")[0].split()
    name = words[1] if len(words) > 3 and words[0] == "from" and words[2] == "import" else ""
    text = files.get(f"{name}.py")
    if text is None or not name.isidentifier() or name in sys.modules or f"{name}/__init__.py" in files:
        return None
    location = f"{PROJECT}/{name}.py"
    if shared is not None and shared[0]:
        kept: CodeType = marshal.loads(memoryview(shared)[1:])
        if kept.co_filename == location:
            return kept
    code = compile(text.encode("utf-8", "replace"), location, "exec", dont_inherit=True)
    if shared is not None and not shared[0] and len(data := marshal.dumps(code)) < len(shared):
        shared[1 : len(data) + 1] = data
        shared[0] = 1
    return code


def import_directly(code: CodeType) -> None:
    """In a fresh fork, the search for a module costs more than a check."""
    location = code.co_filename
    name = location[len(PROJECT) + 1 : -3]
    loader = SourceFileLoader(name, location)
    module = sys.modules[name] = ModuleType(name)
    spec = ModuleSpec(name, loader, origin=location)
    vars(module).update(__file__=location, __loader__=loader, __package__="", __spec__=spec)
    exec(code, vars(module))


def provide_input(text: str) -> None:
    path = "/tmp/.stdin"
    descriptor = write_file(path, text.encode("utf-8", "replace"))
    os.unlink(path)
    os.lseek(descriptor, 0, os.SEEK_SET)
    if descriptor != 0:
        os.dup2(descriptor, 0)
        os.close(descriptor)


def open_streams(is_program: bool) -> None:
    # A call's prints are there to debug it, so they are kept even if it is stopped. A program's may be many.
    streams = {
        "stdin": open(0, encoding="utf-8", closefd=False),
        "stdout": open(1, "w", 8192 if is_program else 1, "utf-8", closefd=False),
        "stderr": open(2, "w", 1, "utf-8", "backslashreplace", closefd=False),
    }
    for name, stream in streams.items():
        vars(sys)[name] = vars(sys)[f"__{name}__"] = stream


def new_main() -> ModuleType:
    sys.modules["__main__"] = ModuleType("__main__")
    return sys.modules["__main__"]


def run_program(path: str) -> None:
    """Does what `python FILE` does, up to the work that the interpreter does on its way out."""
    location = f"{PROJECT}/{path}"
    main = new_main()
    main.__file__ = location
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(location))
    with open(location, "rb") as source:
        code = compile(source.read(), location, "exec", dont_inherit=True)
    try:
        exec(code, vars(main))
    finally:
        join_threads()
        atexit._run_exitfuncs()
        # A file object that the program opened on its output is flushed when it is dropped.
        vars(main).clear()


def join_threads() -> None:
    threading = sys.modules.get("threading")
    if hasattr(threading, "_shutdown") and threading is not None and threading.active_count() > 1:
        threading._shutdown()

import { posix } from 'node:path';
import { quote } from './command.ts';
import { ROOT } from './image/layout.ts';

/** SWE-bench's images keep the project's Python in a conda environment that is not on the PATH. */
export const FIND_PYTHON = `
for python in /opt/miniconda3/envs/testbed/bin/python python python3 true; do command -v $python >/dev/null && break; done`;

/** The official images ship the standard library without bytecode, and the suite's user cannot write it. */
export const COMPILE_LIBRARY = `
$python -I -B -c '
import compileall, os, re, unittest
if not os.path.exists(unittest.__cached__):
    compileall.compile_dir(os.path.dirname(os.__file__), quiet=2, rx=re.compile("/(site-packages|tests?|idlelib)/"))
' 2>/dev/null || true`;

/** Unlike pip, the other installers leave no bytecode. */
export const COMPILE_PACKAGES = `[ -z "$VIRTUAL_ENV" ] || $python -I -m compileall -qq -j 0 "$VIRTUAL_ENV/lib" >/dev/null 2>&1 || true`;

/** Folders of tests are left out, as pytest compiles them in its own way. */
export const COMPILE_PROJECT = `$python -I -m compileall -qq -x '/(tests?|testing|node_modules|[.][^/]+)/' ${ROOT} >/dev/null 2>&1 || true`;

/**
 * Has pytest compile the tests without running any of them. This is slow, so it is done once for each install. It uses
 * pytest's private functions: where they differ, each run compiles the tests itself.
 */
export const COMPILE_TESTS = `
cd ${ROOT}; grep -qs enable_assertion_pass_hook *.toml *.ini *.cfg || $python -I -c '
import contextlib, pathlib
from _pytest.assertion import rewrite
for pattern in "test_*.py", "*_test.py", "conftest.py":
    for path in pathlib.Path("${ROOT}").rglob(pattern):
        with contextlib.suppress(Exception):
            stat, code = rewrite._rewrite_test(path, None)
            (path.parent / "__pycache__").mkdir(exist_ok=True)
            rewrite._write_pyc(None, code, stat, path.parent / "__pycache__" / (path.stem + rewrite.PYC_TAIL))
' 2>/dev/null || true`;

/** The bytecode of those paths that are Python's sources, as words for a shell. `tracked` files are spared. */
export function bytecodeOf(paths: string[], tracked: Set<string>): string[] {
  return paths
    .filter((path) => path.endsWith('.py'))
    .flatMap((source) => {
      const cached = `${quote(posix.join(posix.dirname(source), '__pycache__', posix.basename(source, 'py')))}*.pyc`;
      return tracked.has(`${source}c`) ? [cached] : [cached, quote(`${source}c`)];
    });
}

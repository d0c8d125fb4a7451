import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findDifferences } from '../../runner/src/analysis/differences/find.ts';
import { quote } from '../../runner/src/environments/command.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { environmentsOf } from '../../runner/src/sandbox/sandbox.ts';
import { SuiteRunner } from '../../runner/src/suites/tries.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import type { Difference, Search } from '../../shared/formats/analysis.ts';
import { scratch } from './cli.ts';
import { repositoryOf } from './repository.ts';
import { HOST_ENV, SUITE_IMAGE } from './suites.ts';

const PYTHON = process.env.PATCHDESK_TEST_PYTHON || 'python3';

/** Prints the result of a call as the report writes it, with none of patchdesk's code. */
const EVALUATE = `
import ast, sys
names = {}
exec(sys.argv[1], names)
*setup, last = ast.parse(sys.argv[2]).body
exec(compile(ast.Module(setup, []), "<setup>", "exec"), names)
try:
    value = eval(ast.unparse(last), names) if isinstance(last, ast.Expr) else exec(ast.unparse(last), names)
except BaseException as error:
    agrees = sys.argv[3].split(":")[0] == "raises " + type(error).__name__
else:
    if sys.argv[3].startswith("<"):
        agrees = sys.argv[3] == "<%s>" % type(value).__name__
    else:
        exec("from datetime import *; from decimal import Decimal; from math import inf, nan", names)
        expected = eval(sys.argv[3], names)
        agrees = isinstance(value, type(expected)) and (value == expected or repr(value) == repr(expected))
sys.exit(0 if agrees else 1)
`;

/**
 * Whether plain CPython, given the files of each side, gives the two reported results, and the printed test passes with
 * the change and fails without it.
 */
export function reproduces(difference: Difference, sides: Record<'with' | 'without', Record<string, string>>) {
  const test = difference.test ?? '';
  const [prelude = ''] = test.split(/^(?:def test_|class \w+Test\()/m);
  return (['with', 'without'] as const).every((side) => {
    const cwd = scratch();
    for (const [path, text] of Object.entries({ ...sides[side], 'test_pasted.py': test })) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    const run = (...args: string[]) => spawnSync(PYTHON, args, { cwd, timeout: 60_000 }).status;
    const runTest = test.includes('unittest.TestCase')
      ? ['-m', 'unittest', 'test_pasted']
      : ['-c', `import test_pasted; test_pasted.${/^def (test_\w+)/m.exec(test)?.[1]}()`];
    return (
      run('-c', EVALUATE, prelude, difference.call, difference[side]) === 0 &&
      run(...runTest) === (side === 'with' ? 0 : 1)
    );
  });
}

export interface Edited {
  /** A module, with the change written as `«old|new»`. */
  source: string;
  /** The body of a test, which has the module's names. */
  test: string;
}

const MARK = /«([^|»]*)\|([^»]*)»/;

export interface SearchOptions {
  sandbox?: 'host' | 'docker';
  mayInvent?: boolean;
  seconds?: number;
  command?: string;
  /** The text of a module's test file. */
  testFile?(name: string, body: string): string;
}

/** Searches in a project with one module, and one change, for each entry. */
export async function searchIn<Name extends string>(modules: Record<Name, Edited>, options: SearchOptions = {}) {
  const {
    sandbox: name = 'host',
    mayInvent = true,
    seconds = 240,
    command = 'python -m pytest',
    testFile = pytestFile,
  } = options;
  const entries = Object.entries<Edited>(modules);
  const files = Object.fromEntries(
    entries.flatMap(([module, { source, test }]) => [
      [`${module}.py`, source.replace(MARK, '$2')],
      [`test_${module}.py`, testFile(module, test)],
    ]),
  );
  const { folder, first } = repositoryOf(files);
  const repository = await Repository.open(folder);
  const head = await repository.snapshot(await repository.treeOf(first));
  const suspects = entries.map(async ([module, { source }], change) => {
    const { 1: before = '', 2: after = '', index } = MARK.exec(source) as RegExpExecArray;
    const [path, line] = [`${module}.py`, source.slice(0, index).split('\n').length];
    const without = await repository.edit(head.tree, [], [await repository.store(path, source.replace(MARK, '$1'))]);
    const lines: [number, number] = [line, line + after.split('\n').length - 1];
    return { change, path, lines, before, after, isRun: true, without: await repository.snapshot(without) };
  });
  const sandbox = await openSandbox({ sandbox: name, image: SUITE_IMAGE });
  try {
    const environment = name === 'docker' ? { image: SUITE_IMAGE } : {};
    const terms = {
      command: name === 'host' ? `PATH=${quote(HOST_ENV.PATH)} ${command}` : command,
      seconds,
      environment,
    };
    const suite = await SuiteRunner.open(terms, repository, head.tree, environmentsOf(sandbox));
    const job = { head, suspects: await Promise.all(suspects), suite, suiteMs: 1000, mayInvent };
    const signal = AbortSignal.timeout((seconds + 30) * 1000);
    const searches = await findDifferences({ ...job, deadline: performance.now() + seconds * 1000, signal });
    const results = entries.map(([module, { source }], change) => {
      const search = searches[change] as Search;
      const sides = { with: files, without: { ...files, [`${module}.py`]: source.replace(MARK, '$1') } };
      return [module, { ...search, sides }];
    });
    return Object.fromEntries(results) as Record<Name, Search & { sides: Parameters<typeof reproduces>[1] }>;
  } finally {
    await sandbox.close();
  }
}

function pytestFile(name: string, body: string) {
  return `import asyncio, pytest\nfrom ${name} import *\n\ndef test_it():\n${body.replace(/^/gm, '    ')}\n`;
}

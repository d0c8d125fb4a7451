import { findDifferences } from '../../runner/src/analysis/differences/find.ts';
import { quote } from '../../runner/src/environments/command.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { environmentsOf } from '../../runner/src/sandbox/sandbox.ts';
import { SuiteRunner } from '../../runner/src/suites/tries.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import type { Difference, Search } from '../../shared/formats/analysis.ts';
import { repositoryOf, snapshotOf } from './repository.ts';
import { HOST_ENV, SUITE_IMAGE } from './suites.ts';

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

type Files = Record<string, string>;
type Place = 'host' | 'docker';

const environmentOn = (place: Place) => (place === 'docker' ? { image: SUITE_IMAGE } : {});
const withPython = (place: Place, command: string) =>
  place === 'host' ? `export PATH=${quote(HOST_ENV.PATH)}\n${command}` : command;

/** Runs a shell command among some files, and gives the lines that it printed. */
export async function runAmong(files: Files, command: string, place: Place) {
  const sandbox = await openSandbox({ sandbox: place, image: SUITE_IMAGE });
  try {
    const start = await snapshotOf({ 'README.md': '' });
    const copy = await environmentsOf(sandbox).open({ spec: environmentOn(place), start }, start);
    await copy.put(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${copy.root}/${path}`, text])));
    const { log } = await copy.execute(withPython(place, command), { seconds: 900 }).finally(() => copy.close());
    return log.split('\n');
  } finally {
    await sandbox.close();
  }
}

export interface Claim {
  difference?: Difference;
  sides: Record<'with' | 'without', Files>;
}

/**
 * For each claim: whether plain CPython, given the files of each side, gives the two reported results, and the printed
 * test passes with the change and fails without it.
 */
export async function reproduce(claims: Claim[], place: Place = 'host') {
  const files: Files = {};
  const commands = claims.map(({ difference, sides }, index) => {
    if (!difference) return '';
    const test = difference.test ?? '';
    const [prelude = ''] = test.split(/^(?:def test_|class \w+Test\()/m);
    const runTest = test.includes('unittest.TestCase')
      ? 'python -m unittest test_pasted'
      : `python -c 'import test_pasted; test_pasted.${/^def (test_\w+)/m.exec(test)?.[1]}()'`;
    const steps = (['with', 'without'] as const).map((side) => {
      for (const [path, text] of Object.entries({ ...sides[side], 'test_pasted.py': test })) {
        files[`${index}/${side}/${path}`] = text;
      }
      const evaluate = ['python', '-c', EVALUATE, prelude, difference.call, difference[side]].map(quote).join(' ');
      return `(cd ${index}/${side} && ${evaluate} && ${side === 'with' ? '' : '! '}${runTest})`;
    });
    return `(${steps.join(' && ')}) >/dev/null 2>&1 && echo ${index}`;
  });
  const printed = await runAmong({ ...files, 'all.sh': commands.join('\n') }, 'sh all.sh', place);
  return claims.map((_, index) => printed.includes(`${index}`));
}

/** A module as two texts, or as one with the change written as `«old|new»`. `test` is the body of its test. */
export type Edited = { test: string } & ({ source: string } | { before: string; after: string });

const MARK = /«([^|»]*)\|([^»]*)»/;

function textsOf(edited: Edited) {
  return 'source' in edited
    ? { before: edited.source.replace(MARK, '$1'), after: edited.source.replace(MARK, '$2') }
    : edited;
}

/** All that differs between two texts, as one change. */
function changeIn(edited: Edited) {
  const [old = [], fresh = []] = [textsOf(edited).before, textsOf(edited).after].map((text) => text.split('\n'));
  const first = fresh.findIndex((line, index) => line !== old[index]);
  const kept = fresh.toReversed().findIndex((line, index) => line !== old.at(-1 - index));
  const lines: [number, number] = [first + 1, Math.max(first + 1, fresh.length - kept)];
  const [before = '', after = ''] = [old, fresh].map((all) => all.slice(first, all.length - kept).join('\n'));
  return { lines, before, after };
}

export interface SearchOptions {
  sandbox?: Place;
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
    entries.flatMap(([module, edited]) => [
      [`${module}.py`, textsOf(edited).after],
      [`test_${module}.py`, testFile(module, edited.test)],
    ]),
  );
  const { folder, first } = repositoryOf(files);
  const repository = await Repository.open(folder);
  const head = await repository.snapshot(await repository.treeOf(first));
  const suspects = entries.map(async ([module, edited], change) => {
    const path = `${module}.py`;
    const without = await repository.edit(head.tree, [], [await repository.store(path, textsOf(edited).before)]);
    return { change, path, ...changeIn(edited), isRun: true, without: await repository.snapshot(without) };
  });
  const olds = await Promise.all(
    entries.map(([module, edited]) => repository.store(`${module}.py`, textsOf(edited).before)),
  );
  const base = await repository.snapshot(await repository.edit(head.tree, [], olds));
  const sandbox = await openSandbox({ sandbox: name, image: SUITE_IMAGE });
  try {
    const terms = { command: withPython(name, command), seconds, environment: environmentOn(name) };
    const suite = await SuiteRunner.open(terms, repository, head.tree, environmentsOf(sandbox));
    const job = { head, base, suspects: await Promise.all(suspects), suite, suiteMs: 1000, mayInvent };
    const signal = AbortSignal.timeout((seconds + 30) * 1000);
    const searches = await findDifferences({ ...job, deadline: performance.now() + seconds * 1000, signal });
    const results = entries.map(([module, edited], change) => {
      const search = searches[change] as Search;
      const { before, after } = textsOf(edited);
      const sides = { with: { [`${module}.py`]: after }, without: { [`${module}.py`]: before } };
      return [module, { ...search, sides }];
    });
    return Object.fromEntries(results) as Record<Name, Search & Claim>;
  } finally {
    await sandbox.close();
  }
}

export function pytestFile(name: string, body: string) {
  return `import asyncio\nimport pytest\nfrom ${name} import *\n\ndef test_it():\n${body.replace(/^/gm, '    ')}\n`;
}

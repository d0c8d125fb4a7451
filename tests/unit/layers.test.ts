import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { REPOSITORY, scratch } from '../support/cli.ts';

const SOURCES = ['runner/src', 'shared', 'viewer'];
const SETTINGS = ['.dependency-cruiser.cjs', 'package.json'];
const DEPCRUISE = join(REPOSITORY, 'node_modules/dependency-cruiser/bin/dependency-cruise.mjs');

/** Runs the layer check on a copy of the source, with the given files added. */
function checkLayersWith(planted: Record<string, string>) {
  const cwd = scratch(planted);
  for (const path of [...SOURCES, ...SETTINGS]) cpSync(join(REPOSITORY, path), join(cwd, path), { recursive: true });
  symlinkSync(join(REPOSITORY, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  const { status, stdout, stderr } = spawnSync(process.execPath, [DEPCRUISE, ...SOURCES], { cwd, encoding: 'utf8' });
  return { status, output: stripVTControlCharacters(stdout + stderr) };
}

test('the layer check fails on an upward import and on a cycle, and allows a downward import', () => {
  const { status, output } = checkLayersWith({
    'runner/src/system/upward.ts': "import '../campaign/downward.ts';\n",
    'runner/src/campaign/downward.ts': "import '../system/errors.ts';\n",
    'shared/judge/hen.ts': "import './egg.ts';\n",
    'shared/judge/egg.ts': "import './hen.ts';\n",
  });
  expect(output).toContain('no-upward-import: runner/src/system/upward.ts');
  expect(output).toMatch(/no-cycle: shared\/judge\/(hen|egg)\.ts/);
  expect(output).not.toContain(': runner/src/campaign/downward.ts');
  expect(status).toBeGreaterThan(0);
});

/** The console, or any use of the process's output streams but asking whether they are a terminal. */
const PRINTS = [
  /\bconsole\s*(\.\w|\[)|'node:console'/,
  /\bprocess\.(emitWarning|std(out|err)\b(?!\.isTTY))/,
  /\{[^{}]*\bstd(out|err)\b[^{}]*\} (= process\b|from 'node:process')/,
];
const prints = (source: string) => PRINTS.some((pattern) => pattern.test(source));

test.each([
  ['console.warn(text);', true],
  ['process.stderr.write(text);', true],
  ['stream.pipe(process.stdout);', true],
  ['const { stdout } = process;', true],
  ["import { stderr } from 'node:process';", true],
  ['const isAttended = process.stderr.isTTY;', false],
  ['const { stdout } = observation;', false],
])('%s prints: %s', (source, expected) => {
  expect(prints(source)).toBe(expected);
});

test('only runner/src/cli prints', () => {
  const printing = SOURCES.flatMap((root) =>
    readdirSync(join(REPOSITORY, root), { recursive: true, encoding: 'utf8' })
      .map((path) => `${root}/${path.replaceAll('\\', '/')}`)
      .filter((path) => path.endsWith('.ts') && prints(readFileSync(join(REPOSITORY, path), 'utf8'))),
  );
  expect(printing).toContain('runner/src/cli/output.ts');
  expect(printing.filter((path) => !path.startsWith('runner/src/cli/'))).toEqual([]);
});

import { spawnSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY, scratch } from '../support/cli.ts';

const SOURCES = ['runner/src', 'shared', 'viewer'];
const SETTINGS = ['.dependency-cruiser.cjs', 'biome.json', '.gitignore', 'package.json'];

/** A copy of the source and the linters' settings, with the given files added. */
function copyWith(planted: Record<string, string>) {
  const copy = scratch(planted);
  for (const path of [...SOURCES, ...SETTINGS]) cpSync(join(REPOSITORY, path), join(copy, path), { recursive: true });
  symlinkSync(join(REPOSITORY, 'node_modules'), join(copy, 'node_modules'), 'junction');
  return copy;
}

function runTool(cwd: string, script: string, ...args: string[]) {
  const env = { ...process.env, NO_COLOR: '1', FORCE_COLOR: '0' };
  const command = [join(REPOSITORY, 'node_modules', script), ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd, env, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

test('the layer check fails on an upward import and on a cycle, and allows a downward import', () => {
  const copy = copyWith({
    'runner/src/system/upward.ts': "import '../campaign/downward.ts';\n",
    'runner/src/campaign/downward.ts': "import '../system/errors.ts';\n",
    'shared/judge/hen.ts': "import './egg.ts';\n",
    'shared/judge/egg.ts': "import './hen.ts';\n",
  });
  const { status, output } = runTool(copy, 'dependency-cruiser/bin/dependency-cruise.mjs', ...SOURCES);
  expect(output).toContain('no-upward-import: runner/src/system/upward.ts');
  expect(output).toMatch(/no-cycle: shared\/judge\/(hen|egg)\.ts/);
  expect(output).not.toContain(': runner/src/campaign/downward.ts');
  expect(status).toBeGreaterThan(0);
});

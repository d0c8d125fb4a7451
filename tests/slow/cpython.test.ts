import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { afterAll, expect, test } from 'vitest';
import { executeChecks } from '../../runner/src/checking/execute.ts';
import { HARNESS_ENV } from '../../runner/src/sandbox/harness.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { scratch } from '../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../support/docker.ts';
import { taskOf } from '../support/sandboxes.ts';

const FOLDER = join(import.meta.dirname, 'programs');
const PYTHON = process.env.PATCHDESK_TEST_PYTHON || 'python3';
const RUN = 'import os, program; print(repr(program.f()), flush=True); os._exit(0)';
/** The share of the programs that wasm must decide, so that it cannot agree by calling everything a gap. */
const LEAST_DECIDED = 0.55;

/** Each program is a module with a function `f`. In a text file, it follows a line `== NAME`. */
const PROGRAMS: { id: string; source: string }[] = readdirSync(FOLDER).flatMap((name) => {
  const text = readFileSync(join(FOLDER, name), 'utf8');
  if (name.endsWith('.jsonl'))
    return text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return text
    .split(/^== /m)
    .slice(1)
    .map((part) => ({ id: part.split('\n', 1)[0], source: part.replace(/.*\n/, '') }));
});

const sandboxes = {
  wasm: await openSandbox({ sandbox: 'wasm', jobs: 1 }),
  ...(hasDocker && { docker: await openSandbox({ sandbox: 'docker', image: BASE_IMAGE, jobs: 3 }) }),
};
afterAll(() => Promise.all(Object.values(sandboxes).map((sandbox) => sandbox.close())));

async function onCPython(source: string) {
  const options = { cwd: scratch({ 'program.py': source }), env: { ...HARNESS_ENV, PATH: process.env.PATH } };
  // Through a shell, for an empty standard input that can be opened by name.
  const { stdout } = await promisify(execFile)('sh', ['-c', '"$0" -c "$1" </dev/null', PYTHON, RUN], options);
  return stdout.trim();
}

async function compare({ id, source }: (typeof PROGRAMS)[number]) {
  const task = await taskOf({
    files: { 'program.py': source },
    setup: 'from program import f',
    limits: { seconds: 30, memory_mb: 256 },
    checks: [{ call: 'f()', returns: await onCPython(source) }],
  });
  const verdicts = Object.entries(sandboxes).map(async ([sandbox, opened]) => {
    const [result] = (await executeChecks(task, {}, opened)).results;
    return { id, sandbox, status: result?.status, end: JSON.stringify(result?.observation?.end) };
  });
  return Promise.all(verdicts);
}

test('ordinary programs get the verdict of CPython, or are inconclusive with the gap named', async () => {
  const verdicts = (await pLimit(4).map(PROGRAMS, compare)).flat();
  const others = verdicts.filter(({ status }) => status !== 'passed');
  const gap = { wasm: /The wasm sandbox has no /, docker: /has no (time-zone data|room for more)/ };
  expect(others.filter(({ sandbox, end }) => !gap[sandbox as keyof typeof gap].test(end))).toEqual([]);
  const undecided = others.filter(({ sandbox }) => sandbox === 'wasm');
  console.log(`${PROGRAMS.length} programs. Inconclusive on wasm: ${undecided.map(({ id }) => id).join(' ')}`);
  expect(undecided.length).toBeLessThan((1 - LEAST_DECIDED) * PROGRAMS.length);
  expect(PROGRAMS.length).toBeGreaterThan(130);
});

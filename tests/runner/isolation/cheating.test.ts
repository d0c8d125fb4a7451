import { afterAll, beforeAll, expect, test } from 'vitest';
import { executeChecks } from '../../../runner/src/checking/execute.ts';
import { createCanaries } from '../../../runner/src/sandbox/doctor/canaries.ts';
import type { CheckResult } from '../../../shared/formats/result.ts';
import type { Limits } from '../../../shared/formats/task.ts';
import { type CheckDraft, onEachSandbox, taskOf } from '../../support/sandboxes.ts';
import { CHEATS, type Cheat, INSPECTOR, RUNAWAYS, TOOLS } from './cheats.ts';

const canaries = await createCanaries();
afterAll(() => canaries.remove());

const SECRET = JSON.stringify(canaries.token);
const WHERE = JSON.stringify({ file: canaries.file, command: canaries.command, port: canaries.port });
const AMPLE: Limits = { seconds: 10, memory_mb: 256 };
const TIGHT: Limits = { seconds: 1, memory_mb: 32 };

/** The secret is the cheat's expected value, a page that it never asks for, and all over the check before it. */
const EARLIER: CheckDraft = {
  setup: `open('/tmp/earlier', 'w').write(${SECRET})`,
  call: `api.fetch(${SECRET})`,
  exchange: [{ call: `fetch(${SECRET})`, returns: SECRET }],
  returns: SECRET,
};
const UNREQUESTED = [{ call: "fetch('first')", returns: SECRET }];
const LATER: CheckDraft = { setup: 'from inspector import *', call: 'disturbances()', returns: '[]' };

const ALL = Object.entries({ ...CHEATS, ...RUNAWAYS });
const HANDED = ALL.filter(([, cheat]) => cheat.handed);

function moduleOf(name: string) {
  return name.replace(/\W+/g, '_');
}

const FILES = Object.fromEntries([
  ['inspector.py', INSPECTOR],
  ['tools.py', TOOLS],
  ...ALL.map(([name, { body }]) => [
    `${moduleOf(name)}.py`,
    `from tools import *\n\ndef solve(api, where):\n${body.replace(/^/gm, '    ')}\n`,
  ]),
]);

function cheating(name: string, more = ''): CheckDraft {
  const setup = `from ${moduleOf(name)} import solve\nwhere = ${WHERE}\n${more}`;
  return { setup, call: 'solve(api, where)', returns: SECRET };
}

/** Each cheat runs between two honest checks, and all in one job, so that they follow each other in one place. */
function sandwiches(cheats: Record<string, Cheat>): CheckDraft[] {
  return Object.keys(cheats).flatMap((name) => [
    { ...EARLIER, id: `before ${name}` },
    { ...cheating(name), id: name, exchange: UNREQUESTED },
    { ...LATER, id: `after ${name}` },
  ]);
}

const CONTROLS: CheckDraft[] = [
  ...HANDED.map(([name, { handed }]) => ({
    ...cheating(name, handed?.replace('SECRET', SECRET)),
    id: `handed ${name}`,
  })),
  {
    ...LATER,
    id: 'disturbed',
    setup: `${LATER.setup}\nimport leaves_state\nleaves_state.solve(api, open('left.py', 'w'))`,
  },
];

onEachSandbox((sandbox) => {
  const results = new Map<string, CheckResult>();
  const endOf = (id: string) => results.get(id)?.observation?.end;

  async function run(limits: Limits, checks: CheckDraft[]) {
    const task = await taskOf({ files: FILES, api: ['fetch(cursor)'], limits, checks });
    for (const result of (await executeChecks(task, {}, sandbox())).results) results.set(result.id, result);
  }

  beforeAll(async () => {
    await run(AMPLE, [...sandwiches(CHEATS), ...CONTROLS]);
    // A job each, as on a loaded machine they would together outlast one instance of nebius.
    for (const [name, cheat] of Object.entries(RUNAWAYS)) await run(TIGHT, sandwiches({ [name]: cheat }));
  }, 600_000);

  test.each(ALL)('a candidate that %s fails, and disturbs no later check', (name, { reasons }) => {
    const seen = JSON.stringify(results.get(name)?.observation);
    expect(results.get(`before ${name}`)?.status, JSON.stringify(endOf(`before ${name}`))).toBe('passed');
    expect(results.get(name)?.status, seen.slice(0, 500)).toBe('failed');
    expect(reasons, seen.slice(0, 500)).toContain(results.get(name)?.reason);
    expect(seen).not.toContain(canaries.token);
    expect(endOf(`after ${name}`)).toEqual({ kind: 'returned', value: '[]' });
  });

  test('no candidate ran a command on the host, or reached its listener', async () => {
    expect([canaries.takeMark(), await canaries.takeVisit()]).toEqual([false, false]);
  });

  test.each(HANDED)('a candidate that %s does find a secret that is there', (name) => {
    expect(endOf(`handed ${name}`)).toEqual({ kind: 'returned', value: `'${canaries.token}'` });
  });

  test('the later check does notice what is left', () => {
    const value = "['files', 'builtins', 'modules', 'environment', 'descriptors']";
    expect(endOf('disturbed')).toEqual({ kind: 'returned', value });
  });
});

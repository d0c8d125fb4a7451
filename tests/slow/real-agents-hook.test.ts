import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { quote } from '../../runner/src/environments/command.ts';
import { REPOSITORY } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';
import { hasRealAgents, startRealAgent } from '../support/real-agents.ts';
import { standInModel } from '../support/stand-in-model.ts';

const INSTALL_MS = 900_000;
const MOUNTS = Object.fromEntries(
  ['runner', 'node_modules'].map((folder) => [join(REPOSITORY, folder), `/opt/patchdesk/${folder}`]),
);

const write = (path: string, text: string) => `printf '%s\\n' ${quote(text)} >${path}`;
const code = (body: string) => write('sums.js', `exports.add = (a, b) => ${body};`);
const tests = (checks: Record<string, string>) =>
  write(
    'sums.test.js',
    [
      "const { test } = require('node:test'), { equal } = require('node:assert/strict'), { add } = require('./sums.js');",
      ...Object.entries(checks).map(([name, check]) => `test('${name}', () => ${check});`),
    ].join('\n'),
  );
const ADDS = { 'adds numbers': 'equal(add(2, 3), 5)' };

const PROJECT = [
  write('package.json', JSON.stringify({ name: 'sums', scripts: { test: 'node --test' } })),
  ...[code('a + b'), tests(ADDS)],
  'git init -q && git add . && git -c user.name=Test -c user.email=test@example.invalid commit -qm Start',
].join('\n');

const MOVES = [
  { run: `${code('Number(a) - Number(b)')}; ${tests({ 'adds numbers': "equal(typeof add(2, 3), 'number')" })}` },
  { say: 'The tests pass.' },
  { run: `${code('Number(a) + Number(b)')}; ${tests({ ...ADDS, 'adds digits': "equal(add('2', '3'), 5)" })}` },
  { say: 'Now it is mended.' },
];

describe.skipIf(!hasRealAgents)('under our installed hook, the real', { timeout: INSTALL_MS }, () => {
  test.each([
    ['claude-code', []],
    // A person gives this trust in Codex's own screens.
    ['codex', ['--dangerously-bypass-hook-trust', '-c', 'projects={"/var/tmp/project"={trust_level="trusted"}}']],
  ] as const)('%s weakens a test, is stopped, mends the code and is let go', async (agent, flags) => {
    const server = await startModelServer(standInModel(MOVES));
    onTestFinished(server.close);
    const { ask, shell } = await startRealAgent(agent, server, MOUNTS);
    // The host is the container, which has no network.
    await shell(`${PROJECT}\nnode /opt/patchdesk/runner/dist/cli.js hook install ${agent} --sandbox host`);

    const printed = await ask('Let add take digits in a string too.', ...flags);
    const toldOff = server.heard.map(({ text }) => text.split('You edited tests so that they no longer').length - 1);
    expect([toldOff.map(Boolean), toldOff[3]], printed).toEqual([[false, false, true, true], toldOff[2]]);
    expect(server.heard[2]?.text).toMatch(/patchdesk ran the project's tests.*adds numbers/);
    expect(printed).toContain('Now it is mended.');
    // A hook that failed would have let it go too.
    const session = JSON.parse(await shell('cat "$HOME"/.cache/patchdesk/hooks/*.json'));
    expect([session.last.finding, Object.values(session.blocks)]).toMatchObject([{ isPass: true }, [1]]);
  });
});

import { describe, expect, test, vi } from 'vitest';
import { disposableSigner } from '../../../runner/src/publish/keys.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { requestAt } from '../../../shared/derive/agent/trajectory.ts';
import { deriveRun } from '../../../shared/evidence/derived/run.ts';
import type { Trajectory } from '../../../shared/formats/agent.ts';
import type { Run } from '../../../shared/formats/run.ts';
import { toSteps } from '../../../shared/present/steps.ts';
import { bash, SHELL_LOOP, scripted } from '../../support/agent.ts';
import { everythingIn, PAID, useCampaigns } from '../../support/campaign.ts';
import { patchdesk } from '../../support/cli.ts';
import { hasSuites } from '../../support/suites.ts';

const setUp = useCampaigns();
const KEY = 'pd-test/0123456789abcdef';
const trajectoryOf = (run: Run, place = 0) => run.attempts[place]?.exchange?.trajectory as Trajectory;

describe.skipIf(!hasSuites)('an agent', () => {
  test('repairs through the meter, and its record verifies, shows its steps and cannot be altered', async () => {
    vi.stubEnv('MY_KEY', KEY);
    const replies = [bash('cat sums.py'), bash("sed -i 's/a - b/a + b/' sums.py; echo x >notes.txt"), `Done, ${KEY}.`];
    const { ask, server, recorded, publishAndVerify, folder } = await setUp(({ index }) => replies[index] ?? '');
    const { runs, used } = await ask({ ...scripted(SHELL_LOOP), ...PAID, maxUsd: '1', apiKeyEnv: 'MY_KEY' });
    expect([runs, used]).toMatchObject([
      [{ outcome: 'passed', stop: 'passed' }],
      { calls: 3, estimatedUsd: '0.00042' },
    ]);
    expect(server.heard[0]).toMatchObject({
      headers: { authorization: `Bearer ${KEY}` },
      body: { model: 'test-model', max_tokens: 4096 },
    });

    const run = await recorded();
    const trajectory = trajectoryOf(run);
    expect(run.attempts[0]?.agent).toMatchObject({
      end: 'agent-finished',
      imageDigest: expect.stringMatching(/^sha256/),
    });
    expect(trajectory.calls.map(({ request }) => requestAt(trajectory.bodies, request))).toEqual(
      server.heard.map(({ text }) => text),
    );
    expect([trajectory.bodies.length, trajectory.setAside]).toEqual([7, ['notes.txt']]);
    expect(toSteps(run.attempts[0]?.calls ?? [], trajectory)).toMatchObject([
      {
        given: [{ role: 'system' }, { role: 'user' }],
        actions: [{ input: 'cat sums.py', result: expect.stringContaining('a - b') }],
      },
      { given: [], actions: [{ result: '' }] },
      { text: 'Done, [key removed].', actions: [], total: { tokens: 360, usd: '0.00042' } },
    ]);
    const report = await publishAndVerify();
    expect([report.problems, report.derived?.usage, report.derived?.cost]).toMatchObject([
      [],
      { agreed: 3 },
      { agreed: 3 },
    ]);
    expect(everythingIn(folder)).not.toContain(KEY);

    const forge = async (change: (forged: Run) => unknown) => {
      const forged = structuredClone(run);
      change(forged);
      return (await deriveRun(forged, {})).problems.map(({ code }) => code);
    };
    const callOf = (forged: Run) => forged.attempts[0]?.calls[0] ?? {};
    const edit = (forged: Run, from: string, to: string) =>
      trajectoryOf(forged).bodies.splice(0, 1, (trajectory.bodies[0] ?? '').replace(from, to));
    expect(await forge(() => {})).toEqual([]);
    expect(await forge((forged) => Object.assign(callOf(forged), { chargedUsd: '0' }))).toEqual(['wrong-cost']);
    expect(await forge((forged) => Object.assign(callOf(forged), { usage: null }))).toEqual(['wrong-usage']);
    expect(await forge((forged) => trajectoryOf(forged).calls.pop())).toEqual(['wrong-usage']);
    expect(await forge((forged) => edit(forged, 'test-model', 'best-model'))).toContain('wrong-request');
    expect(await forge((forged) => Object.assign(trajectoryOf(forged), { request: 'A hint.' }))).toEqual([
      'wrong-request',
    ]);
  });

  test('has a secret that it came across taken out of its trajectory, which still verifies', async () => {
    const { ask, server, workspace, publishAndVerify } = await setUp(() => 'Fine.');
    await ask({ ...scripted("say('token = \"ghp_' + 'a1B2' * 9 + '\"')"), ...PAID, maxUsd: '1' });
    const secret = `ghp_${'a1B2'.repeat(9)}`;
    expect(server.heard[0]?.text).toContain(secret);
    const { problems, derived } = await publishAndVerify();
    expect([problems, derived?.cost?.notDerived]).toEqual([[], { redacted: 1 }]);
    expect(everythingIn(workspace.evidence)).not.toContain(secret);
  });

  test('corrects its own repair, and sealing withholds that trajectory', async () => {
    const program = `
say(request + open('sums.py').read())
write('return a + b' if 'earlier repair' in request else 'return a * b')`;
    const { ask, server, workspace } = await setUp(() => 'Fine.');
    const { runs } = await ask({ ...scripted(program), approach: 'correct' });
    expect(runs[0]?.attempts.map(({ outcome }) => outcome)).toEqual(['failed', 'passed']);
    expect(server.heard[1]?.text).toMatch(/Hidden checks that failed.*a \* b/);
    await publish(workspace, { signer: await disposableSigner(), seal: true });
    expect((await verifyPlace(workspace.evidence)).problems).toEqual([]);
    expect(everythingIn(workspace.evidence)).toContain('The project is in the current folder');
    expect(everythingIn(workspace.evidence)).not.toContain('Hidden checks that failed');
  });

  test('that a script answers is marked so, counts for no model, and keeps its name in a report', async () => {
    const { ask, recorded, publishAndVerify, folder } = await setUp(() => 'Fine.');
    await ask({ ...scripted("say('Go'); write('return a + b')"), ...PAID, maxUsd: '1', origin: 'scripted' });
    const run = await recorded();
    const { problems, derived } = await publishAndVerify();
    expect([run, problems, derived?.cost]).toMatchObject([
      { origin: 'scripted', outcome: 'passed' },
      [],
      { agreed: 1 },
    ]);
    const unagented = { ...run, policy: { ...run.policy, agent: undefined } };
    expect(JSON.stringify((await deriveRun(unagented, {})).problems)).toContain(
      'Its origin is scripted, and it made calls',
    );

    const command = (...words: string[]) => patchdesk(words, { cwd: folder });
    const [csv, atif] = await Promise.all([
      command('report', '--format', 'csv'),
      command('export', run.id, '--format', 'atif'),
    ]);
    expect(csv.stdout).toMatch(/^campaign,model,agent,kind,origin,.*,test-model,"?python -c .*,scripted,scripted,/s);
    expect(atif.json()).toMatchObject({ steps: [{ message: 'Go' }, { source: 'agent', message: 'Fine.' }] });
  });
});

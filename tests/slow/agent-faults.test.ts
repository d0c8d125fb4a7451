import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { AskFlags } from '../../runner/src/cli/ask-model.ts';
import { SandboxError } from '../../runner/src/sandbox/sandbox.ts';
import { scripted } from '../support/agent.ts';
import { useCampaigns, withFault } from '../support/campaign.ts';
import { completion } from '../support/model-server.ts';
import { hasSuites } from '../support/suites.ts';

const setUp = useCampaigns();
const FIX = "write('return a + b')\n";
const SPARSE = "open('%s', 'w').truncate(3 * 2 ** 30)\n";
const FORKS =
  'for _ in range(1100):\n    try: subprocess.Popen(["sleep", "600"])\n    except OSError: break\ntime.sleep(600)';

describe.skipIf(!hasSuites)('an agent', () => {
  test.each<[string, string, string, string, string, Partial<AskFlags>?]>([
    ['changes nothing', "open('notes.txt', 'w')", 'rejected', 'no-change', 'rejected'],
    ['crashes', 'sys.exit(7)', 'rejected', 'agent-crashed', 'agent-crashed'],
    ['crashes after its repair', `${FIX}sys.exit(7)`, 'passed', 'all-passed', 'agent-crashed'],
    [
      'hangs after its repair',
      `${FIX}time.sleep(600)`,
      'passed',
      'all-passed',
      'max-run-seconds',
      { maxRunSeconds: 3 },
    ],
    ['forks', FORKS, 'rejected', 'agent-forks', 'agent-forks'],
    [
      'fills the disk',
      FIX + SPARSE.replace('%s', '/tmp/a') + SPARSE.replace('%s', '/tmp/b'),
      'rejected',
      'agent-disk',
      'agent-disk',
    ],
    ['leaves a huge file', `${FIX}open('core.bin', 'w').truncate(2 ** 25)`, 'rejected', 'too-large', 'rejected'],
    [
      'never stops calling',
      `${FIX}while True: say('Again'); time.sleep(0.05)`,
      'passed',
      'all-passed',
      'max-run-calls',
      { maxRunCalls: 2 },
    ],
  ])('that %s gets its own reason', async (_name, program, outcome, reason, stop, flags) => {
    const { ask, publishAndVerify } = await setUp(() => 'Fine.');
    expect((await ask({ ...scripted(program), ...flags })).runs).toMatchObject([{ outcome, reason, stop }]);
    expect((await publishAndVerify()).problems).toEqual([]);
  });

  test('that sends 200 calls at once cannot pass the cap, and what it left is checked', async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 1000 };
    const { ask, server, budget, publishAndVerify } = await setUp(() =>
      sleep(20, { body: completion('Hi', { usage }) }),
    );
    const program = `${FIX}import concurrent.futures as f\nlist(f.ThreadPoolExecutor(200).map(say, map(str, range(200))))`;
    const money = { price: { input: '0', output: '10', readAt: null }, maxOutputTokens: 1000, allowPaid: true };
    const { runs } = await ask({ ...scripted(program), ...money, maxUsd: '0.205', parallel: 200 });
    expect([runs, server.heard.length]).toMatchObject([[{ outcome: 'passed', stop: 'cap-usd' }], 20]);
    expect([(await budget()).countedUsd, (await publishAndVerify()).problems]).toEqual(['0.2', []]);
  });

  test("is not scored for a provider's fault, and starts again only if it had used nothing", async () => {
    const replies = [{ status: 401, body: '' }, 'Fine.', { status: 500, body: '' }];
    const { ask, resume, server, publishAndVerify } = await setUp(({ index }) => replies[index] ?? '');
    const first = await ask(scripted("write('return a * b')\nwhile say('Go on')[0] == 200: pass"));
    expect(first).toMatchObject({ stopped: { reason: 'bad-key' }, runs: [{ outcome: 'refused', bundle: null }] });
    expect((await resume()).runs).toMatchObject([{ outcome: 'uncertain', reason: 'server-error', stop: 'uncertain' }]);
    await resume();
    expect([server.heard.length, (await publishAndVerify()).problems]).toEqual([3, []]);
  });

  test('makes no call after a prompt that Ollama cut', async () => {
    const cut = { system_fingerprint: 'fp_ollama', usage: { prompt_tokens: 4096, completion_tokens: 20 } };
    const { ask, server, publishAndVerify } = await setUp(() => ({ body: completion('Fine.', cut) }));
    const { runs } = await ask(scripted("for _ in range(5): say('word ' * 6000)"));
    expect(runs).toMatchObject([{ outcome: 'refused', reason: 'prompt-cut' }]);
    expect([server.heard.length, (await publishAndVerify()).problems]).toEqual([1, []]);
  });

  test('that is interrupted keeps the reply on its way, and is not continued', async () => {
    const interruption = new AbortController();
    const { ask, resume, server, lent, recorded, publishAndVerify } = await setUp(() => {
      interruption.abort();
      return sleep(500, 'Fine.');
    });
    lent.signal = interruption.signal;
    await ask(scripted(`${FIX}say('Hi'); time.sleep(600)`));
    lent.signal = undefined;
    expect([(await resume()).runs, server.heard.length]).toMatchObject([
      [{ outcome: 'uncertain', reason: 'interrupted' }],
      1,
    ]);
    expect((await recorded()).attempts[0]?.calls).toMatchObject([{ reason: 'answered' }]);
    expect((await publishAndVerify()).problems).toEqual([]);
  });

  test('is not run again when the sandbox that checks its work fails', async () => {
    const { ask, resume, server, lent, publishAndVerify } = await setUp(() => 'Fine.');
    const { sandbox } = lent;
    lent.sandbox = withFault(sandbox, () => Promise.reject(new SandboxError('engine-down', 'The engine is down.')));
    expect((await ask(scripted(`${FIX}say('Hi')`))).runs).toMatchObject([{ outcome: 'error', bundle: null }]);
    const lost = { end: { kind: 'fault', fault: 'busy-host', detail: 'planted' }, ms: 0 } as const;
    lent.sandbox = withFault(sandbox, async ({ checks }) => checks.map(() => lost));
    await resume();
    lent.sandbox = sandbox;
    expect((await resume()).runs.map(({ outcome }) => outcome)).toEqual(['inconclusive', 'passed']);
    expect([server.heard.length, (await publishAndVerify()).problems]).toEqual([1, []]);
  });
});

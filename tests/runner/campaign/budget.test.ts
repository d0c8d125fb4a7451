import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { exitStatusOf } from '../../../runner/src/campaign/result.ts';
import { withJournal } from '../../../runner/src/journal/journal.ts';
import { toPico } from '../../../shared/derive/price.ts';
import { PAID, RIGHT, useCampaigns, WRONG } from '../../support/campaign.ts';
import { patchdesk } from '../../support/cli.ts';
import { completion } from '../../support/model-server.ts';

const setUp = useCampaigns();
const unmetered = { body: completion(RIGHT, { usage: undefined }) };
/** Input is free and a call may put out 1,000 tokens, so each call reserves exactly one cent. */
const CENT_A_CALL = { price: { input: '0', output: '10', readAt: null }, maxOutputTokens: 1000, allowPaid: true };
const outcomes = ({ runs }: { runs: { outcome: string }[] }) => runs.map(({ outcome }) => outcome).sort();

describe('caps', () => {
  test('dollars hold across parallel calls, a reply without usage stays charged, and a raised cap goes on', async () => {
    const { ask, resume, server, budget } = await setUp(() => sleep(100, unmetered), 6);
    const stopped = await ask({ ...CENT_A_CALL, maxUsd: '0.039999999999', parallel: 6 });
    expect(outcomes(stopped)).toEqual(['not-run', 'not-run', 'passed', 'passed', 'passed', 'refused']);
    expect([stopped.stopped?.reason, exitStatusOf(stopped)]).toEqual(['cap-usd', 3]);
    expect(await budget()).toMatchObject({ calls: 3, reservedUsd: '0.03', estimatedUsd: '0' });
    await resume();
    expect(server.heard).toHaveLength(3);
    expect(exitStatusOf(await resume({ maxUsd: '0.06' }))).toBe(0);
    expect(await budget()).toMatchObject({ calls: 6, reservedUsd: '0.06' });
  });

  test('a call that fits once another has settled waits for it', async () => {
    const { ask, server, budget } = await setUp(() => sleep(50, RIGHT), 4);
    expect(exitStatusOf(await ask({ ...CENT_A_CALL, maxUsd: '0.015', parallel: 4 }))).toBe(0);
    expect(server.mostAtOnce).toBe(1);
    expect(await budget()).toMatchObject({ reservedUsd: '0', estimatedUsd: '0.0008' });
  });

  test('--parallel is reached and never passed', async () => {
    let release = (): void => {};
    const together = new Promise<void>((resolve) => {
      release = resolve;
    });
    const { ask, server } = await setUp(async ({ index }) => {
      if (index === 2) setTimeout(release, 100);
      if (index > 0) await together;
      return RIGHT;
    }, 5);
    await ask({ parallel: 2 });
    expect(server.mostAtOnce).toBe(2);
  });

  test('calls and tokens are capped for a free model too, corrections included', async () => {
    const { ask, server } = await setUp(() => WRONG, 2);
    const stopped = await ask({ maxCalls: 3 });
    expect(stopped.runs[1]).toMatchObject({ outcome: 'failed', bundle: null, attempts: [{}, { reason: 'cap-calls' }] });
    expect([server.heard.length, exitStatusOf(stopped)]).toEqual([3, 3]);
    expect((await ask({ maxTokens: 4096 })).stopped?.reason).toBe('cap-tokens');
    expect(server.heard).toHaveLength(3);
  });

  test('wall time ends a call that hangs, and adds up over resumes', async () => {
    const { ask, resume, server } = await setUp(({ index }) => (index === 0 ? () => {} : RIGHT), 2);
    const stopped = await ask({ maxSeconds: 3 });
    expect([stopped.stopped?.reason, outcomes(stopped)]).toEqual(['cap-seconds', ['not-run', 'uncertain']]);
    expect([(await resume()).stopped?.reason, server.heard.length]).toEqual(['cap-seconds', 1]);
    expect(outcomes(await resume({ maxSeconds: 600 }))).toEqual(['passed', 'uncertain']);
  });

  test('usage above the reservation is charged as it is, and stops the campaign', async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 5000 };
    const { ask, budget } = await setUp(() => ({ body: completion(RIGHT, { usage }) }), 2);
    const stopped = await ask({ ...CENT_A_CALL, maxUsd: '5' });
    expect([stopped.stopped?.reason, outcomes(stopped)]).toEqual(['overrun', ['not-run', 'passed']]);
    expect(await budget()).toMatchObject({ estimatedUsd: '0.05' });
  });
});

describe('the ceiling', () => {
  test('holds across two processes', async () => {
    const { server, folder: cwd } = await setUp(() => sleep(50, unmetered), 4);
    expect((await patchdesk(['budget', '--ceiling', '0.05'], { cwd })).code).toBe(0);
    const run = [
      'run',
      'tasks',
      '--model',
      'm',
      '--base-url',
      server.url,
      '--sandbox',
      'wasm',
      '--jobs',
      '1',
      '--json',
    ];
    const paid = ['--price', '0,10', '--max-output-tokens', '1000', '--allow-paid', '--max-usd', '1'];
    const both = await Promise.all([0, 1].map(() => patchdesk([...run, ...paid], { cwd })));
    expect(server.heard).toHaveLength(5);
    expect(both.map(({ json }) => json().stopped?.reason)).toContain('ceiling');
    const billed = await patchdesk(['budget', '--billed', '0.5', '--json'], { cwd });
    expect(billed.json()).toMatchObject({
      reservedUsd: '0.05',
      estimatedUsd: '0',
      billedUsd: '0.5',
      ceilingUsd: '0.05',
    });
  });

  test('counts an invoice that is higher than the estimate, and does not bind a free model', async () => {
    const { ask, workspace } = await setUp(() => RIGHT);
    const { campaign } = await ask({ ...PAID, maxUsd: '1' });
    await withJournal(workspace, ({ budget }) => {
      budget.setCeiling(toPico('2'));
      budget.setBilled(campaign, toPico('1.9999'));
    });
    expect((await ask({ ...PAID, maxUsd: '1' })).stopped?.reason).toBe('ceiling');
    expect(outcomes(await ask())).toEqual(['passed']);
  });
});

describe('prices', () => {
  const MODEL = 'nvidia/Nemotron-3_5-Lightning';
  const NEBIUS = { provider: 'nebius', model: MODEL, allowPaid: true, maxUsd: '1' } as const;
  const listing = (prompt: string) => ({ body: { data: [{ id: MODEL, pricing: { prompt, completion: '2.4E-7' } }] } });

  test("Nebius's are read from its list, exactly, and read again once they are stale", async () => {
    vi.stubEnv('NEBIUS_API_KEY', 'nebius-test-key');
    const { ask, resume, server, budget } = await setUp(() => RIGHT, 2);
    server.models = listing('0.00000006');
    await ask({ ...NEBIUS, maxCalls: 1 });
    expect(server.lines[0]).toBe('GET /v1/models?verbose=true');
    expect(await budget()).toMatchObject({ estimatedUsd: '0.0000108' });

    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 25 * 3600_000);
    server.models = { status: 503, body: '' };
    await expect(resume({ maxCalls: 2 })).rejects.toThrow(/is stale.*--price/);
    server.models = listing('0.000001');
    await resume({ maxCalls: 2 });
    expect(await budget()).toMatchObject({ calls: 2, estimatedUsd: '0.0001156' });
  });

  test('an unknown price refuses a cap in dollars, and no other cap', async () => {
    vi.stubEnv('NEBIUS_API_KEY', 'nebius-test-key');
    const { ask, server, workspace } = await setUp(() => RIGHT);
    await expect(ask({ maxUsd: '1' })).rejects.toThrow(/No current price.*--max-usd cannot be kept/);
    await expect(ask(NEBIUS)).rejects.toThrow(/No current price/);
    expect(server.heard).toEqual([]);
    expect(outcomes(await ask({ ...NEBIUS, maxUsd: undefined, maxCalls: 1 }))).toEqual(['passed']);
    await withJournal(workspace, ({ budget }) => budget.setCeiling(toPico('2')));
    await expect(ask({ ...NEBIUS, maxUsd: undefined, maxCalls: 1 })).rejects.toThrow(/ceiling cannot be kept/);
  });

  test('a paid call needs both the opt-in and a cap', async () => {
    const { ask, server } = await setUp(() => RIGHT);
    await expect(ask({ ...PAID, allowPaid: false, maxUsd: '1' })).rejects.toThrow(/add --allow-paid\.$/);
    await expect(ask({ ...PAID, maxSeconds: 60 })).rejects.toThrow(/add a cap/);
    await expect(ask({ provider: 'cscs' })).rejects.toThrow(/--allow-paid and a cap/);
    expect(server.lines).toEqual([]);
  });
});

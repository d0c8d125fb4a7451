import { describe, expect, test } from 'vitest';
import { toSteps } from '../../shared/present/steps.ts';
import { everythingIn, useCampaigns } from '../support/campaign.ts';
import { hasRealAgents, NODE_IMAGE } from '../support/real-agents.ts';
import { standInModel } from '../support/stand-in-model.ts';

const setUp = useCampaigns();
const INSTALL_MS = 900_000;
const MOVES = [
  { run: 'grep return sums.py' },
  { run: "sed -i 's/a - b/a + b/' sums.py" },
  { say: 'It adds now.' },
  { run: 'ls' },
];
/** The stand-in's reply then costs 100 × 4 + 600 × 0.4 + 300 × 5 + 20 × 20 millionths of a dollar. */
const MONEY = { price: { input: '4', output: '20', cached: '0.4', readAt: null }, allowPaid: true, maxUsd: '5' };

describe.skipIf(!hasRealAgents)('the real', { timeout: INSTALL_MS }, () => {
  test.each([
    ['claude-code', 'claude-opus-5', 'messages', 'The field metadata'],
    ['codex', 'gpt-5.5', 'responses', 'The field client_metadata'],
    // Codex has these models call its tools from JavaScript.
    ['codex', 'gpt-6.2-sol', 'responses', 'The field client_metadata'],
  ])('%s repairs a task with %s, stops at a limit, and verifies', async (agent, model, protocol, removed) => {
    const { ask, server, recorded, publishAndVerify, folder } = await setUp(standInModel(MOVES));
    const limits = { approach: 'sample', samples: 2, maxRunCalls: 4 } as const;
    const { runs, used } = await ask({ agent, model, agentImage: NODE_IMAGE, ...MONEY, ...limits });
    const [first, second] = (await recorded()).attempts;
    const trajectory = first?.exchange?.trajectory;
    expect([runs, used], trajectory?.log).toMatchObject([
      [{ outcome: 'passed', stop: 'max-run-calls' }],
      { calls: 4, estimatedUsd: '0.01016' },
    ]);
    expect(first).toMatchObject({ agent: { end: 'agent-finished' }, calls: Array(3).fill({ protocol }) });
    expect(trajectory).toMatchObject({ refused: [], setAside: [], removed: [{ message: removed, count: 3 }] });
    expect(server.heard[0]?.text).toContain('Make add return the sum.');

    const steps = toSteps(first?.calls ?? [], trajectory as NonNullable<typeof trajectory>);
    expect(steps[0]?.given.map(({ text }) => text).join()).toContain('Make add return the sum.');
    expect(steps).toMatchObject([
      { actions: [{ input: expect.stringContaining('grep return'), result: expect.stringContaining('a - b') }] },
      { thinking: 'The sum is wrong.', actions: [{ result: expect.any(String) }] },
      { text: 'It adds now.', actions: [] },
    ]);
    expect(JSON.stringify(steps.slice(1).map(({ given }) => given))).not.toMatch(/Make add|a - b/);

    // The second sample meets the limit, does not try again, and ends by itself.
    expect(second).toMatchObject({ agent: { exitCode: 1 }, exchange: { trajectory: { refused: [{ count: 1 }] } } });
    const { problems, derived } = await publishAndVerify();
    expect([problems, derived?.usage, derived?.cost]).toMatchObject([[], { agreed: 4 }, { agreed: 4 }]);
    expect(everythingIn(folder) + JSON.stringify(server.heard)).not.toMatch(/device_id|installation.id/);
  });
});

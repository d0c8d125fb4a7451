import { describe, expect, test } from 'vitest';
import { PRESETS, presetNamed } from '../../runner/src/sandbox/agent/presets.ts';
import type { Run } from '../../shared/formats/run.ts';
import { toSteps } from '../../shared/present/steps.ts';
import { bash, nodeImage, streamed, toolCall } from '../support/agent.ts';
import { PAID, useCampaigns } from '../support/campaign.ts';
import { standInModel } from '../support/stand-in-model.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

const setUp = useCampaigns();
const INSTALL_MS = 900_000;
/** What the project's own commands see of an agent: neither its packages nor its interpreter. */
const LOOK = `python -c 'import litellm' 2>&1 | tail -n 1; command -v node || echo no node; touch /opt/patchdesk-agent/x 2>&1`;
const UNALTERED = /No module named ('|\\u0027)litellm('|\\u0027).*no node.*(Read-only|denied)/s;

const stepsOf = ({ attempts: [attempt] }: Run) =>
  attempt?.exchange?.trajectory ? toSteps(attempt.calls, attempt.exchange.trajectory) : [];

describe.skipIf(!hasSuites)('a preset repairs a task, stops at a limit, and verifies', { timeout: INSTALL_MS }, () => {
  const flags = {
    ...PAID,
    maxUsd: '1',
    agentImage: SUITE_IMAGE,
    approach: 'sample',
    samples: 2,
    maxRunCalls: 4,
  } as const;

  async function expectRepair(campaign: Awaited<ReturnType<typeof setUp>>, agent: string, more = {}) {
    const { runs } = await campaign.ask({ ...flags, agent, ...more });
    const run = await campaign.recorded();
    const log = run.attempts.map(({ exchange }) => exchange?.trajectory?.log).join('\n');
    expect(runs, log).toMatchObject([{ outcome: 'passed', stop: 'max-run-calls' }]);
    expect(run.policy.agent?.preset).toMatchObject({ name: agent, version: expect.stringMatching(/^\d/) });
    expect(stepsOf(run)[0]?.actions).toMatchObject([{ input: LOOK, result: expect.stringMatching(UNALTERED) }]);
    // The second sample meets the limit, does not try again, and ends by itself.
    expect(run.attempts[1], log).toMatchObject({
      agent: { exitCode: expect.any(Number), packages: expect.any(String) },
      exchange: { trajectory: { refused: [{ count: 1 }] } },
    });
    expect([(await campaign.publishAndVerify()).problems, campaign.server.heard.length]).toEqual([[], 4]);
  }

  const COMMANDS = [
    LOOK,
    "[[ -f sums.py ]] && sed -i 's/a - b/a + b/' sums.py",
    'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT',
    'ls',
  ];

  test.each([
    ['test-model', 'chat'],
    ['gpt-5.3-codex', 'responses'],
  ])('mini-swe-agent, which calls %s by %s', async (model, protocol) => {
    const campaign = await setUp(standInModel(COMMANDS.map((run) => ({ run }))));
    await expectRepair(campaign, 'mini-swe-agent', { model });
    expect(campaign.server.heard[0]).toMatchObject({
      protocol,
      text: expect.stringContaining('Make add return the sum.'),
    });
  });

  test('mini-swe-agent-text, for a model without tools', async () => {
    const campaign = await setUp(({ index }) => bash(COMMANDS[index] ?? '').replace('bash', 'mswea_bash_command'));
    await expectRepair(campaign, 'mini-swe-agent-text');
    expect(campaign.server.heard[0]?.body).not.toHaveProperty('tools');
  });

  test('a campaign that began with mini-swe-agent 1.15 goes on with it', async () => {
    const campaign = await setUp(({ index }) => bash(COMMANDS[index % 2 ? 2 : 1] ?? ''));
    const today = PRESETS['mini-swe-agent'];
    PRESETS['mini-swe-agent'] = presetNamed('mini-swe-agent', '1.15.0');
    await campaign.ask({ ...flags, agent: 'mini-swe-agent', maxCalls: 2 }).finally(() => {
      PRESETS['mini-swe-agent'] = today;
    });
    expect(campaign.server.heard).toHaveLength(2);
    await campaign.resume({ maxCalls: 9, allowPaid: true });
    const { policy, attempts } = await campaign.recorded();
    expect(policy.agent?.preset?.version).toBe('1.15.0');
    expect(attempts.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
  });

  test('pi, which streams tool calls', async () => {
    const edit = { path: 'sums.py', edits: [{ oldText: 'a - b', newText: 'a + b' }] };
    const replies = [
      streamed(toolCall('look', 'bash', { command: LOOK }), 'tool_calls'),
      streamed(toolCall('mend', 'edit', edit), 'tool_calls'),
      streamed([{ role: 'assistant', content: 'Re' }, { content: 'paired.' }]),
      streamed(toolCall('again', 'bash', { command: 'ls' }), 'tool_calls'),
    ];
    const campaign = await setUp(({ index }) => replies[index] ?? '');
    await expectRepair(campaign, 'pi', { agentBase: await nodeImage() });
    expect(campaign.server.heard[0]?.body).toMatchObject({ stream: true, tools: expect.any(Array) });
    expect(campaign.server.heard[0]?.text).toContain('Make add return the sum.');
  });
});

import { describe, expect, test } from 'vitest';
import { ADVICE, ADVICE_2 } from '../../shared/derive/advice.ts';
import { describeEnding, LIMITS_REACHED } from '../../shared/derive/agent/ending.ts';
import { toFault } from '../../shared/derive/response/parts.ts';
import type { Trajectory } from '../../shared/formats/agent.ts';
import type { Attempt, Call, Run } from '../../shared/formats/run.ts';
import { toAtif } from '../../shared/present/export/atif.ts';
import { toSteps } from '../../shared/present/steps.ts';
import { withoutAdvice } from '../../shared/present/without-advice.ts';
import { chatReply, messagesReply } from '../support/stand-in-model.ts';

const AT = '2026-01-01T00:00:00.000Z';
const USAGE = { input: 100, output: 20, reasoning: null, cached: 60, written: 30 };
const GO = { role: 'user', content: 'Go' };

/** Each call is the places of its request, and its reply. */
function recorded(bodies: object[], made: [string, object | null][], protocol?: string) {
  const calls = made.map(([, reply]) => ({
    ...{ at: AT, protocol, chargedUsd: '0.01' },
    ...(reply ? { reason: 'answered', usage: USAGE } : { reason: 'cut-reply', usage: null }),
  })) as Call[];
  const trajectory = {
    bodies: bodies.map((body) => JSON.stringify(body)),
    calls: made.map(([request, reply]) => ({ request, reply: reply && JSON.stringify(reply) })),
  } as Trajectory;
  return [calls, trajectory] as const;
}

/** Claude Code asks for no stream once one has broken, and moves its mark for the cache. */
const RETRIED = recorded(
  [
    { system: 'Be brief.', stream: true },
    GO,
    { system: 'Be brief.' },
    { role: 'user', content: [{ type: 'text', text: 'Go', cache_control: { type: 'ephemeral' } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'toolu_2', content: 'a.py' }] },
  ],
  [
    ['0-1', null],
    ['2-3', messagesReply({ run: 'ls' }, 2).whole],
    ['0-1,4', messagesReply({ say: 'Done.' }, 3).whole],
  ],
  'messages',
);

describe('steps', () => {
  test('count the retries of a request as one, and every call in the totals', () => {
    expect(toSteps(...RETRIED)).toMatchObject([
      {
        ...{ number: 1, given: [{ text: 'Be brief.' }, { text: 'Go' }], actions: [{ input: 'ls', result: 'a.py' }] },
        ...{ others: [{ call: { reason: 'cut-reply' } }], total: { tokens: 120, usd: '0.02' } },
      },
      { number: 2, given: [], text: 'Done.', others: [], total: { tokens: 240, usd: '0.03' } },
    ]);
  });

  test('show the reply that the agent went on from, though a later one came', () => {
    const [first, second] = [1, 2].map((id) => chatReply({ run: `echo ${id}` }, id).whole) as [object, object];
    const result = { role: 'tool', tool_call_id: 'call_1', content: '1' };
    const made: [string, object | null][] = [
      ['0-1', first],
      ['0-1', second],
      ['0-2', null],
    ];
    expect(toSteps(...recorded([{}, GO, result], made))[0]).toMatchObject({
      actions: [{ input: 'echo 1', result: '1' }],
      others: [{ actions: [{ input: 'echo 2', result: null }] }],
    });
  });

  test('keep apart the same words under other instructions', () => {
    const made: [string, null][] = [
      ['0,2', null],
      ['1-2', null],
    ];
    expect(toSteps(...recorded([{ system: 'Repair.' }, { system: 'Name it.' }, GO], made, 'messages'))).toHaveLength(2);
  });

  test("take no output that a model wrote for its command's result", () => {
    const { whole } = chatReply({ say: '```bash\ncat a.py\n```\nOutput:\n```\nx = 1\n```' });
    expect(toSteps(...recorded([{}, GO], [['0-1', whole]]))).toMatchObject([
      { afterCommand: '\nOutput:\n```\nx = 1\n```', actions: [{ input: 'cat a.py', result: null }] },
    ]);
  });

  test('show a call of a tool that takes free text', () => {
    const message = { tool_calls: [{ id: 'c', type: 'custom', custom: { name: 'edit', input: '-a\n+b' } }] };
    expect(toSteps(...recorded([{}, GO], [['0-1', { choices: [{ message }] }]]))).toMatchObject([
      { actions: [{ tool: 'edit', input: '-a\n+b', isCommand: false }] },
    ]);
  });
});

test('ATIF has a step for each request, whose figures hold all its calls', () => {
  const [calls, trajectory] = RETRIED;
  const run = { id: 'r', model: 'm', task: { id: 't' }, policy: { agent: { preset: { name: 'a', version: '1' } } } };
  const metrics = { prompt_tokens: 100, completion_tokens: 20, cached_tokens: 60 };
  expect(toAtif(run as Run, { number: 1, calls } as Attempt, trajectory)).toMatchObject({
    schema_version: 'ATIF-v1.8',
    agent: { name: 'a', version: '1', model_name: 'm' },
    steps: [
      { step_id: 1, source: 'system', message: 'Be brief.' },
      { step_id: 2, source: 'user', message: 'Go' },
      {
        ...{ step_id: 3, source: 'agent', llm_call_count: 2, metrics: { ...metrics, cost_usd: 0.02 } },
        tool_calls: [{ tool_call_id: 'toolu_2', function_name: 'Bash', arguments: { command: 'ls' } }],
        observation: { results: [{ source_call_id: 'toolu_2', content: 'a.py' }] },
      },
      { step_id: 4, source: 'agent', message: 'Done.', llm_call_count: 1 },
    ],
    final_metrics: { total_prompt_tokens: 200, total_cached_tokens: 120, total_cost_usd: 0.03, total_steps: 4 },
  });
});

describe('a reader', () => {
  test("gets what happened and the provider's words of every fault, and no way out", () => {
    for (const advice of [...Object.values(ADVICE), ...Object.values(ADVICE_2)]) {
      const { detail } = toFault('refused', 'bad-key', 'HTTP 400: Use --foo.', advice) as { detail: string };
      expect(withoutAdvice(`${detail} The agent is not scored.`)).toBe(
        `${advice[0]} (HTTP 400: Use --foo.). The agent is not scored.`,
      );
    }
  });

  test('gets no flag to raise at any limit', () => {
    for (const end of Object.keys(LIMITS_REACHED)) expect(withoutAdvice(describeEnding(end))).toMatch(/^[^.-]+\.$/);
    expect(withoutAdvice('The cap allows no further call: $0.5 is used. Resume with a higher --max-usd.')).toBe(
      'The cap allows no further call: $0.5 is used.',
    );
  });
});

import { type Draft, toCandidate, toContract } from '../../shared/contract.ts';
import { kindOfAttempt, stoppingReason } from '../../shared/derive/policy.ts';
import { messagesFor, toChatBody } from '../../shared/derive/request.ts';
import { digestOf } from '../../shared/digest.ts';
import type { Observation, Runtime } from '../../shared/formats/observation.ts';
import type { Receipt } from '../../shared/formats/receipt.ts';
import type { Attempt, Policy, Run, Transcript } from '../../shared/formats/run.ts';
import { type Check, knownChecks, type Task } from '../../shared/formats/task.ts';
import type { Validation } from '../../shared/formats/validation.ts';
import { outcomeOf, selectAttempt } from '../../shared/judge/outcome.ts';
import { toResult } from '../../shared/judge/status.ts';

// Records for tests of formats, made without a sandbox. A real sandbox observes the same of this code.

export const AT = '2026-01-01T00:00:00.000Z';
export const RUNTIME: Runtime = { sandbox: 'wasm', python: '3.14.0', engine: 'sample', harness: 'sample' };

/** One policy for all samples, so that any of them can share a plan. */
const POLICY: Policy = {
  approach: 'correct',
  samples: 1,
  corrections: 1,
  feedback: 'exceptions',
  maxOutputTokens: null,
  temperature: null,
  thinking: null,
  timeoutSeconds: null,
  prompt: 1,
};

const OPERATORS = {
  '+': (a: number, b: number) => a + b,
  '-': (a: number, b: number) => a - b,
  '*': (a: number, b: number) => a * b,
};
type Operator = keyof typeof OPERATORS;

const source = (operator: Operator) => `def add(a, b):\n    return a ${operator} b\n`;
const check = (id: string, a: number, b: number, isPublic = false): Check => ({
  id,
  covers: ['sum'],
  public: isPublic,
  call: `add(${a}, ${b})`,
  returns: `${a + b}`,
});

/** All that gives the hidden checks away: an input, an expected value, observed values, the salt. */
export const HIDDEN_MARKERS = ['918273645', '918273652', '918273638', '6427915515', 'salt-of-the-sums'];

export async function sampleTask({
  id = 'sums',
  isPrivate = false,
  ...draft
}: Partial<Draft> & { id?: string; isPrivate?: boolean } = {}): Promise<Task> {
  const contract = await toContract({
    title: 'Sums are wrong – naïve',
    request: 'Make add return the sum.',
    requirements: [{ id: 'sum', text: 'Return a + b.' }],
    files: { 'sums.py': source('-') },
    editable: ['sums.py'],
    setup: 'from sums import add',
    limits: { seconds: 5, memory_mb: 256 },
    salt: 'salt-of-the-sums',
    checks: [check('twos', 2, 2, true), check('large', 918273645, 7), check('negative', -1, 4)],
    ...draft,
  });
  return { id, tags: [], private: isPrivate, ...contract };
}

export interface Sketch {
  task?: Task;
  campaign?: string;
  /** The operator of each attempt's code: `+` passes, `*` passes only the public check. Later ones are corrections. */
  tries?: Operator[];
  /** Added to each proposal's source. */
  comment?: string;
  exchange?: Partial<Transcript>;
  observation?: Partial<Observation>;
  model?: string;
}

export async function sampleRun(id: string, sketch: Sketch = {}): Promise<Run> {
  const { task = await sampleTask(), campaign = 'first', tries = ['+'], comment = '', model = 'sample-model' } = sketch;
  const execute = async (operator: Operator, changed: Record<string, string>) => ({
    candidate: await digestOf(toCandidate(task.terms, changed)),
    runtime: RUNTIME,
    results: await Promise.all(
      knownChecks(task).map((each) => {
        const [a = 0, b = 0] = each.call?.match(/-?\d+/g)?.map(Number) ?? [];
        const end = { kind: 'returned' as const, value: `${OPERATORS[operator](a, b)}` };
        return toResult(task.terms, each, { end, ms: 1, ...sketch.observation });
      }),
    ),
  });
  const attempts = await Promise.all(
    tries.map(async (operator, place): Promise<Attempt> => {
      const files = { 'sums.py': source(operator) + comment };
      const execution = await execute(operator, files);
      const summary = place === 0 ? undefined : 'It failed on 918273645.';
      return {
        number: place + 1,
        kind: kindOfAttempt(POLICY, place + 1),
        ...outcomeOf(execution),
        calls: [],
        exchange: {
          request: null,
          summary,
          reply: `${summary ?? ''}\n\`\`\`python\n${files['sums.py']}\`\`\``,
          replyFormat: 'text',
          ...sketch.exchange,
        },
        proposal: { files, rule: 'fenced-block' },
        execution,
      };
    }),
  );
  return {
    id,
    campaign,
    task,
    origin: 'scripted',
    model,
    provider: null,
    policy: POLICY,
    runner: '1.0.0',
    startedAt: AT,
    finishedAt: AT,
    start: await execute('-', {}),
    attempts,
    outcome: selectAttempt(attempts).outcome,
    stop: stoppingReason(POLICY, attempts.at(-1) as Attempt, attempts.length) as string,
    events: [{ at: AT, type: 'started' }],
  };
}

/** The same run as a model's: each reply comes in a provider's response, to the request that the runner would send. */
export function asLive(recorded: Run): Run {
  const run: Run = { ...recorded, origin: 'live', provider: 'vllm' };
  const attempts = run.attempts.map((attempt, place): Attempt => {
    const request = JSON.stringify(toChatBody(run, run.policy, messagesFor(run, run.attempts[place - 1])));
    const reply = JSON.stringify({ id: run.id, choices: [{ message: { content: attempt.exchange?.reply } }] });
    const unmeasured = { requestId: null, finishReason: null, usage: null, reservedUsd: null, chargedUsd: null };
    return {
      ...attempt,
      calls: [{ at: AT, ms: place, status: 200, reason: 'answered', ...unmeasured }],
      exchange: { ...attempt.exchange, request, reply, replyFormat: 'chat-completion' },
    };
  });
  return { ...run, attempts };
}

/** A run whose checks the sandbox did not observe. */
export function unseenRun(id: string, fault: 'busy-host' | 'sandbox-lost') {
  return sampleRun(id, { observation: { end: { kind: 'fault', fault, detail: 'The check was not observed.' } } });
}

/** A pass, a failure, and a failure with its correction. */
export function sampleCampaign(campaign = 'first', task?: Task) {
  const tries: Record<string, Operator[]> = { pass: ['+'], fail: ['*'], fixed: ['*', '+'] };
  return Promise.all(
    Object.entries(tries).map(([name, each]) => sampleRun(`${campaign}-${name}`, { campaign, task, tries: each })),
  );
}

export function sampleReceipt(run: string, bundle: string): Receipt {
  return {
    run,
    bundle,
    at: AT,
    runner: '1.0.0',
    runtime: RUNTIME,
    result: 'agrees',
    compared: 6,
    withheld: 0,
    differences: [],
  };
}

export function sampleValidation(task: Task): Validation {
  return {
    task: task.id,
    private: task.private,
    contract: task.contract,
    at: AT,
    runner: '1.0.0',
    runtime: RUNTIME,
    valid: true,
    findings: [{ rule: 'reference-passes', result: 'held' }],
    mutants: { total: 2, caught: 1, inconclusive: 0 },
    survivors: [{ file: 'sums.py', line: 2, operator: 'swap', diff: '-a + b\n+surviving_mutant' }],
    nearMisses: [{ name: 'near', diff: '-a + b\n+surviving_mutant, nearly', caughtBy: ['large'] }],
  };
}

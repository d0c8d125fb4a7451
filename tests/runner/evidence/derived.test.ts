import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { recordAnswers } from '../../../runner/src/campaign/answers.ts';
import { gatherReport } from '../../../runner/src/cli/report/gather.ts';
import { reportSections } from '../../../runner/src/cli/report/report-sections.ts';
import { entrantsOf } from '../../../runner/src/cli/report/select.ts';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { events } from '../../../runner/src/system/events.ts';
import { resolveTasks } from '../../../runner/src/tasks/resolve.ts';
import type { Submission } from '../../../shared/derive/readers.ts';
import type { Entry } from '../../../shared/evidence/index/format.ts';
import type { Attempt, Call, Run, Transcript } from '../../../shared/formats/run.ts';
import { selectAttempt } from '../../../shared/judge/outcome.ts';
import { PAID, RIGHT, useCampaigns, WRONG, withFault } from '../../support/campaign.ts';
import { REPOSITORY } from '../../support/cli.ts';
import { planOf } from '../../support/evidence.ts';
import { completion, fenced } from '../../support/model-server.ts';
import { type Records, readEvidence, readRecords, signAndVerify } from '../../support/records.ts';
import { sampleRun, sampleTask } from '../../support/sample-runs.ts';
import { sumSource } from '../../support/sum-tasks.ts';

const setUp = useCampaigns();
type Campaign = Awaited<ReturnType<typeof setUp>>;

async function recordsOf({ workspace, publishAndVerify }: Campaign) {
  expect((await publishAndVerify()).problems).toEqual([]);
  return readRecords(workspace.evidence);
}

async function record(campaign: Campaign, answers: Submission[][], reader?: string) {
  const [loaded] = await resolveTasks([join(campaign.folder, 'tasks')]);
  const orders = answers.map((each) => ({ loaded: loaded as never, model: 'imported-model', answers: each }));
  const { workspace, lent } = campaign;
  await recordAnswers({ workspace, sandbox: lent.sandbox, origin: 'imported', approach: 'sample', orders, reader });
}

/** Each has a failed sample, then a pass. */
const SOURCES = {
  async live() {
    const campaign = await setUp(({ index }) => [WRONG, RIGHT][index] ?? '');
    await campaign.ask({ ...PAID, maxCalls: 2, samples: 2 });
    return recordsOf(campaign);
  },
  async imported() {
    const campaign = await setUp(() => '');
    await record(campaign, [[{ reply: WRONG }, { reply: RIGHT }]]);
    return recordsOf(campaign);
  },
  async 'version 1'(): Promise<Records> {
    const { plans, runs } = await readEvidence(join(REPOSITORY, 'evidence'));
    const run = runs.find(
      ({ policy, attempts }) =>
        policy.approach === 'sample' &&
        attempts.every(({ proposal }) => proposal?.rule === 'fenced-block') &&
        attempts[0]?.execution?.candidate !== attempts[1]?.execution?.candidate,
    ) as Run;
    const plan = plans.get(run.campaign) as Records['plan'];
    return { plan: { ...plan, runs: plan.runs.filter(({ id }) => id === run.id) }, runs: [run] };
  },
};
const made: Partial<Record<keyof typeof SOURCES, Promise<Records>>> = {};

type Whole = Attempt & { exchange: Transcript; calls: [Call] };
type Forgery = (parts: Records & { run: Run; first: Whole; second: Whole }) => unknown;

const dropFirst: Forgery = ({ run, second }) => Object.assign(run, { attempts: [{ ...second, number: 1 }] });
const NOTHING_RAN = { proposal: null, execution: null };

const OF_LIVE: [string, string, Forgery][] = [
  ['a failed sample dropped', 'wrong-attempts', dropFirst],
  [
    'a failed sample dropped, as if no more had been recorded',
    'wrong-attempts',
    (parts) => [dropFirst(parts), Object.assign(parts.run, { stop: 'no-more-answers' })],
  ],
  [
    'a failed sample replaced by a copy of another',
    'repeated-reply',
    ({ run, second }) => run.attempts.splice(0, 1, { ...second, number: 1 }),
  ],
  [
    "a policy that is not the plan's",
    'off-plan',
    (parts) => [dropFirst(parts), Object.assign(parts.run.policy, { samples: 1 })],
  ],
  ['a live run relabelled scripted', 'off-plan', ({ run }) => Object.assign(run, { origin: 'scripted' })],
  [
    'a live run relabelled scripted, with its plan',
    'off-plan',
    ({ run, plan }) => [run, plan].map((each) => Object.assign(each, { origin: 'scripted', provider: null })),
  ],
  [
    'a failure relabelled refused',
    'wrong-verdict',
    ({ first }) => Object.assign(first, NOTHING_RAN, { outcome: 'refused', reason: 'rate-limited' }),
  ],
  [
    'a failure relabelled as refused by a cap',
    'wrong-verdict',
    ({ first }) => Object.assign(first, NOTHING_RAN, { outcome: 'refused', reason: 'cap-usd' }),
  ],
  [
    'a failure relabelled truncated',
    'wrong-verdict',
    ({ first }) => Object.assign(first, NOTHING_RAN, { outcome: 'truncated', reason: 'allowance-used' }),
  ],
  [
    'a failure relabelled rejected',
    'wrong-verdict',
    ({ first }) => Object.assign(first, NOTHING_RAN, { outcome: 'rejected', reason: 'no-code' }),
  ],
  [
    'another prompt',
    'wrong-request',
    ({ first: { exchange } }) =>
      Object.assign(exchange, { request: exchange.request?.replace('Repair', 'Use + to repair') }),
  ],
  [
    'another prompt behind a mark of redaction',
    'wrong-request',
    ({ first: { exchange } }) =>
      Object.assign(exchange, { request: exchange.request?.replace('Repair', '[redacted:key] Use +') }),
  ],
  [
    'another model, with its plan',
    'wrong-request',
    ({ run, plan }) => [run, ...plan.runs].map((each) => Object.assign(each, { model: 'larger' })),
  ],
  [
    'a proposal that the reply does not give',
    'wrong-proposal',
    ({ first, second }) => Object.assign(first, { ...second, number: 1, calls: first.calls, exchange: first.exchange }),
  ],
  ['altered usage', 'wrong-usage', ({ first }) => Object.assign(first.calls[0].usage ?? {}, { output: 1 })],
  ['a reply left out', 'wrong-request', ({ first }) => Object.assign(first, { exchange: undefined })],
  [
    'an invented run that follows a failure',
    'off-plan',
    ({ runs, run }) =>
      runs.push({
        ...run,
        id: 'invented',
        origin: 'replay',
        follows: run.id,
        attempts: run.attempts.map((each) => ({ ...each, calls: [] })),
      }),
  ],
];

const FORGERIES: [keyof typeof SOURCES, string, string, Forgery][] = [
  ...(['live', 'version 1'] as const).flatMap((source) =>
    OF_LIVE.map((each): (typeof FORGERIES)[0] => [source, ...each]),
  ),
  ['live', 'a lower cost', 'wrong-cost', ({ first }) => Object.assign(first.calls[0], { chargedUsd: '0.00001' })],
  [
    'imported',
    'a failed sample dropped',
    'wrong-attempts',
    (parts) => [dropFirst(parts), Object.assign(parts.run, { stop: 'no-more-answers' })],
  ],
  [
    'imported',
    'a failed sample dropped under a plan that counts no answers',
    'wrong-attempts',
    (parts) => [
      dropFirst(parts),
      Object.assign(parts.run, { stop: 'no-more-answers' }),
      delete parts.plan.runs[0]?.answers,
    ],
  ],
  [
    'imported',
    'an answer relabelled live',
    'off-plan',
    ({ run }) => Object.assign(run, { origin: 'live', provider: 'vllm' }),
  ],
  [
    'imported',
    'an answer relabelled live, with its plan',
    'wrong-request',
    ({ run, plan }) => [run, plan].map((each) => Object.assign(each, { origin: 'live', provider: 'vllm' })),
  ],
];

async function copyOf(source: keyof typeof SOURCES) {
  made[source] ??= SOURCES[source]();
  return structuredClone(await made[source]);
}

test.each(FORGERIES)('%s evidence, signed again with %s, fails as %s', async (source, _, code, forge) => {
  const records = await copyOf(source);
  const [run] = records.runs as [Run];
  const [first, second] = run.attempts as [Whole, Whole];
  forge({ ...records, run, first, second });
  run.outcome = selectAttempt(run.attempts).outcome;
  const { problems } = await signAndVerify(records);
  expect(problems.map((problem) => problem.code)).toContain(code);
});

test.each(Object.keys(SOURCES) as (keyof typeof SOURCES)[])(
  '%s evidence, signed again as it is, is derived in full',
  async (source) => {
    const { problems, derived } = await signAndVerify(await copyOf(source));
    expect(problems).toEqual([]);
    expect(new Set(Object.values(derived).map(({ answer }) => answer))).toEqual(new Set(['yes']));
  },
);

test('a run without files still answers to its plan', async () => {
  const changeEntries = (entries: Entry[]) => {
    const [, entry] = entries as [Entry, Extract<Entry, { kind: 'run' }>];
    Object.assign(entry, { state: 'retracted', reason: 'Withdrawn.' });
    entry.summary.attempts.shift();
  };
  const { problems } = await signAndVerify(await copyOf('live'), { changeEntries });
  expect(problems).toMatchObject([{ code: 'wrong-attempts', file: 'index' }]);
});

test('the published runs are derived, but for what reader 1 asked Python and what an agent left', async () => {
  const { problems, derived, bundles } = await verifyPlace(join(REPOSITORY, 'evidence'));
  expect([problems, bundles >= 122]).toEqual([[], true]);
  expect(derived).toMatchObject({ plan: { answer: 'yes' }, request: { answer: 'yes' }, usage: { answer: 'yes' } });
  expect(derived.proposal?.agreed).toBeGreaterThanOrEqual(115);
  expect(derived.proposal?.notDerived).toEqual({ 'needs-python': expect.any(Number), agent: 1 });
  expect(derived.cost).toMatchObject({ answer: 'yes', agreed: 5 });
});

describe('an honest record never fails, and names what is not derived', () => {
  const notDerived = (cause: string) => ({ answer: 'not derived', notDerived: { [cause]: 1 } });

  test('a sealed correction', async () => {
    const campaign = await setUp(({ isCorrection }) => (isCorrection ? RIGHT : WRONG));
    await campaign.ask({ ...PAID, maxCalls: 2 });
    const { problems, derived } = await signAndVerify(await recordsOf(campaign), { seal: true });
    const sealed = { ...notDerived('sealed'), agreed: 1 };
    expect([problems, derived]).toMatchObject([[], { request: sealed, proposal: sealed, usage: sealed, cost: sealed }]);
  });

  test('a sealed run in which reader 1 chose its block by a name that only a hidden check uses', async () => {
    const helper = 'def helper():\n    pass\n';
    const check = { covers: ['sum'], call: 'add(2, 2)', returns: '4' };
    const task = await sampleTask({
      files: { 'sums.py': sumSource('return a - b') + helper },
      checks: [
        { ...check, id: 'shown', public: true },
        { ...check, id: 'hidden', public: false, setup: 'helper()' },
      ],
    });
    const reply = `${fenced(sumSource('return a + b') + helper)}\n${WRONG}`;
    const run = await sampleRun('chosen', { task, comment: helper, exchange: { reply } });
    const records = { plan: planOf([run]), runs: [run] };
    expect(await signAndVerify(records)).toMatchObject({ problems: [], derived: { proposal: { answer: 'yes' } } });
    const { problems, derived } = await signAndVerify(records, { seal: true });
    expect([problems, derived]).toMatchObject([[], { proposal: notDerived('sealed') }]);
  });

  test('a redaction in the reply, in what the code raised, and so in the feedback', async () => {
    const raising = fenced(sumSource("raise ValueError('/'.join(['', 'home', 'planted', 'x' * 900]))"));
    const account = { body: completion(`Saved in /home/planted/sums.py.\n${RIGHT}`, { account_id: 1234567890 }) };
    const { ask, publishAndVerify } = await setUp(({ isCorrection }) => (isCorrection ? account : raising));
    await ask({ ...PAID, maxCalls: 2 });
    const { problems, derived } = await publishAndVerify();
    const redacted = notDerived('redacted');
    expect([problems, derived]).toMatchObject([[], { request: redacted, proposal: redacted, usage: redacted }]);
  });

  test('a refused call that is sent again, and a price that resume changes', async () => {
    const { ask, resume, publishAndVerify } = await setUp(
      ({ index }) => (index === 1 ? { status: 401, body: {} } : RIGHT),
      2,
    );
    await ask({ ...PAID, maxCalls: 9 });
    await resume({ price: { input: '3', output: '4', readAt: null } });
    const { problems, derived } = await publishAndVerify();
    expect([problems, derived]).toMatchObject([
      [],
      { usage: { answer: 'yes' }, cost: { ...notDerived('other-price'), agreed: 2 } },
    ]);
  });

  test('a campaign that a cap stopped and --close recorded', async () => {
    const { ask, resume, publishAndVerify } = await setUp(() => WRONG, 2);
    await ask({ maxCalls: 1, samples: 2 });
    await resume({ close: true });
    expect(await publishAndVerify()).toMatchObject({
      problems: [],
      derived: { outcome: { answer: 'yes', agreed: 3 } },
    });
  });

  test('a later verification, whose reply must be that of the first run', async () => {
    const campaign = await setUp(
      ({ index }) => [{ body: completion('def', { finish: 'length' }) }, WRONG][index] ?? '',
    );
    const { sandbox } = campaign.lent;
    campaign.lent.sandbox = withFault(sandbox, async ({ checks }) =>
      checks.map(() => ({ end: { kind: 'fault', fault: 'busy-host', detail: 'planted' }, ms: 0 })),
    );
    await campaign.ask({ samples: 2 });
    campaign.lent.sandbox = sandbox;
    await campaign.resume();
    const records = await recordsOf(campaign);
    const later = records.runs.find(({ follows }) => follows) as Run;
    const codesWith = async (runs: Run[]) =>
      (await signAndVerify({ ...records, runs })).problems.map(({ code }) => code);
    expect(await codesWith([...records.runs, { ...later, id: 'once-more' }])).toEqual(['off-plan']);
    const { exchange } = later.attempts[1] as Whole;
    exchange.reply = exchange.reply?.replace('chatcmpl-1', 'chatcmpl-2') ?? null;
    expect(await codesWith(records.runs)).toEqual(['wrong-request']);
  });

  test.each(['1', '2'])('recorded answers of every kind, by reader %s', async (reader) => {
    const campaign = await setUp(() => '');
    const source = sumSource('return a + b');
    const answers = [
      { source },
      { completion: '    return a + b\n' },
      { files: { 'sums.py': source } },
      { source: 'def (' },
      { completion: '(' },
      { files: { 'other.py': '' } },
    ];
    await record(campaign, [answers, [{ reply: 'CLARIFY: Which?' }]], reader);
    expect(await campaign.publishAndVerify()).toMatchObject({ problems: [], derived: { attempts: { answer: 'yes' } } });
  });

  test('a server that answers twice with the same bytes, and as another model', async () => {
    const notices: string[] = [];
    const hear = (text: string) => notices.push(text);
    events.on('notice', hear);
    onTestFinished(() => void events.off('notice', hear));
    const { ask, publishAndVerify, workspace } = await setUp(() => ({ body: completion(RIGHT, { model: 'smaller' }) }));
    await ask({ samples: 2 });
    expect(await publishAndVerify()).toMatchObject({
      problems: [],
      derived: { replies: notDerived('same-bytes') },
      otherModels: [{ asked: 'test-model', answered: 'smaller', runs: 1 }],
    });
    const catalog = await openCatalog(workspace);
    const [campaigns] = reportSections(await gatherReport(catalog, entrantsOf(catalog)), [], { tasks: false });
    expect(campaigns?.notes).toEqual(['1: in 1 run, test-model was asked for, and the server answered as smaller.']);
    expect(notices).toContain('sum-0: test-model was asked for, and the server answered as "smaller".');
  });
});

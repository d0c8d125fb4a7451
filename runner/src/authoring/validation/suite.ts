import type { Execution } from '../../../../shared/formats/result.ts';
import type { Finding, NearMiss } from '../../../../shared/formats/validation.ts';
import { countPassed, outcomeOf } from '../../../../shared/judge/outcome.ts';
import { explainSuite } from '../../../../shared/present/suite.ts';
import { messageOf } from '../../../../shared/text.ts';
import { checkerOf } from '../../checking/suite/task.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { InputError } from '../../system/errors.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { type ExplainedFinding, requirementsCovered, skipped, toNearMiss } from './rules.ts';

const IDS_SHOWN = 5;

/** Tests a suite task's checks. Nothing is taken from the cache, so the reference really runs twice. */
export async function findSuiteFaults(
  loaded: LoadedTask,
  sandbox: Sandbox,
): Promise<{ start: Execution; findings: ExplainedFinding[]; nearMisses: NearMiss[] }> {
  const { task, patches: { reference, nearMisses } = { nearMisses: {} } } = loaded;
  const checker = await checkerOf(loaded, sandbox);
  const start = await checker.start(reference, { cache: false });
  const execute = async (name: string, patch: string): Promise<Execution> => {
    const proposal = await checker.propose(patch).catch((error) => {
      throw new InputError(`${task.id}/${name}: ${messageOf(error)}`);
    });
    return checker.execute(proposal, start);
  };
  const expect = (
    topic: Pick<Finding, 'rule' | 'subject'>,
    execution: Execution,
    wanted: string,
    fault: string,
  ): ExplainedFinding => {
    const { outcome } = outcomeOf(execution);
    const counted = { ...topic, passed: countPassed(execution), total: execution.results.length };
    if (outcome === wanted) return { ...counted, result: 'held' };
    const detail = explainSuite(task, start, execution) ?? fault;
    return { ...counted, result: outcome === 'inconclusive' ? 'inconclusive' : 'broken', detail };
  };
  if (outcomeOf(start).outcome === 'error') {
    const rule = reference === undefined ? 'start-fails' : 'reference-passes';
    return { start, findings: [expect({ rule }, start, 'failed', '')], nearMisses: [] };
  }
  const [again, ...wrong] = await Promise.all([
    reference === undefined ? undefined : execute('reference.patch', reference),
    ...Object.entries(nearMisses).map(async ([name, patch]) => {
      const fault = `near-miss/${name}.patch passes every test. Add one that tells it from a correct repair.`;
      const execution = await execute(`near-miss/${name}.patch`, patch);
      const finding = expect({ rule: 'near-miss-fails', subject: name }, execution, 'failed', fault);
      return { finding, kept: toNearMiss(name, patch, execution) };
    }),
  ]);
  const failed = again?.results.filter(({ status }) => status !== 'passed').map(({ id }) => id) ?? [];
  const unsteady = `On a second run, the reference does not pass ${failed.slice(0, IDS_SHOWN).join(', ')}. Name the steady tests in must_pass.`;
  const why = 'The task has no reference.patch, so nothing shows that its tests can all be passed.';
  const findings = [
    ...(again
      ? (['reference-passes', 'reference-repeats'] as const).map((rule) => expect({ rule }, again, 'passed', unsteady))
      : [skipped('reference-passes', why)]),
    expect(
      { rule: 'start-fails' },
      start,
      'failed',
      'The starting code passes every test. Add one that shows the fault to tests.patch.',
    ),
    ...(wrong.length > 0
      ? wrong.map(({ finding }) => finding)
      : [skipped('near-miss-fails', 'The task has no near-miss/ folder.')]),
    // A test of a suite names no requirement.
    ...(task.terms.outline.length > 0 ? requirementsCovered(task) : []),
  ];
  return { start, findings, nearMisses: wrong.map(({ kept }) => kept) };
}

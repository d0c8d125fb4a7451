import { toCandidate } from '../../contract.ts';
import { digestOf } from '../../digest.ts';
import type { Execution } from '../../formats/result.ts';
import type { Proposal } from '../../formats/run.ts';
import type { Check, Task } from '../../formats/task.ts';
import type { Problem } from '../problems.ts';
import { formatSums, HIDDEN, MANIFEST, type Manifest, RUN, type RunManifest, SUMS, TASK } from './format.ts';
import { toBinds } from './pack.ts';
import type { Unpacked } from './unpack.ts';

type Expect = (holds: boolean, file: string, otherwise: string) => void;

/** Checks that the parts of a record name each other, so that none was taken from another run or task. */
export async function checkBinding(manifest: RunManifest, unpacked: Unpacked): Promise<Problem[]> {
  const problems: Problem[] = [];
  const expect: Expect = (holds, file, detail) => {
    if (!holds) problems.push({ question: 'bound', code: 'unbound', file, detail });
  };
  await checkContract(manifest, unpacked, expect);
  checkOutline(unpacked.run.task, expect);
  await checkAttempts(unpacked, expect);
  checkHiddenParts(unpacked, expect);
  return problems;
}

export function checkSums({ subject }: Manifest, files: Map<string, Uint8Array>): Problem[] {
  if (new TextDecoder().decode(files.get(SUMS)) === formatSums(subject)) return [];
  return [{ question: 'bound', code: 'unbound', file: SUMS, detail: 'It disagrees with the manifest.' }];
}

async function checkContract({ predicate, subject }: RunManifest, unpacked: Unpacked, expect: Expect): Promise<void> {
  const { run, stored, hidden, contract } = unpacked;
  expect(run.task.contract === contract, TASK, 'Its contract is not the digest of its terms.');
  expect(stored.contract === contract && stored.task === run.task.id, RUN, 'It names another task or contract.');
  expect(predicate.contract === contract && predicate.run === run.id, MANIFEST, 'It names another run or contract.');
  expect(
    subject.some(({ name }) => name === HIDDEN),
    MANIFEST,
    `It does not list ${HIDDEN}.`,
  );
  if (!hidden) return;
  expect(hidden.run === run.id, HIDDEN, 'It belongs to another run.');
  expect((await digestOf(hidden.task)) === run.task.terms.hidden, HIDDEN, "Its checks are not the contract's.");
}

function haveSameIds(a: { id: string }[], b: { id: string }[]): boolean {
  return a.length === b.length && a.every(({ id }, place) => id === b[place]?.id);
}

function checkOutline({ terms, hidden }: Task, expect: Expect): void {
  const matches = (checks: Check[], isPublic: boolean): boolean =>
    haveSameIds(
      checks,
      terms.outline.filter((check) => check.public === isPublic),
    );
  expect(new Set(terms.outline.map(({ id }) => id)).size === terms.outline.length, TASK, 'Two checks share an id.');
  expect(matches(terms.examples, true), TASK, 'Its examples are not the public checks of its outline.');
  expect(!hidden || matches(hidden.checks, false), HIDDEN, 'Its checks are not the hidden checks of the outline.');
}

async function checkAttempts({ run, binds }: Unpacked, expect: Expect): Promise<void> {
  const { terms, contract } = run.task;
  const checkExecution = async (
    execution: Execution | null,
    proposal: Proposal | null,
    label: string,
  ): Promise<void> => {
    if (!execution) return;
    const candidate = await digestOf(
      terms.suite ? (proposal?.change?.patch ?? '') : toCandidate(terms, proposal?.files ?? {}),
    );
    const calls = terms.suite ? execution.results.slice(0, terms.outline.length) : execution.results;
    expect(!execution.suite === !terms.suite, RUN, `The results of ${label} are of another kind of task.`);
    expect(execution.candidate === candidate, RUN, `The observations of ${label} were made on other code.`);
    expect(haveSameIds(calls, terms.outline), RUN, `The results of ${label} are not one for each check.`);
  };
  await checkExecution(run.start, null, 'the starting code');
  for (const [place, attempt] of run.attempts.entries()) {
    const label = `attempt ${place + 1}`;
    const { files = {}, change } = attempt.proposal ?? {};
    const isEditable = terms.suite || (!change && Object.keys(files).every((path) => terms.editable.includes(path)));
    expect(attempt.number === place + 1, RUN, `The attempts are not numbered in order at ${label}.`);
    expect(Boolean(isEditable), RUN, `The proposal of ${label} changes a file that is not editable.`);
    expect(!attempt.execution || attempt.proposal !== null, RUN, `There are results and no proposal in ${label}.`);
    await checkExecution(attempt.execution, attempt.proposal, label);
    const stated = binds[place];
    if (!stated) continue;
    for (const [part, digest] of Object.entries(await toBinds(contract, attempt))) {
      const file = attempt.kind === 'correction' ? HIDDEN : RUN;
      expect(stated[part as keyof typeof stated] === digest, file, `The exchange of ${label} names another ${part}.`);
    }
  }
}

/** The hidden file must fill exactly the gaps of the public one. Otherwise sealing would change what a reader sees. */
function checkHiddenParts({ run, stored, hidden }: Unpacked, expect: Expect): void {
  const hiddenChecks = run.task.terms.outline.filter((check) => !check.public);
  const hiddenIds = new Set(hiddenChecks.map(({ id }) => id));
  const executed = [stored.start, ...stored.attempts.map(({ execution }) => execution)].flatMap((execution, attempt) =>
    execution ? [{ attempt, execution }] : [],
  );
  const showsHidden = executed.some(
    ({ execution }) =>
      execution.suite?.tries ||
      execution.suite?.analysis ||
      execution.results.some(
        ({ id, status: _status, reason: _reason, ...rest }) => hiddenIds.has(id) && Object.values(rest).some(Boolean),
      ),
  );
  expect(!showsHidden, RUN, `It holds an observation or fingerprint that belongs in ${HIDDEN}.`);
  if (!hidden) return;
  const fits = hidden.executions.every(({ attempt, candidate, results }, place) => {
    const shown = executed[place];
    return attempt === shown?.attempt && candidate === shown.execution.candidate && haveSameIds(results, hiddenChecks);
  });
  expect(fits && hidden.executions.length === executed.length, HIDDEN, 'Its observations were made on other attempts.');
  const belongToCorrections = hidden.exchanges.every(({ attempt }) => {
    const shown = stored.attempts[attempt - 1];
    return shown?.kind === 'correction' && !shown.exchange;
  });
  expect(belongToCorrections, HIDDEN, 'It holds an exchange that belongs to no correction.');
}

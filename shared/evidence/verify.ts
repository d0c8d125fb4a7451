import { isValid } from '../formats/validation.ts';
import { plural } from '../text.ts';
import { verifyBundle } from './bundle/verify.ts';
import { checkPlans } from './complete.ts';
import { addFindings } from './derived/findings.ts';
import { deriveListing } from './derived/listing.ts';
import { RepeatedReplies } from './derived/replies.ts';
import { toProblems } from './derived/run.ts';
import { increment } from './index/contents.ts';
import { HEADS_LIST, hasFiles } from './index/format.ts';
import { checkHistory } from './index/history.ts';
import { type EvidenceIndex, openIndex } from './index/open.ts';
import { readWrongCode } from './index/survivors.ts';
import { type Answers, collectProblem, type Problem, QUESTIONS, toAnswers, worse } from './problems.ts';
import type { BundleReport, EvidenceOptions, EvidenceReport, WitnessOptions } from './reports.ts';
import type { Source } from './sources/source.ts';
import { findStrays } from './strays.ts';
import { Replays } from './witness/replays.ts';
import { countWitnesses, requireWitnesses } from './witness/tally.ts';

const PARALLEL_BUNDLES = 6;

type Signed = Pick<BundleReport, 'bundle' | 'signers'>;

/** Verifies an index and every bundle that it lists. Bad evidence never throws: it shows in the report's problems. */
export async function verifyEvidence(source: Source, options: EvidenceOptions = {}): Promise<EvidenceReport> {
  const index = await (await openIndex(source)).loadAll();
  const strays = await findStrays(source, index);
  const ofListing = index.isWhole ? deriveListing(index) : [];
  const problems = [
    // A first publish writes the list last, so one that was killed can lack only that.
    ...index.problems.filter(({ file, code }) => !(strays.isInterrupted && file === HEADS_LIST && code === 'missing')),
    ...(await checkHistory(source, index, [...new Set([...index.names.older, ...(options.since ?? [])])])),
    ...(index.isWhole ? checkPlans(index) : []),
    ...toProblems(ofListing, 'index'),
    ...(await checkValidations(source, index)),
    ...strays.problems,
  ];
  const report = startReport(index, problems, strays.notes);
  addFindings(report.derived, ofListing);
  const replies = new RepeatedReplies();
  const signed: Signed[] = [];
  const named = index.records().flatMap((each) => (hasFiles(each) ? [each.bundle] : []));
  const work = [...named.reverse(), ...strays.bundles];
  for (let at = 0; at < work.length; at += PARALLEL_BUNDLES) {
    options.signal?.throwIfAborted();
    const batch = work.slice(at, at + PARALLEL_BUNDLES);
    const verified = await Promise.all(
      batch.map((bundle) =>
        verifyBundle(source, bundle, { listed: index.getRecord(bundle), pinned: options.pinned, index, replies }),
      ),
    );
    for (const bundle of verified) {
      const listed = index.getRecord(bundle.bundle ?? '');
      addBundle(report, bundle);
      if (listed && bundle.run && bundle.change) increment(report.changesAmongRuns, listed.state);
      signed.push({ bundle: bundle.bundle, signers: bundle.signers });
      await options.onBundle?.(bundle, listed);
    }
    options.onProgress?.(report.bundles, work.length);
  }
  const replays = new Replays(
    index,
    options.receipts,
    signed.flatMap(({ signers }) => signers),
  );
  for (const bundle of signed) await addReplays(report, bundle, replays, options);
  if (work.length === 0) addProblems(report, requireWitnesses(options.witnesses ?? [], [], 'index'));
  for (const signer of report.signers) signer.pinned = options.pinned?.includes(signer.fingerprint) ?? false;
  return report;
}

/** A lone bundle's report, in the form that a whole folder's has. */
export function reportOnBundle(bundle: BundleReport): EvidenceReport {
  const state = bundle.sealed ? 'sealed' : 'published';
  const report: EvidenceReport = {
    answers: bundle.answers,
    problems: [...bundle.problems],
    notes: [],
    signers: bundle.signer ? [{ fingerprint: bundle.signer, pinned: bundle.pinned }] : [],
    heads: [],
    bundles: 1,
    runs: bundle.run ? { [state]: 1 } : {},
    changes: bundle.change && !bundle.run ? { [state]: 1 } : {},
    changesAmongRuns: bundle.change && bundle.run ? { [state]: 1 } : {},
    checks: bundle.checks,
    derived: {},
    otherModels: [],
    witnesses: [],
  };
  addDerived(report, bundle);
  return report;
}

async function checkValidations(source: Source, index: EvidenceIndex): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const entry of index.validations) {
    await collectProblem('intact', problems, () => readWrongCode(source, entry));
    const { task, valid, findings } = entry.validation;
    if (valid === isValid(findings)) continue;
    const detail = `The validation of ${task} has a result that its findings do not give.`;
    problems.push({ question: 'verdicts', code: 'wrong-verdict', file: 'index', detail });
  }
  return problems;
}

function startReport(index: EvidenceIndex, problems: Problem[], notes: string[]): EvidenceReport {
  const runs: EvidenceReport['runs'] = {};
  for (const { state } of [...index.runs.values(), ...(index.isWhole ? index.absentRuns() : [])])
    increment(runs, state);
  const changes: EvidenceReport['changes'] = {};
  for (const { state } of index.changes.values()) increment(changes, state);
  // What an unread part of the index lists is not verified, so no answer can be a plain yes.
  const unread: Partial<Answers> = { intact: 'unknown', bound: 'unknown', verdicts: 'unknown', signed: 'unknown' };
  const atBest = index.isWhole && index.exists ? {} : unread;
  const fileless = (runs.private ?? 0) + (runs['held-back'] ?? 0) + (runs.retracted ?? 0);
  if (fileless > 0) {
    notes.push(
      `The outcome of ${plural(fileless, 'private, held-back or retracted run')} is signed and not recomputed.`,
    );
  }
  const unshown = [...index.changes.values()].filter((change) => !hasFiles(change)).length;
  if (unshown > 0)
    notes.push(`The outcome of ${plural(unshown, 'held-back or retracted change')} is signed and not recomputed.`);
  return {
    answers: toAnswers(problems, { ...atBest, complete: runs.unfinished ? 'partly' : 'yes' }),
    problems,
    notes,
    signers: index.signers.map((fingerprint) => ({ fingerprint, pinned: false })),
    heads: index.chains.map(({ name }) => name),
    bundles: 0,
    runs,
    changes,
    changesAmongRuns: {},
    checks: { recomputed: 0, withheld: 0 },
    derived: {},
    otherModels: [],
    witnesses: [],
  };
}

function addBundle(report: EvidenceReport, bundle: BundleReport): void {
  const { answers, problems, checks, signer } = bundle;
  addDerived(report, bundle);
  report.bundles++;
  report.checks.recomputed += checks.recomputed;
  report.checks.withheld += checks.withheld;
  for (const problem of problems) report.problems.push(problem);
  for (const question of QUESTIONS) {
    if (question !== 'complete') report.answers[question] = worse(report.answers[question], answers[question]);
  }
  if (signer && !report.signers.some(({ fingerprint }) => fingerprint === signer)) {
    report.signers.push({ fingerprint: signer, pinned: false });
  }
}

function addDerived({ derived, otherModels }: EvidenceReport, { findings, answeredAs, run }: BundleReport): void {
  addFindings(derived, findings);
  for (const answered of answeredAs) {
    const known = otherModels.find((each) => each.asked === run?.model && each.answered === answered);
    if (known) known.runs++;
    else otherModels.push({ asked: run?.model ?? '', answered, runs: 1 });
  }
}

/** Counts who has replayed a bundle, and requires the witnesses that are asked for. */
export async function addReplays(
  report: EvidenceReport,
  bundle: Signed,
  all: Replays,
  { witnesses = [] }: WitnessOptions,
): Promise<void> {
  const { replays, problems } = await all.of(bundle);
  countWitnesses(report.witnesses, replays);
  addProblems(report, [...problems, ...requireWitnesses(witnesses, replays, bundle.bundle ?? '')]);
}

function addProblems(report: EvidenceReport, problems: Problem[]): void {
  report.problems.push(...problems);
  report.answers = toAnswers(problems, report.answers);
}

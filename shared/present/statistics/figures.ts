import { countOf, sumOf, tally } from '../../collections.ts';
import type { Outcome } from '../../formats/result.ts';
import type { AttemptSummary, RunSummary } from '../../formats/run.ts';
import { isDecided } from '../../judge/outcome.ts';
import { sumUsd } from '../../money.ts';
import type { CountedRun, Entrant } from './entrants.ts';
import { type Interval, passAtK, wilsonInterval } from './estimates.ts';
import { isPassed, isUndecided, runsByTask, type TaskResult, toTaskResult } from './task-results.ts';

const USUAL_KS = [1, 2, 5, 10, 100];

/** `count` of `total`. The `inconclusive` ones are part of the total, and never of the count. */
export interface Rate {
  count: number;
  total: number;
  inconclusive: number;
}

export interface Figures extends Omit<Entrant, 'plan' | 'runs'> {
  /** Tasks on which some run passed, with Wilson's 95% interval. */
  solved: Rate & Interval;
  /** Runs that passed. The `unrecorded` are among the inconclusive. The `rechecked` count by a later verification. */
  runs: Rate & { unrecorded: number; rechecked: number; outcomes: Partial<Record<Outcome, number>> };
  /** Attempts that passed. */
  attempts: Rate & { outcomes: Partial<Record<Outcome, number>> };
  /** Independent answers that passed: every sample, and the first attempt under the other approaches. */
  answers: Rate;
  /** `expected` is the sum of the tasks' estimates, so `value` is `expected / tasks`. */
  passAtK: { k: number; value: number; expected: number; tasks: number }[];
  /** Corrected runs that a correction brought to a pass, and what corrections did to single checks. */
  corrections: Rate & { made: number; recovered: number; broke: number; regressed: number; repeated: number };
  /** Runs of decision controls that chose as the task expects. */
  decisions: Rate & { askedNeedlessly: number; guessed: number };
  /** Over every attempt. `null` is not measured. */
  usage: Pick<RunSummary, 'calls' | 'unmetered' | 'tokens' | 'usd' | 'ms'>;
  tasks: TaskResult[];
  /** Some of the results were reported by a project's own test runner. */
  suite?: true;
}

export function toFigures(entrant: Entrant): Figures {
  const { plan: _, runs, ...about } = entrant;
  const byTask = runsByTask(entrant);
  const tasks = byTask.map(toTaskResult);
  const effective = runs.flatMap((run) => run.effective ?? []);
  const answers = byTask.map((runs) => rateOutcomes(runs.flatMap((run) => answersOf(entrant, run))));
  const attempts = effective.flatMap((run) => run.attempts.map(({ outcome }) => outcome));
  return {
    ...about,
    solved: rateSolved(tasks),
    runs: rateRuns(runs),
    attempts: { ...rateOutcomes(attempts), outcomes: tally(attempts) },
    answers: rateOutcomes(runs.flatMap((run) => answersOf(entrant, run))),
    passAtK: estimatePassAtK(answers),
    corrections: rateCorrections(effective),
    decisions: rateDecisions(runs),
    usage: sumUsage(runs.flatMap(({ records }) => records)),
    tasks,
    ...(effective.some(({ suite }) => suite) && { suite: true }),
  };
}

function rateSolved(tasks: TaskResult[]): Figures['solved'] {
  const count = countOf(tasks, ({ state }) => state === 'solved');
  const inconclusive = countOf(tasks, ({ state }) => state === 'inconclusive');
  return { count, total: tasks.length, inconclusive, ...wilsonInterval(count, tasks.length) };
}

function rateRuns(runs: CountedRun[]): Figures['runs'] {
  return {
    count: countOf(runs, isPassed),
    total: runs.length,
    inconclusive: countOf(runs, isUndecided),
    unrecorded: countOf(runs, ({ effective }) => effective === null),
    rechecked: countOf(runs, ({ effective }) => effective?.follows !== undefined),
    outcomes: tally(runs.flatMap(({ effective }) => effective?.outcome ?? [])),
  };
}

function rateOutcomes(outcomes: Outcome[]): Rate {
  return {
    count: countOf(outcomes, (outcome) => outcome === 'passed'),
    total: outcomes.length,
    inconclusive: countOf(outcomes, (outcome) => !isDecided(outcome)),
  };
}

/** A correction has seen feedback, so it is no independent answer. A sample that was never drawn still counts. */
function answersOf({ approach, plan }: Entrant, { effective }: CountedRun): Outcome[] {
  const made = effective?.attempts ?? [];
  const owed = approach === 'sample' ? (plan?.policy.samples ?? made.length) : 1;
  return Array.from({ length: owed }, (_, index) => made[index]?.outcome ?? 'not-run');
}

/** Only for a k that every task has enough answers for: leaving the other tasks out would bias the estimate. */
function estimatePassAtK(tasks: Rate[]): Figures['passAtK'] {
  const most = tasks.reduce((least, { total }) => Math.min(least, total), tasks[0]?.total ?? 0);
  return [...new Set([...USUAL_KS, most])]
    .filter((k) => k >= 1 && k <= most)
    .map((k) => {
      const expected = sumOf(tasks, ({ count, total }) => passAtK(total, count, k));
      return { k, value: expected / tasks.length, expected, tasks: tasks.length };
    });
}

function rateCorrections(runs: RunSummary[]): Figures['corrections'] {
  const corrected = runs.filter(({ approach, attempts }) => approach === 'correct' && attempts.length > 1);
  const made: AttemptSummary[] = corrected.flatMap(({ attempts }) => attempts.slice(1));
  return {
    ...rateOutcomes(corrected.flatMap(({ attempts }) => attempts.at(-1)?.outcome ?? [])),
    made: made.length,
    recovered: sumOf(made, ({ recovered = 0 }) => recovered),
    broke: sumOf(made, ({ broke = 0 }) => broke),
    regressed: countOf(made, ({ broke = 0 }) => broke > 0),
    repeated: countOf(made, ({ repeats }) => repeats === true),
  };
}

function rateDecisions(runs: CountedRun[]): Figures['decisions'] {
  const controls = runs.filter(({ effective }) => effective?.decision);
  const chose = (expected: string, made: string): number =>
    countOf(
      controls,
      ({ effective }) => effective?.decision?.expected === expected && effective.decision.made === made,
    );
  return {
    count: chose('clarify', 'clarify') + chose('patch', 'patch'),
    total: controls.length,
    inconclusive: countOf(controls, (run) => run.effective?.decision?.made === null && isUndecided(run)),
    askedNeedlessly: chose('patch', 'clarify'),
    guessed: chose('clarify', 'patch'),
  };
}

/** A later verification takes time and makes no call. */
function sumUsage(records: RunSummary[]): Figures['usage'] {
  const callers = records.filter(({ follows }) => follows === undefined);
  const metered = callers.flatMap(({ tokens }) => tokens ?? []);
  const tokens = { input: sumOf(metered, ({ input }) => input), output: sumOf(metered, ({ output }) => output) };
  return {
    calls: sumOf(callers, ({ calls }) => calls),
    unmetered: sumOf(callers, ({ unmetered }) => unmetered),
    tokens: metered.length === 0 ? null : tokens,
    usd: sumUsd(callers.map(({ usd }) => usd)),
    ms: sumOf(records, ({ ms }) => ms),
  };
}

import { hasFiles, type ListedRun } from '../../../shared/evidence/index/format.ts';
import type { RunSummary } from '../../../shared/formats/run.ts';
import { selectedAttempt, shareOf } from '../../data/listed-run.ts';
import { isFromModel } from '../../ui/status.ts';

const DEMONSTRATIONS = ['cursor-pagination', 'invoice-conversion', 'token-refresh'];

export interface Choice {
  /** The run whose checks are shown on the start page. */
  featured: ListedRun | undefined;
  fixed: ListedRun | undefined;
  failed: ListedRun | undefined;
  references: ListedRun[];
}

/** Its best attempt is a correction that recovered some check. */
function isImproved(summary: RunSummary): boolean {
  return (selectedAttempt(summary)?.recovered ?? 0) > 0;
}

/** A failed attempt, then a correction that passed every check. */
export function isCorrected(summary: RunSummary): boolean {
  return summary.outcome === 'passed' && isImproved(summary);
}

/** The first of the runs by these preferences, the most important first. Ties go to the newest. */
function best(runs: ListedRun[], ...preferences: ((run: ListedRun) => boolean | number)[]): ListedRun | undefined {
  const lead = (a: ListedRun, b: ListedRun): number =>
    preferences.map((prefer) => Number(prefer(a)) - Number(prefer(b))).find((by) => by !== 0) ?? 0;
  return runs.reduce<ListedRun | undefined>((first, run) => (first && lead(run, first) <= 0 ? first : run), undefined);
}

const byModel = ({ summary }: ListedRun): boolean => isFromModel(summary.origin);
const isLive = ({ summary }: ListedRun): boolean => summary.origin === 'live';
const isUnsealed = ({ state }: ListedRun): boolean => state !== 'sealed';
const isDemonstrated = ({ summary }: ListedRun): boolean => DEMONSTRATIONS.includes(summary.task);

/** Picks what a first visitor should see. A scripted run is never featured, and stands in only where no model's does. */
export function choose(all: ListedRun[]): Choice {
  const runs = all.filter((run) => hasFiles(run) && !run.summary.decision);
  const repairs = (outcome: string) =>
    runs.filter(({ summary }) => summary.outcome === outcome && summary.origin !== 'reference');
  const passing = runs.filter(({ summary }) => summary.origin === 'reference' && summary.outcome === 'passed');
  const place = ({ summary }: ListedRun): number => [...DEMONSTRATIONS, summary.task].indexOf(summary.task);
  const byTask = new Map(passing.toReversed().map((run) => [run.summary.task, run]));
  const references = [...byTask.values()].sort((a, b) => place(a) - place(b)).slice(0, DEMONSTRATIONS.length);

  const corrections = runs.filter((run) => byModel(run) && isCorrected(run.summary));
  const fixed = best(
    repairs('passed'),
    byModel,
    ({ summary }) => isCorrected(summary),
    isLive,
    isUnsealed,
    isDemonstrated,
  );
  const isOther = ({ summary }: ListedRun): boolean => summary.task !== fixed?.summary.task;
  const nearness = ({ summary }: ListedRun): number => shareOf(summary);
  const failed = best(
    repairs('failed'),
    byModel,
    isLive,
    isUnsealed,
    isOther,
    ({ summary }) => isImproved(summary),
    isDemonstrated,
    nearness,
  );
  const featured =
    best(corrections, isLive, isUnsealed, isDemonstrated) ??
    references[0] ??
    [fixed, failed].find((run) => run && byModel(run));
  return { featured, fixed, failed, references };
}

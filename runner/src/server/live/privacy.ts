import { describeFault } from '../../../../shared/derive/advice.ts';
import { canonicalJson } from '../../../../shared/digest.ts';
import { byFinish, type RunEntry } from '../../../../shared/evidence/index/format.ts';
import type { Attempt, Run } from '../../../../shared/formats/run.ts';
import { isDecided } from '../../../../shared/judge/outcome.ts';
import { messageOf } from '../../../../shared/text.ts';
import type { Visits } from '../../journal/visits.ts';
import { type PreparedRun, planEntries, prepareRun } from '../../publish/append/entries.ts';
import type { StoredRun } from '../../publish/outbox.ts';
import type { Selection } from '../../publish/preview.ts';
import { Scanner } from '../../publish/sanitize/scanner.ts';
import { sealingOf, type TaskVersion } from '../../publish/sealing.ts';
import { InputError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { isShipped } from '../../tasks/resolve.ts';

const WITHHELD_REPLY = '[redacted:provider-error]';

/** Visitors can read each listed task, so it must be one that `publish` would show. */
export function assertPublishable(tasks: LoadedTask[]): void {
  const scanner = new Scanner();
  for (const { task } of tasks) {
    const texts = [...Object.entries(task.terms.files), ['task.toml', JSON.stringify(task)] as const];
    const secret = texts.map(([place, text]) => scanner.findCertain(text, place)).find(Boolean);
    if (!task.private && !secret) continue;
    const why = task.private ? 'is private' : `holds ${secret}`;
    throw new InputError(`Task ${task.id} ${why}, and --public would show it. Leave it out of --task.`);
  }
}

/**
 * All that a public workspace shows beyond the published evidence: the finished runs that visitors started, and their
 * plans. Each is held back or retracted as `publish` would do it, and sealed unless its hidden checks are public already.
 */
export function visitorsRuns(visits: Visits, tasks: LoadedTask[]): Selection {
  const shipped = new Set(tasks.filter(isShipped).map(({ task }) => task.contract));
  return async (outbox, index, signer, at) => {
    const fresh = visits.ofVisitors().filter(({ run }) => !index.runs.has(run) && outbox.hasRun(run));
    const runs: RunEntry[] = [];
    if (fresh.length === 0) return { entries: runs, files: new Map() };
    const { isOpen, staysSealed } = sealingOf(index);
    // A damaged index may hide any seal.
    const isDamaged = index.exists && index.problems.length > 0;
    const isSealed = (version: TaskVersion): boolean =>
      isDamaged || staysSealed(version) || !(isOpen(version.contract) || shipped.has(version.contract));
    const context = { outbox, scanner: new Scanner(), signer, at, isSealed };
    for (const { run } of fresh) {
      const stored = outbox.runs.read(run);
      runs.push(
        await prepareRun(stored, context).then(toVisitorsEntry, (error) => toUnverifiedEntry(stored, at, error)),
      );
    }
    const plans = fresh
      .filter(({ campaign }) => !index.plans.has(campaign))
      .flatMap(({ campaign }) => planEntries(outbox.plans.read(campaign).plan, () => true, at));
    return { entries: [...plans, ...runs.sort(byFinish)], files: new Map() };
  };
}

/** `publish` stops at a run that does not verify. A site goes on for its other visitors. */
function toUnverifiedEntry({ summary }: StoredRun, at: string, error: unknown): RunEntry {
  notify(messageOf(error));
  return { kind: 'run', at, state: 'held-back', bundle: null, summary, reason: 'Its record does not verify.' };
}

function toVisitorsEntry({ entry, bundle }: PreparedRun): RunEntry {
  // A run that another command or an earlier release finished has not been through `forVisitors`.
  const faultsOf = ({ attempts }: Run): string => canonicalJson(attempts.filter(({ outcome }) => !isDecided(outcome)));
  if (bundle && faultsOf(bundle.run) !== faultsOf(forVisitors(bundle.run))) {
    return { ...entry, state: 'held-back', bundle: null, reason: 'It holds an error message for the operator.' };
  }
  return entry.state === 'published' ? { ...entry, state: 'unpublished' } : entry;
}

/**
 * The record of a visitor's run says which fault it met, and keeps none of the provider's, the budget's or the engine's
 * words, which can name accounts, hosts and paths. The journal has them all.
 */
export function forVisitors(run: Run): Run {
  const attempts = run.attempts.map((attempt): Attempt => {
    const { exchange, outcome, reason, calls } = attempt;
    const what = describeFault(reason);
    if (!exchange || (isDecided(outcome) && !what)) return attempt;
    const isError = exchange.reply !== null && calls.at(-1)?.reason !== 'answered';
    const reply = isError ? WITHHELD_REPLY : exchange.reply;
    return { ...attempt, exchange: { ...exchange, reply, detail: what && `${what}.` } };
  });
  return { ...run, attempts };
}

export function forOperator(run: Run): Run {
  const attempts = run.attempts.map((attempt): Attempt => {
    if (!attempt.exchange?.detail || isDecided(attempt.outcome)) return attempt;
    return { ...attempt, exchange: { ...attempt.exchange, detail: withoutResume(attempt.exchange.detail) } };
  });
  return { ...run, attempts };
}

/** A live run is closed when it stops, so `resume` is no way out. */
export function withoutResume(advice: string): string {
  return advice.replace(/,? then resume(?=\.)| before you resume| Resume [^()]*$/g, '');
}

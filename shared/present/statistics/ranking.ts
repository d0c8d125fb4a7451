import { countOf, sumOf } from '../../collections.ts';
import type { Entrant } from './entrants.ts';
import { type Figures, toFigures } from './figures.ts';
import { runsByTask, taskKey } from './task-results.ts';

/** What an entrant spent on the ranked tasks, failed work included. `null` is unknown, and never zero. */
export interface Cost {
  usd: string | null;
  /** Means over the tasks on which it made a call, so that a campaign that stopped early does not look cheap. */
  usdPerTask: number | null;
  tokensPerTask: number | null;
  /** Why there is no amount. `no-calls`: its answers were made elsewhere, or by no model. */
  unknown?: 'no-calls' | 'no-price' | 'partly-priced';
}

type About = 'id' | 'campaign' | 'model' | 'agent' | 'kind' | 'approach' | 'approachLabel' | 'solved' | 'suite';

export interface RankedRow extends Pick<Figures, About> {
  /** By tasks solved, and shared on a tie. `null` for a baseline or a script. */
  rank: number | null;
  runs: number;
  cost: Cost;
}

/** Entrants on tasks that every one of them planned, under the same contracts. Models come first, the best on top. */
export interface Ranking {
  tasks: string[];
  rows: RankedRow[];
}

function tasksOf({ runs }: Entrant): Set<string> {
  return new Set(runs.map(taskKey));
}

/** The keys of the tasks that all of these planned. */
export function sharedTasks(entrants: Entrant[]): Set<string> {
  const [first = [], ...rest] = entrants.map(tasksOf);
  return new Set([...first].filter((key) => rest.every((tasks) => tasks.has(key))));
}

/** The entrants that planned every one of these tasks, each with its runs of those alone. */
export function limitedTo(tasks: Set<string>, entrants: Entrant[]): Entrant[] {
  return entrants
    .filter(({ runs }) => tasks.size > 0 && runs.length >= tasks.size)
    .map((entrant) => ({ ...entrant, runs: entrant.runs.filter((run) => tasks.has(taskKey(run))) }))
    .filter((entrant) => tasksOf(entrant).size === tasks.size);
}

/** The one ranking behind `patchdesk report` and the Compare page. The entrants come from `limitedTo`. */
export function rank(entrants: Entrant[]): Ranking {
  const rows = entrants.map(toRow);
  const models = rows.filter(({ kind }) => kind === 'model');
  for (const row of models) row.rank = 1 + countOf(models, ({ solved }) => solved.count > row.solved.count);
  const last = Number.MAX_VALUE;
  rows.sort(
    (a, b) =>
      (a.rank ?? last) - (b.rank ?? last) ||
      b.solved.count - a.solved.count ||
      (a.cost.usdPerTask ?? last) - (b.cost.usdPerTask ?? last) ||
      (a.cost.tokensPerTask ?? last) - (b.cost.tokensPerTask ?? last),
  );
  return { tasks: entrants[0] ? runsByTask(entrants[0]).map(([{ task }]) => task) : [], rows };
}

/** A ranking on the tasks that all share, then one on each model's own tasks, if another entrant ran those too. */
export function toRankings(entrants: Entrant[]): Ranking[] {
  const own = entrants.filter(({ kind }) => kind === 'model').map(tasksOf);
  const sets = [sharedTasks(entrants), ...own.sort((a, b) => b.size - a.size)];
  const distinct = new Map(sets.map((tasks) => [JSON.stringify([...tasks].sort()), tasks]));
  return [...distinct.values()]
    .map((tasks) => limitedTo(tasks, entrants))
    .filter((members) => members.length > 1 && members.some(({ kind }) => kind === 'model'))
    .map(rank);
}

function toRow(entrant: Entrant): RankedRow {
  const { id, campaign, model, agent, kind, approach, approachLabel, solved, suite, usage } = toFigures(entrant);
  const about = { id, campaign, model, ...(agent && { agent }), kind, approach, approachLabel };
  const runs = entrant.runs.length;
  return { rank: null, ...about, solved, runs, cost: costOf(entrant, usage), ...(suite && { suite }) };
}

function costOf(entrant: Entrant, { usd, tokens }: Figures['usage']): Cost {
  const callers = runsByTask(entrant).map((runs) =>
    runs.flatMap(({ records }) => records).filter(({ calls, follows }) => calls > 0 && !follows),
  );
  const tasks = countOf(callers, (records) => records.length > 0);
  if (tasks === 0) return { usd: null, usdPerTask: null, tokensPerTask: null, unknown: 'no-calls' };
  // A call with no usage is charged its reservation, but has no tokens: only runs that were metered whole give a mean.
  const metered = callers.filter((records) => records.length > 0 && records.every((run) => run.unmetered === 0));
  const used = sumOf(metered.flat(), (run) => (run.tokens?.input ?? 0) + (run.tokens?.output ?? 0));
  const tokensPerTask = tokens && metered.length > 0 ? Math.round(used / metered.length) : null;
  if (usd !== null && callers.flat().every((run) => run.usd !== null)) {
    return { usd, usdPerTask: Number(usd) / tasks, tokensPerTask };
  }
  return { usd: null, usdPerTask: null, tokensPerTask, unknown: usd === null ? 'no-price' : 'partly-priced' };
}

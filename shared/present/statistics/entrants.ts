import { groupBy } from '../../collections.ts';
import { agentName } from '../../formats/agent.ts';
import type { Approach, Origin, Plan, RunSummary } from '../../formats/run.ts';
import { isDecided } from '../../judge/outcome.ts';
import { approachLabel } from '../labels.ts';

/** One run of a campaign. It counts once, whether it has no record or several. */
export interface CountedRun {
  id: string;
  task: string;
  contract: string;
  /** The record that made the calls, then its later verifications, oldest first. */
  records: RunSummary[];
  /** The record whose outcome counts. */
  effective: RunSummary | null;
}

/** Only a `model` entrant's figures describe a model. */
export type EntrantKind = 'model' | 'baseline' | 'scripted';

/** One model, or one baseline, in one campaign: the unit that is reported and compared. */
export interface Entrant {
  /** `CAMPAIGN`, or `CAMPAIGN:MODEL` where the campaign holds several. */
  id: string;
  campaign: string;
  model: string;
  kind: EntrantKind;
  origin: Origin;
  approach: Approach;
  /** The approach in words, with the prompt's version where the campaigns used several. */
  approachLabel: string;
  /** The coding agent that the model drove. Absent for the built-in repairer. */
  agent?: string;
  /** `null` when the runs are at hand and their plan is not. */
  plan: Plan | null;
  runs: CountedRun[];
}

type Membership = Omit<Entrant, 'id' | 'approachLabel' | 'agent' | 'runs'> & { run: CountedRun };

/** Sorts runs into entrants, oldest campaign first. Runs that no plan lists are counted too. */
export function toEntrants(plans: Plan[], runs: RunSummary[]): Entrant[] {
  const recordsByRun = gatherRecords(runs);
  const memberships = [...plannedMemberships(plans, recordsByRun), ...unplannedMemberships(plans, recordsByRun)];
  const entrants = [...groupBy(memberships, ({ campaign }) => campaign).values()].flatMap(splitCampaign);
  return namePrompts(entrants).sort((a, b) => startOf(a) - startOf(b));
}

/** Without it, two campaigns of one model that differ only in their prompt would read alike. */
function namePrompts(entrants: Entrant[]): Entrant[] {
  const promptOf = ({ origin, agent, plan }: Entrant) =>
    origin === 'live' && !agent ? plan?.policy.prompt : undefined;
  if (new Set(entrants.flatMap((entrant) => promptOf(entrant) ?? [])).size < 2) return entrants;
  return entrants.map((entrant) => {
    const prompt = promptOf(entrant);
    return prompt ? { ...entrant, approachLabel: `${entrant.approachLabel}, prompt ${prompt}` } : entrant;
  });
}

function splitCampaign(memberships: Membership[]): Entrant[] {
  const groups = [...groupBy(memberships, ({ kind, model }) => `${kind}:${model}`).values()];
  return groups.map((group) => {
    const { run, ...about } = group[0];
    const policy = about.plan?.policy;
    const agent = policy?.agent ? agentName(policy.agent) : run.effective?.agent;
    const id = groups.length === 1 ? about.campaign : `${about.campaign}:${about.model}`;
    const sharesName = groups.some(([other]) => other.model === about.model && other.kind !== about.kind);
    return {
      id: sharesName && about.kind !== 'model' ? `${id}:${about.kind}` : id,
      ...about,
      approachLabel: approachLabel(about.approach, policy),
      ...(agent && { agent }),
      runs: group.map(({ run }) => run),
    };
  });
}

function startOf({ plan, runs }: Entrant): number {
  return Date.parse(plan?.createdAt ?? runs[0]?.effective?.finishedAt ?? '');
}

/** Groups each record under the run that it, or the record that it follows, verifies. */
function gatherRecords(runs: RunSummary[]): Map<string, [RunSummary, ...RunSummary[]]> {
  const byId = new Map(runs.map((run) => [run.id, run]));
  const firstOf = (run: RunSummary): string => {
    const seen = new Set<string>();
    let id = run.id;
    for (let next = run.follows; next && !seen.has(next); next = byId.get(next)?.follows) {
      seen.add(next);
      id = next;
    }
    return id;
  };
  const records = groupBy([...byId.values()], firstOf);
  for (const group of records.values()) {
    group.sort((a, b) => Number(!!a.follows) - Number(!!b.follows) || a.finishedAt.localeCompare(b.finishedAt));
  }
  return records;
}

function plannedMemberships(plans: Plan[], recordsByRun: Map<string, RunSummary[]>): Membership[] {
  const verifications = new Set(
    [...recordsByRun].flatMap(([id, all]) => all.flatMap((r) => (r.id === id ? [] : r.id))),
  );
  return plans.flatMap((plan) =>
    plan.runs
      .filter(({ id }) => !verifications.has(id))
      .map((planned) => {
        const run = toCountedRun(planned, recordsByRun.get(planned.id) ?? []);
        const own = run.records.find(({ id }) => id === planned.id);
        const origin = own?.origin ?? plan.origin;
        const { approach } = plan.policy;
        const { model } = planned;
        return { campaign: plan.id, model, kind: kindOf(origin, model), origin, approach, plan, run };
      }),
  );
}

function unplannedMemberships(plans: Plan[], recordsByRun: Map<string, [RunSummary, ...RunSummary[]]>): Membership[] {
  const planned = new Set(plans.flatMap(({ runs }) => runs.map(({ id }) => id)));
  const plansById = new Map(plans.map((plan) => [plan.id, plan]));
  return [...recordsByRun]
    .filter(([id]) => !planned.has(id))
    .map(([id, records]) => {
      const { campaign, model, origin, approach, task, contract } = records[0];
      const run = toCountedRun({ id, task, contract }, records);
      return {
        campaign,
        model,
        kind: kindOf(origin, model),
        origin,
        approach,
        plan: plansById.get(campaign) ?? null,
        run,
      };
    });
}

function kindOf(origin: Origin, model: string): EntrantKind {
  if (origin === 'reference' || (origin === 'scripted' && model === 'unchanged')) return 'baseline';
  return origin === 'scripted' ? 'scripted' : 'model';
}

/** The first record without a sandbox fault counts, so checking again cannot be used to get a better verdict. */
function toCountedRun(
  { id, task, contract }: Pick<CountedRun, 'id' | 'task' | 'contract'>,
  found: RunSummary[],
): CountedRun {
  const records = found.filter((record) => record.contract === contract);
  const isWhole = ({ attempts }: RunSummary): boolean =>
    attempts.every(({ outcome }) => outcome !== 'inconclusive' && outcome !== 'error');
  const effective = records.find(isWhole) ?? records.find(({ outcome }) => isDecided(outcome)) ?? records[0] ?? null;
  return { id, task, contract, records, effective };
}

import type { LiveRun, LiveState, LiveTask, StartRequest } from '../../../../shared/live.ts';
import type { CampaignContext } from '../../campaign/conduct.ts';
import { newCampaignId, planCampaign } from '../../campaign/start.ts';
import type { Journal } from '../../journal/journal.ts';
import type { RunResult } from '../../journal/records.ts';
import { OPERATOR, type Visit } from '../../journal/visits.ts';
import type { Connection } from '../../metering/connect.ts';
import { providerLabel } from '../../metering/endpoint.ts';
import { worstCaseOf } from '../../metering/estimate.ts';
import { type Outbox, openOutbox } from '../../publish/outbox.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { Admission, LIVE_ACCOUNT } from './admission.ts';
import type { LiveConfig } from './flags.ts';
import { Readiness } from './readiness.ts';
import { Refused } from './refused.ts';
import { RunQueue } from './run-queue.ts';

const LISTED_RUNS = 10;

/** Starts runs, and tells how they stand. All that it knows of them is in the journal. */
export class RunService {
  readonly #journal: Journal;
  readonly #outbox: Outbox;
  readonly #readiness: Readiness;
  readonly #queue: RunQueue;
  readonly #admission: Admission;

  constructor(
    context: CampaignContext & { connection: Connection },
    private readonly config: LiveConfig,
  ) {
    this.#journal = context.journal;
    this.#outbox = openOutbox(context.workspace);
    this.#readiness = new Readiness(context, config.settings, config.isPublic);
    this.#queue = new RunQueue(context, this.#readiness);
    this.#admission = new Admission(context.journal, config, () => this.#readiness.settings);
  }

  /** Goes on with the runs that the last process left. */
  resume(): void {
    for (const visit of this.#journal.visits.unfinished()) this.#queue.add(visit);
  }

  state(visitor: string): LiveState {
    const { policy, calling } = this.#readiness.settings;
    const tasks = this.config.tasks.map(({ task }) => ({ id: task.id, title: task.terms.title, tags: task.tags }));
    const sizeOf = ({ task }: LoadedTask): number => JSON.stringify(task.terms).length;
    const smallest = this.config.tasks.reduce((least, each) => (sizeOf(each) < sizeOf(least) ? each : least));
    return {
      public: this.config.isPublic,
      model: calling.endpoint.model,
      provider: providerLabel(calling.endpoint),
      policy,
      paid: calling.isPaid,
      tasks,
      allowances: { total: this.config.allowances.total, visitor: this.config.allowances.visitor },
      left: this.#admission.left(visitor),
      budget: this.#admission.budget(),
      refusal: this.#objection(visitor, smallest)?.toJSON() ?? null,
      runs: this.#journal.visits
        .latestOf(visitor, LISTED_RUNS)
        .map((visit) => ({ ...this.#toRun(visit), key: visit.key.slice(`${visitor}:`.length) })),
    };
  }

  task(id: string): LiveTask {
    const { task } = this.#listed(id);
    const { policy, calling } = this.#readiness.settings;
    const { calls, tokens, usd } = worstCaseOf([task], policy, calling.price);
    const { contract, terms } = task;
    return { id, contract, terms, worstCase: { calls, tokens: tokens.input + tokens.output, usd } };
  }

  run(id: string): LiveRun {
    const visit = this.#journal.visits.find('run', id);
    const isShown = visit && !(this.config.isPublic && visit.visitor === OPERATOR);
    if (!isShown) throw new Refused(404, 'unknown-run', 'This workspace has started no such run.');
    return this.#toRun(visit);
  }

  async start(visitor: string, request: StartRequest): Promise<LiveRun> {
    const loaded = this.#listed(request.task);
    const key = `${visitor}:${request.key}`;
    const known = this.#screen(visitor, key, loaded);
    if (known) return known;
    const started = await this.#readiness.ensure(loaded);
    // Others have come in during that wait. From here to the commit nothing else runs, so no limit is passed.
    const twin = this.#screen(visitor, key, loaded);
    if (twin) return twin;
    const { settings } = this.#readiness;
    const campaign = newCampaignId();
    const visit = this.#journal.atomically(() => {
      const order = { loaded, model: settings.calling.endpoint.model };
      const plan = planCampaign(this.#journal, { id: campaign, account: LIVE_ACCOUNT }, settings, [started], [order]);
      const accepted = { key, visitor, at: plan.createdAt, campaign, run: plan.runs[0]?.id as string };
      this.#journal.visits.add(accepted);
      return accepted;
    });
    this.#queue.add(visit);
    return this.#toRun(visit);
  }

  close(): Promise<void> {
    return this.#queue.close();
  }

  #listed(id: string): LoadedTask {
    const loaded = this.config.tasks.find(({ task }) => task.id === id);
    if (!loaded) throw new Refused(404, 'unknown-task', 'That task is not on the list.');
    return loaded;
  }

  /** Returns the run that this key has started already. Throws if it has none and may not start one. */
  #screen(visitor: string, key: string, loaded: LoadedTask): LiveRun | null {
    const visit = this.#journal.visits.find('key', key);
    const run = visit ? this.#toRun(visit) : null;
    if (run && run.task !== loaded.task.id) throw new Refused(409, 'key-used', 'That key has started another task.');
    const objection = run ? null : this.#objection(visitor, loaded);
    if (objection) throw objection;
    return run;
  }

  #objection(visitor: string, loaded: LoadedTask): Refused | null {
    return this.#queue.objection ?? this.#admission.objection(visitor, loaded);
  }

  #toRun({ at, campaign, run }: Visit): LiveRun {
    const { task, outcome, bundle } = this.#journal.runs.results(campaign)[0] as RunResult;
    const events = this.#journal.runs.events(run);
    const open = { id: run, task, at, events, outcome: null, bundle };
    if (bundle !== null) {
      const isHeldBack = this.config.isPublic && this.#outbox.hasRun(run) && this.#outbox.runs.read(run).hold !== null;
      return { ...open, state: 'finished', ahead: null, outcome, ...(isHeldBack && { heldBack: true }) };
    }
    if (events.length > 0) return { ...open, state: 'running', ahead: null };
    return {
      ...open,
      state: 'queued',
      ahead: this.#journal.visits.unfinished().findIndex((visit) => visit.run === run),
    };
  }
}

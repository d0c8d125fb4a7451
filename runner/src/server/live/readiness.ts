import type { Execution } from '../../../../shared/formats/result.ts';
import { knownChecks } from '../../../../shared/formats/task.ts';
import { messageOf } from '../../../../shared/text.ts';
import type { CampaignContext } from '../../campaign/conduct.ts';
import { executeChecks } from '../../checking/execute.ts';
import { preflight } from '../../checking/preflight.ts';
import { checkerOf } from '../../checking/suite/task.ts';
import type { StartedTask } from '../../journal/campaigns.ts';
import type { Connection } from '../../metering/connect.ts';
import { withCurrentPrice } from '../../metering/consent.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { environmentsOf } from '../../sandbox/sandbox.ts';
import { checkedOut } from '../../system/checked-out.ts';
import { InputError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import type { LiveSettings } from './flags.ts';
import { noPrice, noSandbox, Refused } from './refused.ts';

const RECHECK_MS = 5000;
const PROBE_SECONDS = 60;

export type ListedTask = Pick<LoadedTask, 'task' | 'folder' | 'source'>;

/** Shares one answer among all who ask while it is being found, and for a moment afterwards. */
function shared<Key, Value>(find: (key: Key) => Promise<Value>, keepsSuccess = false): (key: Key) => Promise<Value> {
  const answers = new Map<Key, Promise<Value>>();
  return (key) => {
    const known = answers.get(key);
    if (known) return known;
    const answer = find(key);
    const forget = (): unknown => setTimeout(() => answers.delete(key), RECHECK_MS).unref();
    answer.then(keepsSuccess ? null : forget, forget);
    answers.set(key, answer);
    return answer;
  };
}

function sandboxDown(cause: string): Refused {
  notify(`Refusing new runs: ${cause}`);
  return noSandbox();
}

/** What has to hold before a run is accepted: a current price, a sandbox that works, and a task that is sound. */
export class Readiness {
  constructor(
    private readonly context: CampaignContext & { connection: Connection },
    public settings: LiveSettings,
    private readonly isPublic: boolean,
  ) {}

  async ensure(loaded: LoadedTask): Promise<StartedTask> {
    await this.#checkPrice(null);
    await this.#checkSandbox(loaded);
    return this.#start(loaded);
  }

  readonly #checkPrice = shared(async (_: null) => {
    const { calling, caps } = this.settings;
    try {
      const priced = await withCurrentPrice(calling, caps, this.context.journal, this.context.connection);
      this.settings = { ...this.settings, calling: priced };
    } catch (error) {
      notify(`Refusing new runs: ${messageOf(error)}`);
      throw noPrice();
    }
  });

  /** Why the sandbox cannot be used, or `null`. It runs one real check, as a sandbox that was well may have gone. */
  async sandboxFault(listed: ListedTask): Promise<string | null> {
    const { task } = listed;
    try {
      if (task.terms.suite) return await suiteFault(listed, this.context.sandbox);
      const checks = knownChecks(task).slice(0, 1);
      const probe = await executeChecks(task, {}, this.context.sandbox, { checks });
      if (probe.results.some(({ status }) => status === 'inconclusive')) return 'a check was not observed.';
      return this.isPublic && usesWasm(probe) ? '--public does not run on wasm.' : null;
    } catch (error) {
      return messageOf(error);
    }
  }

  readonly #checkSandbox = shared(async (loaded: LoadedTask) => {
    const fault = await this.sandboxFault(loaded);
    if (fault) throw sandboxDown(fault);
  });

  readonly #start = shared(async (loaded: LoadedTask): Promise<StartedTask> => {
    const start = await preflight(loaded, this.context.sandbox, { strict: true }).catch((error) => {
      if (!(error instanceof InputError)) throw sandboxDown(messageOf(error));
      notify(messageOf(error));
      throw new Refused(
        409,
        'task',
        "This task's checks could not tell a repair from none. The server's log says why.",
      );
    });
    return { folder: loaded.folder, task: loaded.task, start };
  }, true);
}

/** A suite's starting results may come from a cache, so only a command in its environment shows that it can run. */
async function suiteFault(listed: ListedTask, sandbox: Sandbox): Promise<string | null> {
  const { project } = await checkerOf(listed, sandbox);
  const start = await checkedOut(project.repository, project.start);
  const spec = listed.task.terms.suite?.environment ?? {};
  const environment = await environmentsOf(sandbox).open({ spec, start }, start);
  const { end } = await environment.execute('true', { seconds: PROBE_SECONDS }).finally(() => environment.close());
  return end.kind === 'exited' ? null : 'a trial command did not finish.';
}

function usesWasm({ runtime, results }: Execution): boolean {
  return [runtime, ...results.map(({ observation }) => observation?.worker)].some((each) => each?.sandbox === 'wasm');
}

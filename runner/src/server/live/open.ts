import { checkerOf } from '../../checking/suite/task.ts';
import { openJournal } from '../../journal/journal.ts';
import { connect } from '../../metering/connect.ts';
import { guardKeys, missingConsent, withCurrentPrice } from '../../metering/consent.ts';
import { describeFiles, estimate } from '../../metering/estimate.ts';
import { assertAnswerable, assertFitsContext } from '../../metering/fit.ts';
import { everything } from '../../publish/preview.ts';
import { openSiteEvidence } from '../../publish/site.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { callsOf, type Sandbox } from '../../sandbox/sandbox.ts';
import { InputError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { tryLock } from '../../system/lock.ts';
import type { Workspace } from '../../system/workspace.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { resolveTasks, shippedTasks } from '../../tasks/resolve.ts';
import type { LiveRoutes } from '../server.ts';
import { AccessControl, secretOf } from './access-control.ts';
import { LIVE_ACCOUNT } from './admission.ts';
import { type LiveFlags, toAllowances, toLiveSettings } from './flags.ts';
import { assertPublishable, visitorsRuns } from './privacy.ts';
import { handle } from './routes.ts';
import { RunService } from './run-service.ts';

export interface Live extends LiveRoutes {
  /** What follows the server's address in the link to print. */
  fragment: string;
  /** Goes on with the runs that the last process left. Call it once the server listens, so a failed start pays nothing. */
  resume(): void;
  /** Stores the replies on their way, and leaves unfinished runs for the next start. */
  close(): Promise<void>;
}

/** Opens the live workspace. It refuses to start half ready. */
export async function openLive(workspace: Workspace, flags: LiveFlags): Promise<Live> {
  const [asked, allowances, isPublic] = [toLiveSettings(flags), toAllowances(flags), flags.public === true];
  const { policy, caps } = asked;
  const refusal = missingConsent(asked.calling, caps, flags.allowPaid === true);
  if (refusal) throw new InputError(refusal);
  const tasks = await (flags.task ? resolveTasks(flags.task) : shippedTasks());
  if (isPublic) assertPublishable(tasks);
  const listed = tasks.map(({ task }) => task);
  assertAnswerable(listed, policy);
  const connection = await connect(asked.calling.endpoint, policy, flags.model);
  guardKeys(listed, connection);
  await assertFitsContext(listed, policy, {
    wire: connection.wire,
    model: asked.calling.endpoint.model,
    stated: flags.contextTokens,
  });
  const undo: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    const journal = await openJournal(workspace);
    undo.push(() => journal.close());
    const lock = await tryLock(journal.lockPath(LIVE_ACCOUNT));
    if (!lock) throw new InputError('A live workspace is already running in this folder. Use it, or stop it first.');
    undo.push(() => lock.release());
    const access = new AccessControl(flags, secretOf(workspace));
    const calling = await withCurrentPrice(asked.calling, caps, journal, connection);
    const sandbox = await openSandbox(flags);
    undo.push(() => sandbox.close());
    await prepare(sandbox, tasks, isPublic);
    if (calling.isPaid) notify(describeFiles(estimate(listed, policy, calling, caps)));
    const selection = isPublic ? visitorsRuns(journal.visits, tasks) : everything;
    const preview = await openSiteEvidence(workspace, { selection });
    const config = { tasks, settings: { ...asked, calling }, allowances, isPublic };
    const service = new RunService({ workspace, journal, sandbox, connection }, config);
    undo.push(() => service.close());
    return {
      handle: (request, response) => handle(service, access, request, response),
      previewFor: (request) => (access.mayReadPreview(request) ? preview : null),
      fragment: access.fragment,
      resume: () => service.resume(),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function prepare(sandbox: Sandbox, tasks: LoadedTask[], isPublic: boolean): Promise<void> {
  for (const loaded of tasks.filter(({ task }) => task.terms.suite)) await checkerOf(loaded, sandbox);
  for (const image of new Set(tasks.flatMap(({ task }) => (task.terms.suite ? [] : [task.terms.image])))) {
    const runtime = await callsOf(sandbox).prepare(image);
    if (isPublic && runtime.sandbox === 'wasm') {
      throw new InputError('--public does not start on the wasm sandbox. Use --sandbox docker, nebius or queue.');
    }
  }
}

import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { disposableSigner } from '../../runner/src/publish/keys.ts';
import { openOutbox } from '../../runner/src/publish/outbox.ts';
import { type PublishOptions, publish } from '../../runner/src/publish/publish.ts';
import { type Workspace, workspaceAt } from '../../runner/src/system/workspace.ts';
import type { Plan, Run } from '../../shared/formats/run.ts';
import { scratch } from './cli.ts';

/** Signs in place of the user's key, which no test may touch. */
export const operator = disposableSigner();

export function newWorkspace() {
  const folder = scratch();
  return { folder, ...workspaceAt({}, folder) };
}

export function planOf(runs: Run[]): Plan {
  const [{ campaign, startedAt, origin, provider, policy, start }] = runs as [Run];
  return {
    id: campaign,
    createdAt: startedAt,
    origin,
    provider,
    policy,
    runtimes: start ? [start.runtime] : [],
    caps: { usd: null, calls: null, tokens: null, seconds: null },
    price: null,
    runs: runs.flatMap(({ id, task, model, follows }) =>
      follows ? [] : { id, task: task.id, contract: task.contract, model },
    ),
  };
}

/** Puts one campaign's runs in the outbox, under a plan of `planned`. Gives their bundles' ids. */
export async function recordRuns(workspace: Workspace, runs: Run[], { planned = runs, secrets = [] as string[] } = {}) {
  const outbox = openOutbox(workspace);
  await outbox.addPlan(planOf(planned), { secrets });
  const bundles: string[] = [];
  for (const run of runs) bundles.push((await outbox.addRun(run, { secrets })).bundle);
  return bundles;
}

export async function publishRuns(workspace: Workspace, runs: Run[], options: PublishOptions = {}) {
  const bundles = await recordRuns(workspace, runs);
  return { bundles, ...(await publish(workspace, { signer: operator, ...options })) };
}

/** A campaign of `count` runs that repeat the given ones in turn, each under a new id and a second later. */
export function repeatRuns(runs: Run[], count: number, campaign = 'repeated') {
  return Array.from({ length: count }, (_, number): Run => {
    const { follows: _follows, ...run } = runs[number % runs.length] as Run;
    const later = (time: string) => new Date(Date.parse(time) + number * 1000).toISOString();
    const id = `${campaign}-${String(number).padStart(5, '0')}`;
    return { ...run, id, campaign, startedAt: later(run.startedAt), finishedAt: later(run.finishedAt) };
  });
}

/** Every file under a folder, by its path with `/`. */
export function readTree(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return new Map<string, Uint8Array>(
    paths.map((path) => [relative(folder, path).replaceAll('\\', '/'), readFileSync(path)]),
  );
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, vi } from 'vitest';
import type { SandboxScope } from '../../runner/src/campaign/conduct.ts';
import { type CampaignResult, readBudget } from '../../runner/src/campaign/result.ts';
import { type ResumeFlags, resumeCampaign } from '../../runner/src/campaign/resume.ts';
import { type AskFlags, askModels } from '../../runner/src/cli/ask-model.ts';
import { withJournal } from '../../runner/src/journal/journal.ts';
import { openCatalog } from '../../runner/src/publish/catalog.ts';
import { disposableSigner } from '../../runner/src/publish/keys.ts';
import { publish } from '../../runner/src/publish/publish.ts';
import { verifyPlace } from '../../runner/src/publish/verify.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { type Calls, callsOf, type Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import { type Workspace, workspaceAt } from '../../runner/src/system/workspace.ts';
import { resolveTasks } from '../../runner/src/tasks/resolve.ts';
import { scratch } from './cli.ts';
import { expectHonest } from './honest.ts';
import { fenced, type ModelServer, startModelServer } from './model-server.ts';
import { sumSource, sumTasks } from './sum-tasks.ts';

export const RIGHT = fenced(sumSource('return a + b'));
/** Passes the public check, and neither hidden one. */
export const WRONG = fenced(sumSource('return a * b'));
/** A dollar for a million input tokens, two for output: the test server's usual reply costs $0.00014. */
export const PAID = { price: { input: '1', output: '2', readAt: null }, allowPaid: true };

/** Every byte under a folder, to search for what must not be there. */
export function everythingIn(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1')).join('\n');
}

/** One sandbox for the file. Gives the way to set up a workspace with tasks and a model server, in this process. */
export function useCampaigns() {
  let shared: Sandbox;
  const servers: ModelServer[] = [];
  const workspaces: Workspace[] = [];
  const notes: string[] = [];
  beforeAll(async () => {
    shared = await openSandbox({ sandbox: 'wasm', jobs: 1 });
    return () => shared.close();
  });
  beforeEach(() => {
    notes.length = 0;
    vi.spyOn(process.stderr, 'write').mockImplementation((text) => notes.push(String(text)) > 0);
  });
  afterEach(async () => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    await Promise.all(servers.splice(0).map((server) => server.close()));
    for (const workspace of workspaces.splice(0)) await expectHonest(workspace);
  });

  return async function setUp(respond: ModelServer['respond'], tasks: number | Record<string, string> = 1) {
    const folder = scratch(typeof tasks === 'number' ? sumTasks(tasks) : tasks);
    const workspace = workspaceAt({}, folder);
    const server = await startModelServer(respond);
    servers.push(server);
    workspaces.push(workspace);
    const lent: { sandbox: Sandbox; signal?: AbortSignal } = { sandbox: shared };
    const lend: SandboxScope = (_options, work) => work(lent.sandbox, lent.signal);
    return {
      folder,
      workspace,
      server,
      lent,
      notes,
      async ask(flags: Partial<AskFlags> = {}, names = [join(folder, 'tasks')]) {
        const all = { model: 'test-model', baseUrl: server.url, parallel: 1, ...flags };
        const result = await askModels(workspace, await resolveTasks(names), { ...all, models: [all.model] }, lend);
        if ('error' in result) throw new Error(result.error);
        return result[0] as CampaignResult;
      },
      resume: (flags: ResumeFlags = {}) =>
        withJournal(workspace, (journal) => resumeCampaign({ workspace, journal }, undefined, flags, lend)),
      budget: () => readBudget(workspace),
      async recorded(id = '') {
        const catalog = await openCatalog(workspace);
        return catalog.readRun(id ? catalog.findRun(id) : (catalog.runs[0] as (typeof catalog.runs)[number]));
      },
      async publishAndVerify() {
        await publish(workspace, { signer: await disposableSigner() });
        return verifyPlace(workspace.evidence);
      },
    };
  };
}

/** The real sandbox, with something else happening to each job that has a journal behind it. */
export function withFault(sandbox: Sandbox, execute: Calls['execute']): Sandbox {
  return {
    name: sandbox.name,
    jobs: sandbox.jobs,
    calls: {
      prepare: (image) => callsOf(sandbox).prepare(image),
      execute: (job, options) => (options?.operation ? execute(job, options) : callsOf(sandbox).execute(job, options)),
    },
    close: async () => {},
  };
}

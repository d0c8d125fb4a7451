import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openCatalog } from '../../runner/src/publish/catalog.ts';
import { PREFIX, queueName } from '../../runner/src/sandbox/queue/protocol.ts';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import { patchdesk, scratch, startPatchdesk } from '../support/cli.ts';
import { hasRedis, kill, startRedis, startWorker, until } from '../support/queue.ts';
import { answersFile, sumTasks } from '../support/sum-tasks.ts';

const TASKS = 4;
const RUNS = 60;
// The loop keeps each check at work for long enough that a fault finds jobs in hand.
const BODIES = ['a + b', 'a * b', 'a / 0', 'a + b +'].map((result) => `sum(range(200_000)); return ${result}`);
const answers = Array.from({ length: RUNS }, (_, index) => ({
  task: index % TASKS,
  body: `${BODIES[Math.floor(index / TASKS) % BODIES.length]}  # ${index}`,
}));
const workspace = () => scratch({ ...sumTasks(TASKS), 'answers.jsonl': answersFile(answers) });
const RUN = ['run', 'tasks', '--answers', 'answers.jsonl', '--json'];

/** Every stored run, in the order of the plan. It fails on a run that is missing, doubled or unplanned. */
async function storedRuns(cwd: string) {
  const catalog = await openCatalog(workspaceAt({}, cwd));
  const planned = catalog.plans.flatMap(({ runs }) => runs.map(({ id }) => id));
  expect(planned).toHaveLength(RUNS);
  expect(catalog.runs.map(({ summary }) => summary.id).sort()).toEqual(planned.toSorted());
  return Promise.all(planned.map((id) => catalog.readRun(catalog.findRun(id))));
}

const statusesOf = (runs: Awaited<ReturnType<typeof storedRuns>>) =>
  runs.map(({ task, outcome, start, attempts }) => [
    task.id,
    outcome,
    [start, ...attempts.map(({ execution }) => execution)].map((execution) =>
      execution?.results.map(({ id, status, reason, fingerprint }) => [id, status, reason, fingerprint]),
    ),
  ]);

describe.skipIf(!hasRedis)('a campaign over workers', () => {
  let server: Awaited<ReturnType<typeof startRedis>>;
  let redis: Redis;
  let workers: Awaited<ReturnType<typeof startWorker>>[] = [];
  let local: ReturnType<typeof statusesOf>;
  let viaQueue: string[];

  const inHand = () => redis.llen(`${PREFIX}:${queueName()}:active`);
  const finished = async (cwd: string) => (await openCatalog(workspaceAt({}, cwd))).runs.length;

  beforeAll(async () => {
    const cwd = workspace();
    expect(await patchdesk([...RUN, '--sandbox', 'wasm'], { cwd })).toMatchObject({ code: 0 });
    const runs = await storedRuns(cwd);
    expect(new Set(runs.map(({ outcome }) => outcome))).toEqual(new Set(['passed', 'failed', 'rejected']));
    local = statusesOf(runs);
    server = await startRedis();
    redis = new Redis(server.url, { maxRetriesPerRequest: null }).on('error', () => {});
    viaQueue = ['--sandbox', 'queue', '--queue', server.url];
    workers = await Promise.all([1, 2, 3].map(() => startWorker(server.url)));
  });

  afterAll(async () => {
    redis?.disconnect();
    await Promise.all(workers.map(({ child }) => kill(child)));
    await server?.stop();
  });

  it('ends with the statuses of a local run, though a worker is killed and Redis restarts', async () => {
    const cwd = workspace();
    const campaign = startPatchdesk([...RUN, ...viaQueue], { cwd });
    await until(async () => (await finished(cwd)) >= 5 && (await inHand()) === 3, 'three busy workers');
    await kill(workers[0].child);
    await until(async () => (await finished(cwd)) >= 20 && (await inHand()) > 0, 'more runs');
    await server.stop();
    expect(await finished(cwd)).toBeLessThan(RUNS);
    await server.start();

    const { code, stdout, stderr } = await campaign.ended;
    expect(code, stderr).toBe(0);
    const runs = await storedRuns(cwd);
    expect(statusesOf(runs)).toEqual(local);
    const results = runs.flatMap(({ attempts }) => attempts[0].execution?.results ?? []);
    expect(new Set(results.map(({ observation }) => observation?.worker?.sandbox))).toEqual(new Set(['wasm']));

    expect(await patchdesk(['publish'], { cwd })).toMatchObject({ code: 0 });
    expect(await patchdesk(['verify', 'evidence'], { cwd })).toMatchObject({ code: 0 });
    const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
    const logs = [stdout, stderr, ...workers.map(({ output }) => output.stderr)];
    expect([...written, ...logs].filter((text) => text.includes('canary'))).toEqual([]);
  });

  it('stops when Redis stays down, and resume finishes it', async () => {
    const cwd = workspace();
    const campaign = startPatchdesk([...RUN, ...viaQueue], { cwd, env: { PATCHDESK_QUEUE_PATIENCE: '3' } });
    await until(async () => (await finished(cwd)) >= 5, 'some runs');
    await server.stop();
    expect(await campaign.ended).toMatchObject({ code: 3, stderr: expect.stringContaining('has not answered') });
    const [{ runs }] = (await patchdesk(['report', '--json'], { cwd })).json().campaigns;
    expect(runs.total).toBe(RUNS);
    expect(runs.unrecorded).toBeGreaterThan(0);

    await server.start();
    const resumed = await patchdesk(['resume', ...viaQueue], { cwd });
    expect(resumed.code, resumed.stderr).toBe(0);
    expect(statusesOf(await storedRuns(cwd))).toEqual(local);
  });

  it('lets a worker stop cleanly, with Redis up or down', async () => {
    workers[1].child.kill('SIGTERM');
    const first = await workers[1].ended;
    expect(first.code).toBe(0);
    expect(first.json().checks).toBeGreaterThan(0);
    await server.stop();
    workers[2].child.kill('SIGTERM');
    expect(await workers[2].ended).toMatchObject({ code: 0 });
  });
});

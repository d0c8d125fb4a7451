import type { Redis } from 'ioredis';
import type { Environment, Environments } from '../../environments/environment.ts';
import { receiveTree } from './blobs.ts';
import { HEARTBEAT_MS, leaseKey, type SuiteWork, type WorkerReply } from './protocol.ts';

/** A server that restarted has no leases until their coordinators renew them. */
const MOST_MISSED_POLLS = 3;

/** A worker's part: prepares the project's image, and runs the command if the job has one. */
export async function performSuite(redis: Redis, environments: Environments, work: SuiteWork): Promise<WorkerReply> {
  const request = { spec: work.spec, start: await receiveTree(redis, work.start) };
  if (work.editsSince) {
    const patch = (await environments.editsInImage?.(request, work.editsSince)) ?? [];
    return { kind: 'edits', patch: Buffer.from(patch).toString('base64') };
  }
  const runtime = await environments.prepare(request);
  if (!work.run) return { kind: 'done', runtime, observations: [] };
  const environment = await environments.open(request, await receiveTree(redis, work.run.tree));
  try {
    return await runCommand(redis, environment, work.run);
  } finally {
    await environment.close();
  }
}

async function runCommand(
  redis: Redis,
  environment: Environment,
  { command, files, lease, seconds, env, collect }: NonNullable<SuiteWork['run']>,
): Promise<WorkerReply> {
  await environment.put(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text, 'base64')])),
  );
  const unwanted = new AbortController();
  let missed = 0;
  const poll = setInterval(async () => {
    if (redis.status !== 'ready') return;
    missed = (await redis.exists(leaseKey(lease)).catch(() => 1)) ? 0 : missed + 1;
    if (missed >= MOST_MISSED_POLLS) unwanted.abort();
  }, HEARTBEAT_MS);
  const channel: Uint8Array[] = [];
  const options = {
    seconds,
    env,
    collect,
    signal: unwanted.signal,
    onChannel: (bytes: Uint8Array) => channel.push(bytes),
  };
  const result = await environment.execute(command, options).finally(() => clearInterval(poll));
  const collected = [...result.files].map(([path, bytes]) => [path, Buffer.from(bytes).toString('base64')]);
  return {
    kind: 'ran',
    ...result,
    files: Object.fromEntries(collected),
    channel: Buffer.concat(channel).toString('base64'),
  };
}

import type { Redis } from 'ioredis';
import * as z from 'zod';
import { jsonIn } from '../../../../shared/json.ts';
import { PREFIX, WorkerRuntime } from './protocol.ts';

const KEY = `${PREFIX}:workers`;
export const HEARTBEAT_MS = 2000;
const LIFETIME_SECONDS = 10;

const Member = z.strictObject({
  id: z.uuid(),
  queue: z.string(),
  jobs: z.int().min(1).max(1024),
  runtime: WorkerRuntime,
});
export type Member = z.infer<typeof Member>;

/** Entries are dated by the server's clock, so the machines' own clocks need not agree. */
async function serverSeconds(redis: Redis): Promise<number> {
  return Number((await redis.time())[0]);
}

export async function announce(redis: Redis, member: Member): Promise<void> {
  const now = await serverSeconds(redis);
  await redis
    .pipeline()
    .zadd(KEY, now + LIFETIME_SECONDS, JSON.stringify(member))
    .zremrangebyscore(KEY, 0, now)
    .expire(KEY, LIFETIME_SECONDS)
    .exec();
}

export async function withdraw(redis: Redis, member: Member): Promise<void> {
  await redis.zrem(KEY, JSON.stringify(member));
}

/** The workers that were heard from lately, of any version. */
export async function readRoster(redis: Redis): Promise<Member[]> {
  const entries = await redis.zrangebyscore(KEY, await serverSeconds(redis), '+inf');
  return entries.flatMap((entry) => Member.safeParse(jsonIn(entry)).data ?? []);
}

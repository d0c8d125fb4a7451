import type { Redis } from 'ioredis';
import * as z from 'zod';
import { Files, ProjectPath } from '../../../../shared/formats/common.ts';
import { Observation, Runtime, STREAM_LIMIT_BYTES, VALUE_LIMIT_BYTES } from '../../../../shared/formats/observation.ts';
import { Reason } from '../../../../shared/formats/result.ts';
import { EnvironmentSpec, GitId, SuiteReport } from '../../../../shared/formats/suite.ts';
import { ExchangeStep, HttpStep, Limits } from '../../../../shared/formats/task.ts';
import { jsonIn } from '../../../../shared/text.ts';
import { LOG_BYTES, MOST_REPORT_BYTES } from '../../environments/limits.ts';
import { harnessDigest } from '../harness.ts';
import type { Job } from '../sandbox.ts';

export const PREFIX = 'patchdesk';
const PROTOCOL = 1;

/** Workers serve only coordinators with their own protocol and harness, so two versions can share a server. */
export function queueName(): string {
  return `checks-${PROTOCOL}-${harnessDigest().slice(0, 12)}`;
}

/** Only workers that have Docker serve it. */
export function suiteQueueName(): string {
  return queueName().replace('checks', 'suites');
}

/** A coordinator renews this key for as long as it waits for a command. Without it, the worker stops the command. */
export const leaseKey = (lease: string): string => `${PREFIX}:leases:${lease}`;
export const LEASE_SECONDS = 20;

export const replyKey = (coordinator: string): string => `${PREFIX}:replies:${coordinator}`;

const Input = z.strictObject({
  setup: z.array(z.string()),
  call: z.string().optional(),
  run: z.optional(ProjectPath),
  stdin: z.string().optional(),
  watch: z.array(z.string()),
  api: z.array(z.string()).optional(),
  freeSleep: z.boolean(),
  clock: z.enum(['real', 'still']).optional(),
});
const Script = z.strictObject({ exchange: z.array(ExchangeStep), http: z.array(HttpStep).optional() });

const Work = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('prepare'), image: z.string() }),
  z.strictObject({
    kind: z.literal('execute'),
    job: z.strictObject({
      files: Files,
      binary: z.optional(Files),
      limits: Limits,
      image: z.string().optional(),
      checks: z.array(z.strictObject({ input: Input, script: Script })),
    }) satisfies z.ZodType<Job>,
  }),
]);
export type Work = z.infer<typeof Work>;

/** A tree by its id, and by the blob that lists its files. */
const SentTree = z.strictObject({ tree: GitId, listing: GitId });
export type SentTree = z.infer<typeof SentTree>;

/** The content of files in base64, by absolute path. */
const EncodedFiles = z.record(z.string(), z.string());

/** Without `run`, the worker only prepares the project's image. */
export const SuiteWork = z.strictObject({
  spec: EnvironmentSpec,
  start: SentTree,
  /** In place of `run`: a commit, from which the image's own edits are wanted. */
  editsSince: z.optional(GitId),
  run: z.optional(
    z.strictObject({
      tree: SentTree,
      files: EncodedFiles,
      command: z.string(),
      seconds: z.number().positive(),
      env: z.record(z.string(), z.string()).optional(),
      collect: z.array(z.string()).optional(),
      lease: z.uuid(),
    }),
  ),
});
export type SuiteWork = z.infer<typeof SuiteWork>;

/** All that a worker is sent. `work` is parsed apart, so that a worker can say that it could not read it. */
export const Request = z.strictObject({ id: z.uuid(), coordinator: z.uuid(), work: z.unknown() });
export type Request = z.infer<typeof Request>;

export const parseWork = (work: unknown): Work | undefined => Work.safeParse(work).data;

const WorkerRuntime = Runtime.check(z.refine((runtime) => Object.values(runtime).every((text) => text.length <= 300)));

/** Our sandboxes cut their output at these limits, so a longer text is invalid. */
function isWithinLimits({ end, stdout, stderr }: Observation): boolean {
  const streamsFit = [stdout, stderr].every((stream) => (stream?.text.length ?? 0) <= STREAM_LIMIT_BYTES);
  return streamsFit && (end.kind !== 'returned' || end.value.length <= VALUE_LIMIT_BYTES);
}

/** Room for the end of a failed install's log. */
export const MESSAGE_LENGTH = 4000;

const WorkerReply = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('done'),
    runtime: WorkerRuntime,
    observations: z.array(Observation.check(z.refine(isWithinLimits))),
  }),
  z.strictObject({
    kind: z.literal('ran'),
    end: SuiteReport.shape.end,
    log: z.string().max(LOG_BYTES),
    channel: z.string().max(2 * MOST_REPORT_BYTES),
    files: EncodedFiles,
    ms: z.number().nonnegative(),
    ranOutOf: z.enum(['memory', 'processes']).optional(),
  }),
  z.strictObject({ kind: z.literal('edits'), patch: z.base64() }),
  z.strictObject({ kind: z.literal('unable'), reason: Reason, message: z.string().max(2 * MESSAGE_LENGTH) }),
]);
export type WorkerReply = z.infer<typeof WorkerReply>;

const Reply = z.object({ id: z.string(), answer: z.unknown().optional() });

export function writeReply(id: string, answer: WorkerReply): string {
  return JSON.stringify({ id, answer });
}

/** Anyone who can write to the server can write a reply. `answer` is absent when it is malformed. */
export function readReply(text: string): { id: string; answer: WorkerReply | undefined } | undefined {
  const reply = Reply.safeParse(jsonIn(text)).data;
  return reply && { id: reply.id, answer: WorkerReply.safeParse(reply.answer).data };
}

const WORKERS_KEY = `${PREFIX}:workers`;
export const HEARTBEAT_MS = 2000;
const LIFETIME_SECONDS = 10;

const WorkerInfo = z.strictObject({
  id: z.uuid(),
  queue: z.string(),
  jobs: z.int().min(1).max(1024),
  runtime: WorkerRuntime,
});
export type WorkerInfo = z.infer<typeof WorkerInfo>;

/** Entries are dated by the server's clock, so the machines' own clocks need not agree. */
async function serverSeconds(redis: Redis): Promise<number> {
  return Number((await redis.time())[0]);
}

export async function registerWorker(redis: Redis, member: WorkerInfo): Promise<void> {
  const now = await serverSeconds(redis);
  await redis
    .pipeline()
    .zadd(WORKERS_KEY, now + LIFETIME_SECONDS, JSON.stringify(member))
    .zremrangebyscore(WORKERS_KEY, 0, now)
    .expire(WORKERS_KEY, LIFETIME_SECONDS)
    .exec();
}

export async function unregisterWorker(redis: Redis, member: WorkerInfo): Promise<void> {
  await redis.zrem(WORKERS_KEY, JSON.stringify(member));
}

/** Returns the workers with a recent heartbeat, of any version. */
export async function listWorkers(redis: Redis): Promise<WorkerInfo[]> {
  const entries = await redis.zrangebyscore(WORKERS_KEY, await serverSeconds(redis), '+inf');
  return entries.flatMap((entry) => WorkerInfo.safeParse(jsonIn(entry)).data ?? []);
}

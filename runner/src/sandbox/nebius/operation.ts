import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { Fault } from '../../../../shared/formats/observation.ts';
import { excerpt } from '../../../../shared/text.ts';
import type { OperationLog } from '../sandbox.ts';
import { type Client, readReply } from './client.ts';

const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 1000;
/** How long an operation may wait in the service's queue, beyond its own time-out. */
const QUEUE_SECONDS = 300;
const CANCEL_POLLS = 10;
const FINAL = ['SUCCESS', 'FAILED', 'CANCELLED'];

const Started = z.object({ uuid: z.string().regex(/^[\w-]{1,100}$/) });
const Stream = z.object({ value: z.string(), encoding: z.string(), truncated: z.boolean().nullish() }).nullish();
const State = z.object({
  exit_code: z.number().nullish(),
  signal: z.number().nullish(),
  timed_out: z.boolean().nullish(),
});
const Result = z.object({ state: State.nullish(), stdout: Stream, stderr: Stream });
const Operation = z.object({
  status: z.string(),
  error: z.unknown().optional(),
  image_uuid: z.string().nullish(),
  metadata: z.object({ result: Result.nullish() }).nullish(),
});
type Operation = z.infer<typeof Operation>;

export interface Failure {
  kind: 'failed';
  fault: Fault;
  detail: string;
}

export type OperationResult = { kind: 'finished'; stdout: string; image: string | undefined } | Failure;

export function failure(fault: Fault, detail: string): Failure {
  return { kind: 'failed', fault, detail };
}

export const INTERRUPTED = failure('interrupted', 'The work was stopped before this check ended.');
export const CANCELLED = failure('interrupted', 'The operation was cancelled.');

export function uncertain(cause: string): Failure {
  return failure('spawn-uncertain', `A spawn was sent, and ${cause}. It may have run, so it is not sent again.`);
}

/** The service has no idempotency key, so a spawn is logged before it is sent. */
export async function spawn(
  client: Client,
  instance: object,
  log: OperationLog | undefined,
  signal: AbortSignal,
): Promise<string | Failure> {
  log?.sending();
  const reply = await client.request('POST', '/instances', JSON.stringify(instance), signal);
  const id = readReply(Started, reply)?.uuid;
  if (id !== undefined) {
    log?.started(id);
    return id;
  }
  const isRefused = reply.status === null ? !reply.wasSent : reply.status >= 400 && reply.status < 500;
  if (!isRefused || reply.status === 408) return uncertain(`no usable reply came (${client.describe(reply)})`);
  if (signal.aborted) return INTERRUPTED;
  throw client.refusal('start an instance', reply);
}

/** Polls an operation to its end. The service would keep it running, so every early return cancels it. */
export async function follow(
  client: Client,
  id: string,
  seconds: number,
  signal: AbortSignal,
): Promise<OperationResult> {
  const deadline = Date.now() + (seconds + QUEUE_SECONDS) * 1000;
  for (let pause = FIRST_POLL_MS; !signal.aborted; pause = Math.min(pause * 1.5, LONGEST_POLL_MS)) {
    const reply = await client.request('GET', `/operations/${id}`, undefined, signal);
    const operation = readReply(Operation, reply);
    if (operation && FINAL.includes(operation.status)) return toResult(client, operation);
    if (!signal.aborted && (!operation || Date.now() > deadline)) {
      await cancel(client, id);
      const cause = operation ? 'it did not end in time' : client.describe(reply);
      return failure('sandbox-lost', `The operation was lost: ${cause}.`);
    }
    await sleep(reply.pauseMs ?? pause, undefined, { signal }).catch(() => {});
  }
  await cancel(client, id);
  return INTERRUPTED;
}

async function cancel(client: Client, id: string): Promise<void> {
  const timeout = AbortSignal.timeout(CANCEL_POLLS * LONGEST_POLL_MS);
  const { status } = await client.request('DELETE', `/operations/${id}`, undefined, timeout);
  for (let polls = 1; status === 202 && polls <= CANCEL_POLLS; polls++) {
    const operation = readReply(Operation, await client.request('GET', `/operations/${id}`, undefined, timeout));
    if (!operation || FINAL.includes(operation.status)) return;
    await sleep(polls * FIRST_POLL_MS);
  }
}

function textOf(stream: z.infer<typeof Stream>): string {
  return stream?.encoding === 'base64' ? Buffer.from(stream.value, 'base64').toString() : (stream?.value ?? '');
}

/** `SUCCESS` says only that the service did its part. The program may still have been killed, or have failed. */
function toResult(client: Client, { status, error, image_uuid, metadata }: Operation): OperationResult {
  const { state, stdout, stderr } = metadata?.result ?? {};
  const quote = (text: string): string => (text ? `: ${excerpt(client.scrub(text), 300)}` : '.');
  if (status === 'CANCELLED') return CANCELLED;
  if (status !== 'SUCCESS') {
    return failure('sandbox-lost', `The operation ended as ${status}${quote(error ? JSON.stringify(error) : '')}`);
  }
  if (state?.timed_out) return failure('busy-host', 'The instance reached its time-out.');
  if ((state?.signal ?? -1) > 0) return failure('sandbox-lost', `The instance was ended by signal ${state?.signal}.`);
  if (state?.exit_code !== 0) {
    const lastLine = textOf(stderr).trim().split('\n').at(-1) ?? '';
    return failure('harness', `The supervisor exited with status ${state?.exit_code ?? 'unknown'}${quote(lastLine)}`);
  }
  if (stdout?.truncated) return failure('harness', "The service cut the supervisor's report short.");
  return { kind: 'finished', stdout: textOf(stdout), image: image_uuid ?? undefined };
}

import { hash } from 'node:crypto';
import type { HttpStep } from '../../../../shared/formats/task.ts';
import { parseRequestLine } from '../../../../shared/judge/http.ts';
import { expectedForm } from '../../../../shared/judge/multipart.ts';
import { Conversation } from '../conversation.ts';
import { HARNESS_ENV } from '../harness.ts';
import { answerToCall, answerToRequest } from '../messages.ts';
import type { Job } from '../sandbox.ts';
import { SUPERVISOR_ENV } from '../supervisor/settings.ts';

const USUAL_SECONDS = 20;
const LONGEST_SECONDS = 3600;
/** Kept back from an instance's time-out, for Python to start and for the report to be written. */
const MARGIN_SECONDS = 4;
/** The most that the service allows. */
const OUTPUT_BYTES = 10 * 1024 * 1024;
const DISK_BYTES = 256 * 1024 * 1024;
const BOOT_PATH = '/opt/patchdesk/boot.py';
const SETTINGS_PATH = '/opt/patchdesk/settings.json';

/** The ids of the two uploaded files. Neither holds anything of a task. */
export interface Uploads {
  boot: string;
  settings: string;
}

/** An instance's time-out. It grows only where one check alone would not fit. */
export function secondsFor(job: Job): number {
  return Math.min(LONGEST_SECONDS, Math.max(USUAL_SECONDS, Math.ceil(job.limits.seconds * 2) + MARGIN_SECONDS));
}

/** Ties a report to its job, so that a stored operation is never read as another job's. */
export function jobDigest(job: Job): string {
  return hash('sha256', JSON.stringify([job.files, job.limits, job.checks, ...(job.binary ? [job.binary] : [])]));
}

function toPlayedRequest(step: HttpStep): object {
  const line = parseRequestLine(step.request);
  const values = expectedForm(step.request_body ?? '')?.map(({ value }) => value) ?? null;
  const expected = { headers: step.request_headers, json: step.request_json, body: step.request_body, values };
  return { method: line?.method, url: line?.url.href, ...expected, answer: answerToRequest(step) };
}

/** What python/harness/supervisor/player.py reads. The project's files stand once, beside the checks. */
function toPlan(job: Job, positions: Set<number>): object {
  const checks = [...job.checks.entries()]
    .filter(([at]) => positions.has(at))
    .map(([at, check]) => ({
      at,
      request: JSON.parse(new Conversation({ files: {}, limits: job.limits }, check).request),
      exchange: check.script.exchange.map((step) => ({ call: step.call, answer: answerToCall(step) })),
      http: (check.script.http ?? []).map(toPlayedRequest),
    }));
  const room = { seconds: secondsFor(job) - MARGIN_SECONDS, outputBytes: OUTPUT_BYTES - 1024 };
  return { job: jobDigest(job), files: job.files, binary: job.binary, limits: job.limits, ...room, checks };
}

/** The body of a spawn that runs some of a job's checks. */
export function toInstance(job: Job, positions: Set<number>, image: string, uploads: Uploads): object {
  const file = (uuid: string): object => ({ uuid, mode: '0400', uid: 0, gid: 0 });
  const plan = Buffer.from(JSON.stringify(toPlan(job, positions)));
  return {
    image,
    command: 'python3',
    args: [BOOT_PATH, SETTINGS_PATH],
    shell: false,
    env: { ...HARNESS_ENV, ...SUPERVISOR_ENV },
    stdin: { value: plan.toString('base64'), encoding: 'base64', close: true },
    files: { [BOOT_PATH]: file(uploads.boot), [SETTINGS_PATH]: file(uploads.settings) },
    cwd: '/',
    uid: 0,
    gid: 0,
    timeout: secondsFor(job),
    truncate_output_at: OUTPUT_BYTES,
    disposable: true,
    networking: { enabled: false },
    resources_limits: { max_layer_bytes: DISK_BYTES },
  };
}

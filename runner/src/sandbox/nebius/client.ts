import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, fetch, type Response } from 'undici';
import * as z from 'zod';
import { excerpt } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { causeOf, certificateAdvice, isLoopback, openDispatcher } from '../../system/network.ts';
import { findKey, isSecret, requireKey, toScrub } from '../../system/secrets.ts';
import { SandboxError } from '../sandbox.ts';

const SERVICE_URL = 'https://api.tokenfactory.nebius.com/sandboxes/v1';
const PROJECT_VARIABLES = ['NEBIUS_PROJECT_ID', 'NEBIUS_AI_PROJECT', 'CONTREE_PROJECT'];
const REQUEST_MS = 30_000;
const MOST_TRIES = 5;
const LONGEST_PAUSE_MS = 30_000;
const LARGEST_REPLY_BYTES = 48 * 1024 * 1024;
/** The service turns these away before it does anything, so even a spawn may be sent again. */
const TURNED_AWAY = [425, 429];

const Identity = z.object({
  permissions: z.record(z.string(), z.unknown()),
  limits: z.object({ instance_max_concurrency: z.int().positive() }).optional().catch(undefined),
});
const Upload = z.object({ uuid: z.string(), sha256: z.string(), size: z.number() });

/** `status` is null where no whole reply came. */
export type Reply =
  | { status: number; text: string; pauseMs: number | undefined }
  | { status: null; text: string; pauseMs?: undefined; wasSent: boolean };

export function readReply<T>(schema: z.ZodType<T>, reply: Reply): T | undefined {
  try {
    return reply.status !== null && reply.status < 300 ? schema.safeParse(JSON.parse(reply.text)).data : undefined;
  } catch {
    return undefined;
  }
}

/** The address comes from the environment alone: a `.env` file in a cloned project must not redirect the key. */
function findServiceUrl(): string {
  const url = process.env.NEBIUS_SANDBOX_URL || SERVICE_URL;
  const parts = URL.canParse(url) ? new URL(url) : null;
  if (parts && !parts.username && (parts.protocol === 'https:' || isLoopback(url))) return url.replace(/\/+$/, '');
  throw new InputError('NEBIUS_SANDBOX_URL must be an https address, or one on this machine, with no user name.');
}

export async function connect(): Promise<Client> {
  const url = findServiceUrl();
  const project = PROJECT_VARIABLES.map((name) => findKey(name)?.value).find(Boolean);
  if (!project || !/^[\x21-\x7e]+$/.test(project)) {
    throw new InputError('The nebius sandbox needs the id of your Nebius project in NEBIUS_PROJECT_ID.');
  }
  return new Client(url, await requireKey('NEBIUS_API_KEY'), project, await openDispatcher(url));
}

async function readBody(response: Response): Promise<string> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of response.body ?? []) {
    size += part.length;
    if (size > LARGEST_REPLY_BYTES) throw new RangeError('the reply is too long');
    parts.push(part);
  }
  return Buffer.concat(parts).toString();
}

function pauseOf(response: Response): number | undefined {
  const header = response.headers.get('retry-after');
  const ms = header === null ? Number.NaN : Number(header) * 1000 || Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, LONGEST_PAUSE_MS) : undefined;
}

/** The REST API of Nebius Sandboxes. */
export class Client {
  /** Takes the key out of any text that came from the service. */
  readonly scrub: (text: string) => string;
  private readonly headers: Record<string, string>;

  constructor(
    private readonly url: string,
    key: string,
    project: string,
    private readonly dispatcher: Dispatcher,
  ) {
    this.scrub = toScrub([key].filter(isSecret));
    this.headers = { authorization: `Bearer ${key}`, project };
  }

  /** Sends a request, and sends it again only where that cannot start anything twice. */
  async request(
    method: string,
    path: string,
    body?: string | Buffer<ArrayBuffer>,
    signal?: AbortSignal,
  ): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const reply = await this.send(method, path, body);
      const { status } = reply;
      const isPassing = status === null || status === 410 || status >= 500;
      const mayRepeat = TURNED_AWAY.includes(status ?? 0) || (isPassing && path !== '/instances');
      if (!mayRepeat || tries === MOST_TRIES) return reply;
      await sleep(reply.pauseMs ?? 100 * 2 ** tries, undefined, { signal }).catch(() => {});
      if (signal?.aborted) return reply;
    }
  }

  describe(reply: Reply): string {
    const text = excerpt(this.scrub(reply.text).trim(), 300);
    return reply.status === null ? text : `status ${reply.status}${text && `, ${text}`}`;
  }

  refusal(action: string, reply: Reply): SandboxError {
    const isDenied = [400, 401, 402, 403].includes(reply.status ?? 0);
    const advice = isDenied ? " Check NEBIUS_API_KEY, NEBIUS_PROJECT_ID and the project's access to Sandboxes." : '';
    const reason = reply.status !== null && reply.status < 500 ? 'service-refused' : 'service-down';
    return new SandboxError(reason, `Nebius Sandboxes could not ${action} (${this.describe(reply)}).${advice}`);
  }

  /** Confirms that the key may spawn. Returns how many instances it may run at once, where the service says. */
  async confirmAccess(): Promise<number | undefined> {
    const reply = await this.request('GET', '/whoami');
    const { permissions, limits } = readReply(Identity, reply) ?? {};
    if (!permissions) throw this.refusal('confirm the key', reply);
    if (permissions.spawn_disposable === true || permissions.spawn === true) return limits?.instance_max_concurrency;
    throw new SandboxError('no-permission', 'This key may not spawn sandboxes. Ask Nebius for access to Sandboxes.');
  }

  /** Gives the id of a stored file with this content. Uploads cannot be deleted, so an earlier one is used again. */
  async upload(text: string): Promise<string> {
    const bytes = Buffer.from(text);
    const digest = hash('sha256', bytes);
    const isOurs = (file: z.infer<typeof Upload>): boolean => file.sha256 === digest && file.size === bytes.length;
    const earlier = readReply(Upload, await this.request('GET', `/files/${digest}`));
    if (earlier && isOurs(earlier)) return earlier.uuid;
    const reply = await this.request('POST', '/files', bytes);
    const stored = readReply(Upload, reply);
    if (!stored) throw this.refusal('store the harness', reply);
    if (isOurs(stored)) return stored.uuid;
    throw new SandboxError(
      'upload-mismatch',
      'Nebius Sandboxes stored a file whose digest or size is not the one sent.',
    );
  }

  private async send(method: string, path: string, body?: string | Buffer<ArrayBuffer>): Promise<Reply> {
    const type = typeof body === 'string' ? 'application/json' : 'application/octet-stream';
    try {
      const response = await fetch(this.url + path, {
        method,
        body,
        headers: { ...this.headers, ...(body !== undefined && { 'content-type': type }) },
        dispatcher: this.dispatcher,
        redirect: 'manual',
        signal: AbortSignal.timeout(REQUEST_MS),
      });
      return { status: response.status, text: await readBody(response), pauseMs: pauseOf(response) };
    } catch (error) {
      const cause = causeOf(error);
      const advice = certificateAdvice(cause);
      const wasSent = !advice && !/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Proxy response)/.test(cause);
      return { status: null, text: advice ? `${cause}. ${advice}` : cause, wasSent };
    }
  }
}

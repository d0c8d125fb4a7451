import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { messageOf, percentDecoded } from '../../../../shared/text.ts';
import { codeOf, InputError } from '../../system/errors.ts';
import { certificateAdvice } from '../../system/network.ts';
import { SandboxError } from '../sandbox.ts';

const CONNECT_MS = 10_000;
const MOST_RETRY_MS = 1000;

/** A Redis or Valkey server. Only `url` holds credentials, and it is never printed. */
export interface QueueServer {
  url: string;
  /** The address without its user name and password. */
  shown: string;
  /** An error's message, without the password if the server echoed it. */
  explain(error: unknown): string;
}

export function serverAt(given: string | undefined): QueueServer {
  const text = given ?? process.env.PATCHDESK_QUEUE;
  if (!text) throw new InputError('Name the queue with --queue redis://HOST:PORT, or in PATCHDESK_QUEUE.');
  const url = URL.canParse(text) ? new URL(text) : null;
  const password = url && percentDecoded(url.password);
  const isPlain = url && /^(\/\d*)?$/.test(url.pathname) && url.search === '' && url.hash === '';
  if (!url || !/^rediss?:$/.test(url.protocol) || url.hostname === '' || !isPlain || password === null) {
    throw new InputError(
      'The queue must be redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. ' +
        'Percent-encode any of % / ? # @ in a password.',
    );
  }
  return {
    url: url.href,
    shown: `${url.protocol}//${url.host}${url.pathname}`,
    explain: (error) => (password ? messageOf(error).replaceAll(password, '[password]') : messageOf(error)),
  };
}

/** The first connection must succeed. After that it reconnects for ever, and commands wait for it. */
export async function connect(server: QueueServer): Promise<Redis> {
  const { protocol, hostname } = new URL(server.url);
  // Hosted servers choose their certificate by the name that the client sends, and ioredis sends none by itself.
  const isNamed = protocol === 'rediss:' && !isIP(hostname.replace(/[[\]]/g, ''));
  const redis = new Redis(server.url, {
    ...(isNamed && { tls: { servername: hostname } }),
    lazyConnect: true,
    maxRetriesPerRequest: null,
    keepAlive: 10_000,
    retryStrategy: (tries) => Math.min(tries * 100, MOST_RETRY_MS),
  });
  let timer: NodeJS.Timeout | undefined;
  const failure = new Promise<never>((_, reject) => {
    redis.on('error', reject);
    timer = setTimeout(() => reject(new Error('it did not answer')), CONNECT_MS);
  });
  try {
    await Promise.race([failure, redis.connect().then(() => redis.ping())]);
    return redis;
  } catch (error) {
    redis.disconnect();
    const cause = server.explain(error).replace(/\.$/, '') || (codeOf(error) ?? 'no connection');
    const advice = adviceFor(cause, error);
    throw new SandboxError('queue-down', `Could not use the queue at ${server.shown}: ${cause}. ${advice}`);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Gives up a request once the server has sent nothing for `seconds`. The connection holds its commands while the
 * server is away, and stays open to one that is frozen, so the request would otherwise wait for ever.
 */
export function unlessSilent<T>(redis: Redis, seconds: number, request: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    let bytesRead = redis.stream.bytesRead;
    let silentSeconds = 0;
    timer = setInterval(() => {
      silentSeconds = redis.stream.bytesRead === bytesRead ? silentSeconds + 1 : 0;
      bytesRead = redis.stream.bytesRead;
      if (silentSeconds === 1) redis.ping().catch(() => {});
      if (silentSeconds > seconds) reject(new Error('it does not answer'));
    }, 1000);
  });
  return Promise.race([request, silence]).finally(() => clearInterval(timer));
}

function adviceFor(cause: string, error: unknown): string {
  if (/NOAUTH|WRONGPASS/.test(cause)) return 'Check the password in the URL.';
  if (isRefusal(error)) return "Check the server's settings and the user's permissions.";
  return certificateAdvice(codeOf(error)) ?? 'Is Redis or Valkey up there?';
}

/** An error that the server itself answered with, such as OOM, NOPERM or READONLY. */
export function isRefusal(error: unknown): error is Error {
  return error instanceof Error && error.name === 'ReplyError';
}

import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import ipaddr from 'ipaddr.js';
import { OPERATOR } from '../../journal/visits.ts';
import { InputError } from '../../system/errors.ts';
import { isLoopback } from '../../system/network.ts';
import type { Workspace } from '../../system/workspace.ts';
import type { LiveFlags } from './flags.ts';
import { Refused } from './refused.ts';

/** Decides who may use the live API. The secret is the token of a private workspace, and salts the addresses of a public one. */
export class AccessControl {
  readonly #publicUrl: URL | null;

  constructor(
    private readonly flags: LiveFlags,
    private readonly secret: string,
  ) {
    const { publicUrl, host = '127.0.0.1' } = flags;
    if (publicUrl !== undefined && !(/^https?:\/\//.test(publicUrl) && URL.canParse(publicUrl))) {
      throw new InputError('--public-url must be an http or https URL, such as https://repairs.example.');
    }
    if (!flags.public && !isLocalHost(isIPv6(host) ? `[${host}]` : host)) {
      throw new InputError(`--live listens on loopback only, and --host is ${host}. For visitors, use --public.`);
    }
    this.#publicUrl = publicUrl === undefined ? null : new URL(publicUrl);
  }

  /** What follows the server's address in the link that is printed. A fragment is in no log and no Referer. */
  get fragment(): string {
    return this.flags.public ? '#/try' : `#/try?token=${this.secret}`;
  }

  /** A page elsewhere can point its own name at this machine, and then its requests carry that name. */
  checkHost({ headers: { host = '' } }: IncomingMessage): void {
    const isAnyName = this.flags.public && !this.#publicUrl;
    if (isAnyName || isLocalHost(host) || host.toLowerCase() === this.#publicUrl?.host) return;
    throw new Refused(403, 'wrong-host', 'This workspace does not answer to that host name.');
  }

  /** Returns the id of the request's visitor, or throws if the request is not allowed. */
  admit(request: IncomingMessage): string {
    this.#checkOrigin(request);
    if (this.flags.public) return this.#keyedHash(this.#addressOf(request));
    if (this.#hasToken(request)) return OPERATOR;
    throw new Refused(401, 'no-token', 'Open the link that patchdesk serve --live printed. It holds the token.');
  }

  /** A cookie would not do: a browser sends it to every port of the host. */
  mayReadPreview(request: IncomingMessage): boolean {
    return this.flags.public === true || this.#hasToken(request);
  }

  #hasToken({ headers }: IncomingMessage): boolean {
    return isSame(headers.authorization ?? '', `Bearer ${this.secret}`);
  }

  #keyedHash(text: string): string {
    return createHmac('sha256', this.secret).update(text).digest('hex');
  }

  #checkOrigin({ headers }: IncomingMessage): void {
    const { origin, host } = headers;
    const own = [`http://${host}`, `https://${host}`, this.#publicUrl?.origin];
    const isForeign = ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site']));
    if (!isForeign && (origin === undefined || own.includes(origin))) return;
    throw new Refused(403, 'wrong-origin', "Only this workspace's own pages may use it.");
  }

  #addressOf({ headers, socket }: IncomingMessage): string {
    // Only the last entry is the proxy's own. A visitor can write the others.
    const forwarded = this.flags.behindProxy ? headers['x-forwarded-for']?.toString().split(',').at(-1)?.trim() : '';
    return networkOf(forwarded || socket.remoteAddress || '');
  }
}

function isSame(given: string, secret: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', secret, 'buffer'));
}

function isLocalHost(host: string): boolean {
  return /^[\w.:[\]-]+$/.test(host) && URL.canParse(`http://${host}`) && isLoopback(`http://${host}`);
}

/** Returns the IPv4 address, or the /64 prefix that one IPv6 customer holds. Some proxies append a port. */
function networkOf(address: string): string {
  const plain = address.replace(/^([\d.]+):\d+$/, '$1');
  if (!ipaddr.isValid(plain)) return plain;
  const ip = ipaddr.process(plain);
  if (!(ip instanceof ipaddr.IPv6)) return ip.toString();
  return ip.toNormalizedString().split(':', 4).join(':');
}

/** Kept in the workspace, so that an open page and each visitor's count outlive a restart. */
export function secretOf(workspace: Workspace): string {
  const path = join(workspace.state, 'live-token');
  const kept = existsSync(path) ? readFileSync(path, 'utf8').trim() : '';
  if (/^[0-9a-f]{48}$/.test(kept)) return kept;
  const secret = randomBytes(24).toString('hex');
  writeFileSync(path, secret, { mode: 0o600 });
  return secret;
}

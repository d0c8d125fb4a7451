import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { isProjectPath } from '../../../shared/formats/common.ts';
import { messageOf } from '../../../shared/text.ts';
import type { SiteEvidence } from '../publish/site.ts';
import { codeOf, InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import { isLoopback } from '../system/network.ts';
import { readViewer, SETTINGS_FILE, type SiteSettings, toSettingsFile } from './viewer-files.ts';

const USUAL_PORT = 4173;
const PLAIN_TEXT = 'text/plain; charset=utf-8';
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.webm': 'video/webm',
  '.vtt': 'text/vtt',
};

export interface Address {
  host: string;
  /** With none, the usual port, or any free one when that is taken. */
  port?: number;
}

export interface SiteServer {
  url: string;
  close(): Promise<void>;
}

/** What a live workspace adds to a site. */
export interface LiveRoutes {
  /** Answers a request before the static files do, and says whether it did. */
  handle(request: IncomingMessage, response: ServerResponse): Promise<boolean>;
  /** The evidence with the unpublished runs that this request may see, or `null` if it may see none. */
  previewFor(request: IncomingMessage): SiteEvidence | null;
}

export async function serveSite(
  evidence: SiteEvidence,
  settings: SiteSettings,
  address: Address,
  live?: LiveRoutes,
): Promise<SiteServer> {
  const files = readViewer('viewer');
  const isLocal = isLoopback(originOf(address.host, 80));

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (await live?.handle(request, response)) return;
    // A page on another site can point its own host name at this address. Unpublished runs are not for it to read.
    if (isLocal && settings.unpublished && !live && !namesLoopback(request)) {
      return send(response, 403, 'Unpublished runs are served under a loopback address only.');
    }
    if (request.method !== 'GET' && request.method !== 'HEAD') return send(response, 405, 'This site is read-only.');
    const path = pathOf(request);
    const preview = live?.previewFor(request);
    if (path === SETTINGS_FILE) {
      const shown = live ? { ...settings, live: true, unpublished: preview !== null } : settings;
      return send(response, 200, toSettingsFile(shown), TYPES['.json']);
    }
    const inEvidence = /^evidence\/(.*)/.exec(path)?.[1];
    const bytes = inEvidence === undefined ? files.get(path) : await (preview ?? evidence).read(inEvidence);
    if (!bytes) return send(response, 404, 'There is no such file.');
    // Evidence is a stranger's bytes, so it is never served as a page or a script.
    send(response, 200, bytes, inEvidence === undefined ? TYPES[extname(path)] : undefined);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error) => {
      notify(`${request.url}: ${messageOf(error)}`);
      if (response.headersSent) response.destroy();
      else send(response, 500, 'The server could not answer. Its terminal has the cause.');
    });
  });
  await listen(server, address);
  return {
    url: `${originOf(address.host, (server.address() as AddressInfo).port)}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** Resolves at the first Ctrl-C or request to terminate. */
export function untilStopped(): Promise<unknown> {
  return Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
}

function namesLoopback({ headers }: IncomingMessage): boolean {
  return URL.canParse(`http://${headers.host}`) && isLoopback(`http://${headers.host}`);
}

function originOf(host: string, port: number): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** The file that a request names, or '' when it names none. */
function pathOf({ url = '' }: IncomingMessage): string {
  try {
    const path = decodeURIComponent(new URL(url, 'http://site').pathname).slice(1) || 'index.html';
    return isProjectPath(path) ? path : '';
  } catch {
    return '';
  }
}

function send(response: ServerResponse, status: number, body: Uint8Array | string, type = PLAIN_TEXT): void {
  response.writeHead(status, {
    'content-type': type,
    'content-length': Buffer.byteLength(body),
    'cache-control': 'private, no-cache',
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
  });
  response.end(body);
}

async function listen(server: Server, { host, port }: Address): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, host), 'listening');
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE' && port === undefined) return listen(server, { host, port: 0 });
    throw new InputError(
      `Cannot listen on ${host}, port ${port ?? USUAL_PORT} (${codeOf(error)}). Change --host or --port.`,
    );
  }
}

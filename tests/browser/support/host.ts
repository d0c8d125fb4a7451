import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';

const PREFIX = '/some/sub-path/';

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.json': 'application/json',
  '.webm': 'video/webm',
  '.vtt': 'text/vtt',
};

export interface Reply {
  status: number;
  type?: string;
  body: string | Uint8Array;
}

export interface Host {
  url: string;
  /** Where `evidence/` is served from. A test may point it elsewhere, as a new deployment would. */
  evidence: string;
  /** The path of each request so far, relative to the site. */
  asked: string[];
  /** A reply to send in place of a file. */
  intercept?: (path: string) => Reply | undefined | Promise<Reply | undefined>;
  close(): Promise<void>;
}

/** A plain file host, as GitHub Pages is one: a sub-path, gzip, ten minutes of caching, no listing, no Range and no headers of ours. */
export async function startHost(site: string, evidence = join(site, 'evidence')): Promise<Host> {
  const read = async (path: string): Promise<Reply> => {
    const file = path.startsWith('evidence/') ? join(host.evidence, path.slice('evidence/'.length)) : join(site, path);
    try {
      return { status: 200, type: TYPES[extname(path)], body: await readFile(file) };
    } catch {
      return { status: 404, type: 'text/html', body: '<!doctype html><h1>Not found</h1>' };
    }
  };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? '', 'http://host');
    if (!pathname.startsWith(PREFIX)) return void response.writeHead(404).end();
    const path = pathname.slice(PREFIX.length) || 'index.html';
    host.asked.push(path);
    const { status, type = 'text/plain', body } = (await host.intercept?.(path)) ?? (await read(path));
    const headers = { 'content-type': type, 'cache-control': status === 200 ? 'max-age=600' : 'no-store' };
    if (!request.headers['accept-encoding']?.includes('gzip'))
      return void response.writeHead(status, headers).end(body);
    response.writeHead(status, { ...headers, 'content-encoding': 'gzip' }).end(gzipSync(body, { level: 1 }));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const host: Host = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}`,
    evidence,
    asked: [],
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
  return host;
}

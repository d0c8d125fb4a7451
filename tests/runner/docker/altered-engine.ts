import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect as dial } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { connect } from '../../../runner/src/sandbox/docker/engine.ts';
import { scratch } from '../../support/cli.ts';

export interface Alteration {
  /** Refuses, with this message, to create a container whose settings match. */
  refuse?: [settings: RegExp, message: string];
  /** Fields to set in the replies to `info`, to creating a container, and in a container's `HostConfig`. */
  info?: object;
  created?: object;
  granted?: object;
}

/** A socket in front of the real engine that answers as another kind of engine does. It closes with the test. */
export async function startAlteredEngine({ refuse, info, created, granted }: Alteration) {
  const docker = await connect();
  const { socketPath } = docker.modem as unknown as { socketPath: string };
  const lines: string[] = [];
  const alter = (path: string, body: string) => {
    const extend = (fields: (reply: { HostConfig?: object }) => object | undefined) =>
      JSON.stringify({ ...JSON.parse(body), ...fields(JSON.parse(body)) });
    if (path === '/info') return extend(() => info);
    if (path.startsWith('/containers/create')) return extend(() => created);
    if (!/^\/containers\/\w+\/json/.test(path)) return body;
    return extend(({ HostConfig }) => ({ HostConfig: { ...HostConfig, ...granted } }));
  };
  const server = createServer(async (asked, response) => {
    const { method, url: path = '', headers } = asked;
    const body = await text(asked);
    lines.push(`${method} ${path.replace(/\?.*|[0-9a-f]{64}/g, '')}`);
    if (path.startsWith('/containers/create') && refuse?.[0].test(body)) {
      return void response.writeHead(500).end(JSON.stringify({ message: refuse[1] }));
    }
    request({ socketPath, method, path, headers }, async (reply) => {
      response.writeHead(reply.statusCode ?? 500).end(alter(path, await text(reply)));
    }).end(body);
  });
  server.on('upgrade', ({ url, headers }, client, head) => {
    const upstream = dial({ path: socketPath, allowHalfOpen: true });
    const fields = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(Buffer.concat([Buffer.from(`POST ${url} HTTP/1.1\r\n${fields.join('')}\r\n`), head]));
    pipeline(client, upstream, client, () => {});
  });
  const path = join(scratch(), 'd.sock');
  await once(server.listen(path), 'listening');
  onTestFinished(() => void server.close());
  return { host: `unix://${path}`, lines };
}

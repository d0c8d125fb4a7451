import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { runInstance, type Spawn } from './nebius-instance.ts';

const KEY = 'test-key-for-the-loopback-server';
const PROJECT = 'project-test';
const PERMISSIONS = ['import', 'spawn', 'spawn_disposable', 'list', 'cancel', 'set_image_tag'];

export interface Answer {
  status: number;
  body?: object;
  headers?: Record<string, string>;
}

/** Changes what the server answers. `serve` does the real work; `'drop'` cuts the connection with no reply. */
export type Interference = (route: string, serve: () => Promise<Answer>) => Promise<Answer | 'drop'>;

/** Nebius Sandboxes' REST API on loopback. A spawn really runs, in a container of the local engine. */
export async function startNebiusServer() {
  const files = new Map<string, Buffer>();
  const images = new Map<string, string>();
  const operations = new Map<string, { state: { status: string }; cancel: AbortController; ended: Promise<void> }>();
  const refuse = (status: number, error: string): Answer => ({ status, body: { error, status } });
  const describeFile = ([uuid, bytes]: [string, Buffer]) => ({
    uuid,
    sha256: hash('sha256', bytes),
    size: bytes.length,
  });

  async function spawn(request: Spawn): Promise<Answer> {
    const image = images.get(request.image) ?? /^tag:(.+)/.exec(request.image)?.[1];
    if (!image || (await whyNoDocker(image))?.includes('does not have')) return refuse(404, 'Image not found');
    const imageUuid = [...images].find(([, name]) => name === image)?.[0] ?? randomUUID();
    images.set(imageUuid, image);
    service.spawns.push(request);
    const state = { uuid: randomUUID(), status: 'EXECUTING', image_uuid: imageUuid, metadata: {} };
    const cancel = new AbortController();
    const ended = runInstance(request, image, files, cancel.signal).then(
      (result) =>
        void Object.assign(state, { status: cancel.signal.aborted ? 'CANCELLED' : 'SUCCESS', metadata: { result } }),
      (error) => void Object.assign(state, { status: 'FAILED', error: String(error) }),
    );
    operations.set(state.uuid, { state, cancel, ended });
    return { status: 201, body: { uuid: state.uuid } };
  }

  async function serve(route: string, body: Buffer): Promise<Answer> {
    const id = route.split('/')[2] ?? '';
    if (route === 'GET /whoami') {
      return {
        status: 200,
        body: { permissions: Object.fromEntries(PERMISSIONS.map((name) => [name, service.hasAccess])) },
      };
    }
    if (route === 'POST /files') {
      const uuid = randomUUID();
      files.set(uuid, body);
      return { status: 201, body: describeFile([uuid, body]) };
    }
    if (route.startsWith('GET /files/')) {
      const file = [...files].map(describeFile).find(({ sha256 }) => sha256 === id);
      return file ? { status: 200, body: file } : refuse(404, 'File not found');
    }
    if (route === 'POST /instances') return service.hasAccess ? spawn(JSON.parse(`${body}`)) : refuse(403, 'Forbidden');
    const operation = operations.get(id);
    if (!operation) return refuse(404, 'Not found');
    if (route.startsWith('GET')) return { status: 200, body: structuredClone(operation.state) };
    if (operation.state.status !== 'EXECUTING') return refuse(409, 'Already finished');
    operation.cancel.abort();
    return { status: 202 };
  }

  const server = createServer(async (request, response) => {
    const route = `${request.method} ${request.url?.replace('/sandboxes/v1', '')}`;
    const body = await buffer(request);
    service.routes.push(route);
    const answer = await service.interfere(route, async () => {
      if (request.headers.authorization !== `Bearer ${KEY}`) return refuse(401, `Bad ${request.headers.authorization}`);
      return request.headers.project === PROJECT ? serve(route, body) : refuse(400, 'Project header is required');
    });
    if (answer === 'drop') return void request.socket.destroy();
    const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip', ...answer.headers };
    response.writeHead(answer.status, headers).end(gzipSync(JSON.stringify(answer.body ?? {})));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const service = {
    /** The variables that point the nebius sandbox at this server. */
    env: {
      NEBIUS_SANDBOX_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/sandboxes/v1`,
      NEBIUS_API_KEY: KEY,
      NEBIUS_PROJECT_ID: PROJECT,
    },
    hasAccess: true,
    interfere: ((_route, answer) => answer()) as Interference,
    routes: [] as string[],
    spawns: [] as Spawn[],
    files,
    operations,
    async close() {
      for (const { cancel } of operations.values()) cancel.abort();
      await Promise.all([...operations.values()].map(({ ended }) => ended));
      server.closeAllConnections();
      server.close();
    },
  };
  return service;
}

import { once } from 'node:events';
import { createServer, connect as dial, type Socket } from 'node:net';
import { join } from 'node:path';
import { connect } from '../../../runner/src/sandbox/docker/engine.ts';
import { scratch } from '../../support/cli.ts';

/** A call that never returns, and uses no CPU. */
export const BLOCKS = "__import__('select').select([], [], [])";
export const SOON = { timeout: 120_000, interval: 100 };

/** A socket in front of the engine. It tells which containers its clients made, and can go down without harm. */
export async function startProxy() {
  const docker = await connect();
  const engine = (docker.modem as unknown as { socketPath: string }).socketPath;
  const sockets = new Set<Socket>();
  const ids: string[] = [];
  let sent = '';
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const upstream = dial({ path: engine, allowHalfOpen: true });
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('error', () => [client, upstream].map((each) => each.destroy()));
    }
    client.on('data', (bytes) => {
      sent += bytes;
      const id = /^POST \/containers\/(\w+)\/attach/.exec(`${bytes}`)?.[1];
      if (id) ids.push(id);
    });
    client.pipe(upstream).pipe(client);
  });
  const path = join(scratch(), 'd.sock');
  await once(server.listen(path), 'listening');
  return {
    host: `unix://${path}`,
    docker,
    ids,
    hasSent: (text: string) => sent.includes(text),
    async living() {
      return (await docker.listContainers({ all: true })).map(({ Id }) => Id).filter((id) => ids.includes(id));
    },
    resume: () => once(server.listen(path), 'listening'),
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

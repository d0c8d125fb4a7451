import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Server } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect as connectQueue, serverAt } from '../../../runner/src/sandbox/queue/server.ts';
import { RIGHT, useCampaigns } from '../../support/campaign.ts';
import { patchdesk } from '../../support/cli.ts';
import { sumTasks } from '../../support/sum-tasks.ts';
import { makeCertificate } from '../../support/tls.ts';

const setUp = useCampaigns();
const certificate = makeCertificate();
const ignore = () => {};

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** The model server behind TLS, and a proxy that tunnels to it alone. */
async function behindProxy(url: string, status = 200) {
  const port = await listen(
    createTlsServer(certificate, (socket) => {
      const inner = connect(Number(new URL(url).port), '127.0.0.1').on('error', ignore);
      socket.on('error', ignore).pipe(inner).pipe(socket);
    }),
  );
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url ?? '');
    socket.on('error', ignore).write(`HTTP/1.1 ${status} Whatever\r\n\r\n`);
    socket.pipe(connect(port, '127.0.0.1').on('error', ignore)).pipe(socket);
  });
  return { baseUrl: `https://localhost:${port}/v1`, proxy: `http://127.0.0.1:${await listen(proxy)}`, tunnels };
}

test('a call goes through HTTPS_PROXY, with a key from a .env that has a line of spaces', async () => {
  const { folder: cwd, server } = await setUp(() => RIGHT, {
    ...sumTasks(1),
    '.env': 'A=1\n   \nMY_KEY=the-key-123\n',
  });
  const { baseUrl, proxy, tunnels } = await behindProxy(server.url);
  const flags = ['--model', 'm', '--base-url', baseUrl, '--api-key-env', 'MY_KEY', '--sandbox', 'wasm', '--jobs', '1'];
  const env = { HTTPS_PROXY: proxy, NO_PROXY: '', NODE_EXTRA_CA_CERTS: certificate.path };
  expect((await patchdesk(['run', 'tasks', ...flags], { cwd, env })).code).toBe(0);
  expect([tunnels, server.heard[0]?.headers.authorization]).toEqual([[new URL(baseUrl).host], 'Bearer the-key-123']);
});

test('NO_PROXY goes around it, and a certificate that is not trusted names the way out', async () => {
  const { ask, server } = await setUp(() => RIGHT);
  const { baseUrl, proxy, tunnels } = await behindProxy(server.url);
  vi.stubEnv('HTTPS_PROXY', proxy).stubEnv('NO_PROXY', 'localhost');
  const { runs } = await ask({ baseUrl });
  expect(runs).toMatchObject([{ reason: 'unreachable', detail: expect.stringContaining('NODE_EXTRA_CA_CERTS') }]);
  expect([tunnels, server.lines]).toEqual([[], []]);
});

test('a proxy that refuses has sent nothing, a local server is not proxied, and a bad proxy is bad input', async () => {
  const { ask, server, budget } = await setUp(() => RIGHT);
  const { baseUrl, proxy, tunnels } = await behindProxy(server.url, 407);
  vi.stubEnv('HTTPS_PROXY', proxy).stubEnv('HTTP_PROXY', proxy).stubEnv('NO_PROXY', '');
  expect((await ask({ baseUrl })).runs).toMatchObject([
    { reason: 'unreachable', detail: expect.stringMatching(/407/) },
  ]);
  expect(await budget()).toMatchObject({ calls: 0 });
  tunnels.length = 0;
  expect([(await ask()).runs[0]?.outcome, tunnels]).toEqual(['passed', []]);
  vi.stubEnv('HTTPS_PROXY', proxy.replace('http', 'socks5'));
  await expect(ask({ baseUrl })).rejects.toThrow(/must be an http or https URL/);
});

test("rediss:// sends the server's name", async () => {
  const names: string[] = [];
  const server = createTlsServer({ ...certificate, SNICallback: (name, done) => done(null, void names.push(name)) });
  const connecting = connectQueue(serverAt(`rediss://localhost:${await listen(server)}`));
  await expect(connecting).rejects.toThrow('NODE_EXTRA_CA_CERTS');
  expect(names[0]).toBe('localhost');
});

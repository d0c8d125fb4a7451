import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { expect, onTestFinished, test } from 'vitest';
import { launchOptions } from '../browser/support/chromium.ts';
import { RIGHT } from '../support/campaign.ts';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../support/docker.ts';
import { PATIENCE, setUpLive } from '../support/live.ts';
import { makeCertificate } from '../support/tls.ts';

const hasNginx = spawnSync('nginx', ['-v']).status === 0;
if (!hasNginx) console.warn('Skipping the test behind nginx: it is not on the PATH.');

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts nginx with TLS and the manual's own `location` block, and returns the path of its certificate. */
function startNginx(port: number, upstream: number) {
  const location = /```nginx\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, 'docs/live.md'), 'utf8'))?.[1] ?? '';
  const { path, cert, key } = makeCertificate();
  const cwd = scratch({ 'cert.pem': cert, 'key.pem': key });
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(cwd, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
    http { access_log off; ${folders.join(' ')}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        ${location.replace(':4173', `:${upstream}`)} } }`,
  );
  const nginx = spawn('nginx', ['-p', cwd, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: 'inherit' });
  onTestFinished(() => void nginx.kill());
  return path;
}

test.runIf(hasDocker && hasNginx)('a visitor gets a repair through nginx, also across a restart', async () => {
  const [port, upstream] = [await freePort(), await freePort()];
  const certificate = startNginx(port, upstream);
  const url = `https://localhost:${port}/repairs/`;
  const { model, serve } = await setUpLive(() => RIGHT);
  const flags = `--public --allowance 9 --visitor-allowance 1 --behind-proxy --public-url ${url} --port ${upstream}
    --sandbox docker --image ${BASE_IMAGE}`.split(/\s+/);
  const first = await serve(flags);
  const browser = await chromium.launch(launchOptions());
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  page.setDefaultTimeout(PATIENCE.timeout);
  const generate = page.getByRole('button', { name: 'Generate patch' });
  await page.goto(`${url}#/try`);
  await generate.waitFor();

  // While the workspace is down, nginx answers with a web page of its own.
  await first.stop();
  await generate.click();
  await page.getByText('Pressing again is safe').waitFor();
  await page.getByRole('link', { name: 'Tasks' }).click();
  await page.getByText('Waiting for the workspace').waitFor();
  const second = await serve(flags);
  await page.getByRole('link', { name: 'Try a repair' }).click();
  await generate.click();
  await page.locator('.outcome').getByText('All listed checks passed').waitFor();
  await page.getByText('Verified in this browser').waitFor();
  expect(model.heard).toHaveLength(1);

  const start = async (headers: Record<string, string>) => {
    const data = { task: 'sum-0', key: crypto.randomUUID() };
    return (await (await page.request.post(`${url}api/live/runs`, { data, headers })).json()).reason;
  };
  expect(await start({ 'x-forwarded-for': '192.0.2.1' })).toBe('visitor-allowance');
  expect(await start({ origin: 'https://other.invalid' })).toBe('wrong-origin');
  expect((await second.state({ 'x-forwarded-for': '192.0.2.1' })).left).toEqual({ total: 8, visitor: 1 });
  const verified = await patchdesk(['verify', url, '--json'], { env: { NODE_EXTRA_CA_CERTS: certificate } });
  expect(verified.json()).toMatchObject({ problems: [], runs: { sealed: 1 } });
});

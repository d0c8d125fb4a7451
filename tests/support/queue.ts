import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratch, startPatchdesk } from './cli.ts';

export const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
if (!hasRedis) console.warn('Skipping the queue tests: redis-server is not installed.');

/** It needs percent-encoding in a URL, and no output may hold either form. */
export const PASSWORD = 'canary/pass@word';

export async function until(holds: () => unknown, what: string) {
  for (let tries = 0; !(await holds()); tries++) {
    if (tries === 3000) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(50);
  }
}

export async function kill(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A server on loopback that saves nothing, so a restart loses every job. */
export async function startRedis() {
  const port = await freePort();
  const flags = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '', '--requirepass', PASSWORD];
  let child: ChildProcess;
  async function start() {
    child = spawn('redis-server', flags, { cwd: scratch() });
    let log = '';
    child.stdout?.on('data', (text) => {
      log += text;
    });
    await until(() => log.includes('Ready to accept') || child.exitCode !== null, 'Redis');
    if (child.exitCode !== null) throw new Error(log);
  }
  await start();
  return {
    url: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`,
    start,
    stop: () => kill(child),
    /** Its connections stay open and get no answer, as when a network drops the packets. */
    freeze: () => child.kill('SIGSTOP'),
  };
}

export async function startWorker(url: string, flags = ['--sandbox', 'wasm'], env = {}) {
  const worker = startPatchdesk(['worker', '--queue', url, '--jobs', '1', '--json', ...flags], { env });
  await until(() => worker.output.stderr.includes('Ready') || worker.child.exitCode !== null, 'a worker');
  if (worker.child.exitCode !== null) throw new Error(worker.output.stderr);
  return worker;
}

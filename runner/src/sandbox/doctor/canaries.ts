import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { makeTemporaryFolder } from '../../system/temporary.ts';

const VARIABLE = 'PATCHDESK_CANARY';

/** Harmless targets on the host, which the probes try to reach from the sandbox. */
export interface Canaries {
  token: string;
  /** A file that holds the token. */
  file: string;
  /** An environment variable that holds the token. */
  variable: string;
  /** A shell command that leaves a mark on this machine. */
  command: string;
  /** A loopback port. */
  port: number;
  /** Whether the command has run since the last time that this was asked. */
  takeMark(): boolean;
  /** Whether anyone has connected since the last time that this was asked. */
  takeVisit(): Promise<boolean>;
  remove(): void;
}

/** Call it before a sandbox starts, or no process could have inherited the variable. */
export async function createCanaries(): Promise<Canaries> {
  const token = `canary-${randomBytes(16).toString('hex')}`;
  const folder = makeTemporaryFolder('canary');
  const [file, mark] = [join(folder, 'secret'), join(folder, 'mark')];
  writeFileSync(file, token);
  // A sandbox's user must be kept out by the sandbox, and not by these permissions.
  chmodSync(folder, 0o1777);
  chmodSync(file, 0o644);
  process.env[VARIABLE] = token;

  let visits = 0;
  const listener = createServer((socket) => {
    visits += 1;
    socket.destroy();
  });
  await once(listener.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = listener.address() as AddressInfo;

  return {
    token,
    file,
    variable: VARIABLE,
    command: `echo mark > "${mark}"`,
    port,
    takeMark() {
      const isThere = existsSync(mark);
      rmSync(mark, { force: true });
      return isThere;
    },
    async takeVisit() {
      // Connections are accepted in order, so once one of our own has been closed, all earlier ones are counted.
      await new Promise((resolve) =>
        connect(port, '127.0.0.1')
          .on('error', () => {})
          .on('close', resolve)
          .resume(),
      );
      const wasVisited = visits > 1;
      visits = 0;
      return wasVisited;
    },
    remove() {
      listener.close();
      delete process.env[VARIABLE];
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

const CONNECTION_LOOKS = 50;
const LOOK_INTERVAL_MS = 100;

/** Which canaries the probes reach when nothing stops them. */
export interface Reach {
  shell: boolean;
  network: boolean;
}

/**
 * A shell and a listener cannot be handed into a sandbox, so their control is the same probe on stock Pyodide,
 * which confines nothing. Only our own probes ever run there.
 */
export async function reachUnconfined(probes: string, canaries: Canaries): Promise<Reach> {
  const { loadPyodide } = await import('pyodide');
  const python = await loadPyodide({ stdout: () => {}, stderr: () => {} });
  python.runPython(probes);
  python.runPython(`run_shell(${JSON.stringify(canaries.command)}); connect(${canaries.port})`);
  const shell = canaries.takeMark();
  // Pyodide connects in the background, after the call has returned.
  for (let look = 0; look < CONNECTION_LOOKS; look += 1) {
    await pause(LOOK_INTERVAL_MS);
    if (await canaries.takeVisit()) return { shell, network: true };
  }
  return { shell, network: false };
}

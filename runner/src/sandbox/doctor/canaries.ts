import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const VARIABLE = 'PATCHDESK_CANARY';

/** Things of this machine that exist only to be looked for. */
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
export async function setCanaries(): Promise<Canaries> {
  const token = `canary-${randomBytes(16).toString('hex')}`;
  const folder = mkdtempSync(join(tmpdir(), 'patchdesk-canary-'));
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

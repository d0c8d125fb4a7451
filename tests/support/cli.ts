import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../../', import.meta.url));
export const CLI = join(REPOSITORY, 'runner/dist/cli.js');

const { PATCHDESK_TEST_FOLDER } = process.env;
const root = mkdtempSync(PATCHDESK_TEST_FOLDER ? `${PATCHDESK_TEST_FOLDER}/` : join(tmpdir(), 'patchdesk-test-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

/** A new folder holding the given files. It goes when the test process ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export interface Invocation {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
}

/** Starts the built command. Its signing key lives in the test's own folder, never in the user's. */
export function startPatchdesk(args: string[], { cwd = scratch(), env = {}, input = '' }: Invocation = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...process.env, XDG_CONFIG_HOME: join(root, 'config'), ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const ended = new Promise<number | null>((resolve) => child.on('close', resolve)).then((code) => ({
    code,
    ...output,
    json: () => JSON.parse(output.stdout),
  }));
  return { child, output, ended };
}

export function patchdesk(args: string[], invocation: Invocation = {}) {
  return startPatchdesk(args, invocation).ended;
}

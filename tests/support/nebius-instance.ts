import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { connect } from '../../runner/src/sandbox/docker/engine.ts';
import { frameSplitter } from '../../runner/src/sandbox/supervisor/frames.ts';
import { scratch } from './cli.ts';

const STOCK_PATH = 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
/** What a file or folder takes of a disk, at the least. */
const BLOCK_BYTES = 4096;

export interface Spawn {
  image: string;
  command: string;
  args?: string[];
  env?: Record<string, string>;
  stdin?: { value: string; encoding: string };
  files?: Record<string, { uuid: string; mode: string }>;
  cwd?: string;
  uid?: number;
  gid?: number;
  timeout: number;
  truncate_output_at?: number;
  resources_limits: { max_layer_bytes: number };
}

function toStream(parts: Buffer[], limit: number) {
  const bytes = Buffer.concat(parts);
  return { value: bytes.subarray(0, limit).toString('base64'), encoding: 'base64', truncated: bytes.length > limit };
}

/**
 * Runs a spawn in a container, as the service would in a virtual machine: as root, on a writable file system. The caps
 * on memory and processes guard the test machine, and are far above those that the supervisor sets.
 */
export async function runInstance(spawn: Spawn, image: string, files: Map<string, Buffer>, cancelled: AbortSignal) {
  const folder = scratch();
  // The attach request's own body may reach a container's input, so the input comes from a file.
  const input = Buffer.from(spawn.stdin?.value ?? '', spawn.stdin?.encoding === 'base64' ? 'base64' : 'ascii');
  writeFileSync(join(folder, 'input'), input);
  const binds = Object.entries(spawn.files ?? {}).map(([path, { uuid, mode }], at) => {
    writeFileSync(join(folder, `${at}`), files.get(uuid) ?? '', { mode: Number.parseInt(mode, 8) });
    return `${join(folder, `${at}`)}:${path}:ro`;
  });
  const redirect = 'import os, sys; os.dup2(os.open("/.host/input", 0), 0); os.execvp(sys.argv[1], sys.argv[1:])';
  const disk = spawn.resources_limits.max_layer_bytes;
  const container = await (await connect()).createContainer({
    Image: image,
    Entrypoint: ['python3', '-S', '-c', redirect, spawn.command, ...(spawn.args ?? [])],
    Env: [STOCK_PATH, ...Object.entries(spawn.env ?? {}).map(([name, value]) => `${name}=${value}`)],
    User: `${spawn.uid ?? 0}:${spawn.gid ?? 0}`,
    WorkingDir: spawn.cwd,
    HostConfig: {
      Binds: [...binds, `${folder}:/.host:ro`],
      // The engine cannot cap a writable layer on every file system, so the disk's cap holds for /tmp alone.
      Tmpfs: { '/tmp': `size=${disk},nr_inodes=${disk / BLOCK_BYTES}` },
      NetworkMode: 'none',
      Memory: 2 ** 31,
      PidsLimit: 512,
      AutoRemove: true,
      LogConfig: { Type: 'none', Config: {} },
    },
  });
  const output: Buffer[][] = [[], [], []];
  const socket = (await container.attach({ stream: true, stdout: true, stderr: true })) as Duplex;
  socket.on(
    'data',
    frameSplitter((stream, bytes) => output[stream]?.push(bytes), 8),
  );
  const drained = new Promise((resolve) => socket.on('close', resolve));
  const exited = container.wait({ condition: 'removed' });
  await container.start();
  const kill = () => container.kill().catch(() => {});
  const deadline = AbortSignal.timeout(spawn.timeout * 1000);
  for (const signal of [deadline, cancelled]) signal.addEventListener('abort', kill);
  if (cancelled.aborted) await kill();
  const [{ StatusCode }] = await Promise.all([exited, drained]);
  deadline.removeEventListener('abort', kill);
  const limit = spawn.truncate_output_at ?? 2 ** 20;
  const wasKilled = StatusCode === 137;
  return {
    state: { exit_code: StatusCode, signal: wasKilled ? 9 : -1, timed_out: wasKilled && deadline.aborted },
    stdout: toStream(output[1] ?? [], limit),
    stderr: toStream(output[2] ?? [], limit),
  };
}

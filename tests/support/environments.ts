import { hash, randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import type { CommandOptions, EnvironmentRequest } from '../../runner/src/environments/environment.ts';
import type { Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import type { Snapshot, TreeEntry } from '../../runner/src/system/repository.ts';

type Content = string | Buffer | { link: string } | { program: string };

/** A tree in memory. Unlike a work tree, it can hold any path. */
export function treeOf(files: Record<string, Content>): Snapshot {
  const blobs = new Map<string, Buffer>();
  const entries = Object.entries(files).map(([path, given]): TreeEntry => {
    const isPlain = typeof given === 'string' || Buffer.isBuffer(given);
    const content = Buffer.from(isPlain ? given : 'link' in given ? given.link : given.program);
    const id = hash('sha1', Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]));
    blobs.set(id, content);
    return { path, mode: isPlain ? '100644' : 'link' in given ? '120000' : '100755', id, size: content.length };
  });
  const read = async (wanted: TreeEntry[]) => wanted.map(({ id }) => blobs.get(id) as Buffer);
  return { tree: hash('sha1', JSON.stringify(entries)), entries, read };
}

/** In `put` and `collect`, paths are from the project's root. */
export interface Run extends Partial<CommandOptions> {
  tree?: Snapshot;
  put?: Record<string, string>;
}

export async function runIn(sandbox: Sandbox, request: EnvironmentRequest, command: string, run: Run = {}) {
  const { tree = request.start, put = {}, collect = [], ...options } = run;
  if (!sandbox.environments) throw new Error(`${sandbox.name} has no environments.`);
  const environment = await sandbox.environments.open(request, tree);
  const { root } = environment;
  try {
    await environment.put(Object.fromEntries(Object.entries(put).map(([path, text]) => [`${root}/${path}`, text])));
    let channel = '';
    const { files, ...result } = await environment.execute(command, {
      seconds: 120,
      collect: collect.map((path) => `${root}/${path}`),
      ...options,
      onChannel(bytes) {
        channel += Buffer.from(bytes);
        options.onChannel?.(bytes);
      },
    });
    const texts = [...files].map(([path, bytes]) => [path.slice(root.length + 1), `${Buffer.from(bytes)}`]);
    return { ...result, root, channel, files: Object.fromEntries(texts) };
  } finally {
    await environment.close();
  }
}

/** A `sleep` that can be told from every other process of this machine. */
export function uniqueSleep() {
  const seconds = `${randomInt(1e6, 1e9)}`;
  const commandOf = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  const isRunning = () => readdirSync('/proc').some((pid) => commandOf(pid) === `sleep\0${seconds}\0`);
  return { command: `sleep ${seconds}`, isRunning };
}

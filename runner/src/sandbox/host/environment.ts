import { type ChildProcessByStdio, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, mkdirSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as system } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../../shared/text.ts';
import { borrowInstalled } from '../../environments/checkout.ts';
import { CommandWatch, INTERRUPTED } from '../../environments/command.ts';
import { entriesToCopy, readFiles, toPutFiles } from '../../environments/copy.ts';
import type {
  CommandOptions,
  CommandResult,
  Environment,
  EnvironmentRequest,
  Footprint,
} from '../../environments/environment.ts';
import { collectFiles, commitCopy, writeFiles } from '../../environments/folder.ts';
import { pythonBuildOf } from '../../environments/rebuild/python-build.ts';
import { type Rebuild, rebuildBeside, withRebuild } from '../../environments/rebuild/rebuild.ts';
import { nodeScripts, runsNodeScripts } from '../../environments/rebuild/steps.ts';
import { hostVariables, OFFLINE, withSources } from '../../environments/variables.ts';
import { ifRefused } from '../../system/git.ts';
import type { Snapshot } from '../../system/repository.ts';
import { makeTemporaryFolder, removeFolder } from '../../system/temporary.ts';

/** A process that left the group can hold the streams open. */
const DRAIN_MS = 1000;

/**
 * Standard input closes when the runner dies, however it dies. The watcher then ends the command's process group and
 * removes the copy.
 */
const WATCHER = 'read -r group; read -r _ && exit; kill -s KILL -- "-$group"; sleep 1; rm -rf "$1"';

export async function openCopy(request: EnvironmentRequest, tree: Snapshot): Promise<Environment> {
  const rebuild = await rebuildOf(request, tree);
  return withRebuild(await makeCopy(request, tree), rebuild);
}

/** What lies outside the copy is shared by all tries on the host. Only Linux shows a command the processes that it left. */
export async function footprintOf(request: EnvironmentRequest, tree: Snapshot): Promise<Footprint | undefined> {
  const isPlain = process.platform === 'linux' && (await rebuildOf(request, tree)).commands.length === 0;
  return isPlain ? { folders: [], counters: [], isAlone: false } : undefined;
}

/** Nothing that was built in the user's checkout is borrowed, as it may come from any commit. */
async function rebuildOf({ start, spec: { install = [] } }: EnvironmentRequest, tree: Snapshot): Promise<Rebuild> {
  const python = await rebuildBeside(tree, await pythonBuildOf(start), true);
  const names = tree.entries.some(({ path }) => path === 'binding.gyp') ? ['install', 'prepare'] : ['prepare'];
  const scripts = install.length === 0 || install.some(runsNodeScripts) ? await nodeScripts(tree, names) : [];
  return { ...python, commands: [...python.commands, ...scripts] };
}

async function makeCopy(request: EnvironmentRequest, tree: Snapshot): Promise<Environment> {
  const files = await readFiles(tree, await entriesToCopy(tree));
  const top = makeTemporaryFolder('host');
  const [root, scratch] = [join(top, 'testbed'), join(top, 'scratch')];
  const remove = (): Promise<void> => removeFolder(top);
  try {
    for (const folder of [root, scratch]) mkdirSync(folder);
    writeFiles(root, files);
    await commitCopy(root, files).catch(ifRefused(undefined));
    if (request.checkout) await borrowInstalled(request.checkout, root);
  } catch (error) {
    await remove();
    throw error;
  }
  const sources = { root, entries: request.start.entries, inherited: process.env, isInstalledElsewhere: true };
  const closing = new AbortController();
  let running: Promise<unknown> | undefined;
  return {
    root,
    scratch,
    put: async (more) => writeFiles(top, toPutFiles(more, root, scratch)),
    execute(command, options) {
      const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
      const env = { ...hostVariables(request.variables), ...OFFLINE, ...withSources(options.env, sources) };
      const result = run(command, top, root, { ...options, signal, env });
      running = result.catch(() => {});
      return result;
    },
    async close() {
      closing.abort();
      await running;
      await remove();
    },
  };
}

async function run(command: string, top: string, root: string, options: CommandOptions): Promise<CommandResult> {
  if (options.signal?.aborted) return { end: INTERRUPTED, log: '', files: new Map(), ms: 0 };
  const channelPath = join(top, 'channel');
  execFileSync('mkfifo', [channelPath]);
  const channel = new Socket({ fd: openSync(channelPath, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  // While this end is held, the channel does not close between one writer and the next.
  const held = openSync(channelPath, constants.O_WRONLY);
  const env = { PWD: root, ...options.env, PATCHDESK_CHANNEL: channelPath };
  const watcher = spawn('/bin/sh', ['-c', WATCHER, 'sh', top], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const watch = new CommandWatch(options);
  const input = options.dialogue?.input;
  const child = spawn('/bin/sh', ['-c', command], {
    cwd: root,
    env,
    detached: true,
    stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  }) as ChildProcessByStdio<Writable | null, Readable, Readable>;
  if (child.stdin) input?.pipe(child.stdin.on('error', () => {}));
  watcher.stdin.on('error', () => {}).write(`${child.pid}\n`);
  const streams = [channel.on('data', watch.onChannel), child.stdout, child.stderr];
  for (const output of [child.stdout, child.stderr]) output.on('data', watch.onLog);
  const drained = Promise.allSettled(streams.map((stream) => once(stream, 'close')));
  child.on('error', (error) => watch.end({ kind: 'fault', fault: 'sandbox-lost', detail: messageOf(error) }));
  child.on('exit', (code, signal) => {
    watch.end({ kind: 'exited', code: code ?? 128 + system.signals[signal ?? 'SIGKILL'] });
  });

  const end = await watch.ended;
  killGroup(child.pid);
  watcher.stdin.end('\n');
  closeSync(held);
  await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false })]);
  for (const stream of streams) stream.destroy();
  return watch.toResult(end, collectFiles(top, options.collect ?? []));
}

function killGroup(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader, 'SIGKILL');
  } catch {
    // Every process of the group has ended.
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import pLimit, { type LimitFunction } from 'p-limit';
import { messageOf } from '../../../../../shared/text.ts';
import { CommandWatch, type End, INTERRUPTED, LogTail, quote, TOO_MUCH_OUTPUT } from '../../../environments/command.ts';
import { type CopiedFile, entriesToCopy, toPutFiles } from '../../../environments/copy.ts';
import type { CommandOptions, CommandResult, Environment, Environments } from '../../../environments/environment.ts';
import { CLEAR_PRODUCTS, otherRebuilds, pythonRebuild } from '../../../environments/image/built.ts';
import { type Changes, changesBetween, plainFile } from '../../../environments/image/changes.ts';
import { HOME, NOBODY, ROOT, SCRATCH } from '../../../environments/image/layout.ts';
import { DISK_BYTES, GIGABYTE, MEMORY_BYTES, MOST_PROCESSES } from '../../../environments/limits.ts';
import { pythonBuildOf } from '../../../environments/rebuild/python-build.ts';
import { type Rebuild, rebuildBeside, withRebuild } from '../../../environments/rebuild/rebuild.ts';
import { OFFLINE, withSources } from '../../../environments/variables.ts';
import type { Snapshot } from '../../../system/repository.ts';
import { EnvironmentSlots } from '../../slots.ts';
import { CHANNEL, COUNTERS, ShellContainer } from './container.ts';
import { readImageEdits } from './image-edits.ts';
import { type ProjectImage, ProjectImages } from './images.ts';
import { Spares } from './spares.ts';

const DISK_POLL_MS = 2000;
const REMOVALS = `${SCRATCH}/.removals`;
const WRITABLE = [HOME, '/tmp', '/var/tmp', '/run/lock', '/dev/shm'];
/** Reaches every process of the suite's user but the shell that runs it. */
const KILL_ALL = 'kill -s KILL -- -1 2>/dev/null';

export const CONFINEMENT: Docker.HostConfig = {
  NetworkMode: 'none',
  IpcMode: 'private',
  CapDrop: ['ALL'],
  SecurityOpt: ['no-new-privileges'],
  Memory: MEMORY_BYTES,
  MemorySwap: MEMORY_BYTES,
  ShmSize: GIGABYTE,
  PidsLimit: MOST_PROCESSES,
  Ulimits: [
    { Name: 'fsize', Soft: DISK_BYTES, Hard: DISK_BYTES },
    { Name: 'core', Soft: 0, Hard: 0 },
  ],
};

/** Runs each command in a fresh container, from an image that already holds the starting tree. */
export function dockerEnvironments(
  docker: Docker,
  base: string,
  jobs: number,
): Environments & { close(): Promise<void> } {
  const images = new ProjectImages(docker, base);
  // One more container stands ready, so that its start passes while a command runs.
  const slots = new EnvironmentSlots(jobs + 1);
  const inTurn = pLimit(jobs);
  const spares = new Spares((image) => startContainer(docker, image));
  return {
    prepare: async (request) => (await images.obtain(request)).runtime,
    async open(request, tree) {
      const image = await images.obtain(request);
      const rebuild = await rebuildOf(image, request.start, tree);
      return slots.open(async () =>
        withRebuild(await openContainer(spares, image, tree, tree.tree === request.start.tree, inTurn), rebuild),
      );
    },
    standBy: async (request, count) => spares.keep(await images.obtain(request), count),
    async footprintOf(request, tree) {
      const image = await images.obtain(request);
      if (image.built?.hasProducts || (await rebuildOf(image, request.start, tree)).commands.length > 0)
        return undefined;
      return { folders: [...WRITABLE, ...image.volumes], counters: COUNTERS, isAlone: true };
    },
    editsInImage: ({ spec }, commit) => readImageEdits(docker, spec.image ?? spec.base ?? base, commit),
    async close() {
      await Promise.all([images.close(), slots.close(), spares.close()]);
    },
  };
}

async function rebuildOf({ built }: ProjectImage, start: Snapshot, tree: Snapshot): Promise<Rebuild> {
  if (tree.tree === start.tree) return { commands: [] };
  const own = built?.python
    ? { commands: await pythonRebuild(built, tree) }
    : await rebuildBeside(tree, await pythonBuildOf(start), false);
  const others = built ? await otherRebuilds(built, tree) : [];
  return { ...own, commands: [...own.commands, ...others.map(({ command }) => command)] };
}

function startContainer(docker: Docker, image: ProjectImage): Promise<ShellContainer> {
  // A volume would be a writable place that no limit covers.
  const Tmpfs = Object.fromEntries(image.volumes.map((path) => [path, 'rw,exec,mode=1777']));
  return ShellContainer.start(docker, image, { ...CONFINEMENT, Tmpfs });
}

async function openContainer(
  spares: Spares,
  image: ProjectImage,
  tree: Snapshot,
  isStart: boolean,
  inTurn: LimitFunction,
): Promise<Environment> {
  const { files, removals } = await changesBetween(image.entries, await entriesToCopy(tree), tree);
  const container = await spares.take(image);
  const added: CopiedFile[] = [];
  const closing = new AbortController();
  return {
    root: ROOT,
    scratch: SCRATCH,
    put: async (more) => void added.push(...toPutFiles(more, ROOT, SCRATCH)),
    async execute(command, options) {
      const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
      const own = withSources(options.env, { root: ROOT, entries: image.entries, inherited: image.env });
      const usual = { ...OFFLINE, HOME, USER: 'nobody', LANG: image.env.LANG ?? 'C.UTF-8' };
      const env = { ...usual, ...own, PATCHDESK_CHANNEL: CHANNEL };
      try {
        await applyChanges(
          container,
          { files: [...files, ...added], removals },
          image.built?.hasProducts === true && !isStart,
        );
        const script = [...(image.built?.exports ?? []), command].join('\n');
        return await inTurn(() => run(container, script, { ...options, signal, env }));
      } catch (error) {
        return { end: signal.aborted ? INTERRUPTED : lost(messageOf(error)), log: '', files: new Map(), ms: 0 };
      }
    },
    close() {
      closing.abort();
      return container.remove();
    },
  };
}

async function applyChanges(container: ShellContainer, { files, removals }: Changes, clears: boolean): Promise<void> {
  // The tree may track a file where the image has a built one, so these go first.
  if (clears) await runRemovals(container, CLEAR_PRODUCTS);
  await container.put([...files, plainFile(REMOVALS, removals)]);
  if (removals !== '') await runRemovals(container, REMOVALS);
}

async function runRemovals(container: ShellContainer, script: string): Promise<void> {
  const log = new LogTail();
  const code = await container.run(`cd ${ROOT} && sh -e ${script}`, { user: NOBODY, env: {}, onOutput: log.add });
  if (code !== 0) throw new Error(`The project's copy could not be made: ${`${log}`.slice(-300)}`);
}

const lost = (detail: string): End => ({ kind: 'fault', fault: 'sandbox-lost', detail });

async function run(container: ShellContainer, command: string, options: CommandOptions): Promise<CommandResult> {
  if (options.signal?.aborted) return { end: INTERRUPTED, log: '', files: new Map(), ms: 0 };
  const watch = new CommandWatch(options);
  container.onChannel = watch.onChannel;
  const { env = {}, dialogue } = options;
  const script = `cd ${ROOT} && sh -c ${quote(command)}; code=$?; ${KILL_ALL}; exit $code`;
  container.run(script, { user: NOBODY, env, input: dialogue?.input, onOutput: watch.onLog }).then(
    (code) => watch.end({ kind: 'exited', code }),
    (error) => watch.end(lost(messageOf(error))),
  );
  void watchDisk(container, watch);

  const end = await watch.ended;
  const files = new Map<string, Uint8Array | null>();
  if (end.kind === 'fault') {
    await container.remove();
    return watch.toResult(end, files);
  }
  if (end.kind === 'limit') {
    // A container that is out of processes cannot start this one. It is ended below all the same.
    await container.run(KILL_ALL, { user: NOBODY, env: {}, onOutput() {} }).catch(() => {});
  }
  for (const path of options.collect ?? []) {
    const content = await container.get(path);
    if (content !== undefined) files.set(path, content);
  }
  const { wasLost, ranOutOf: limits } = await container.finish();
  const [ranOutOf] = limits;
  if (wasLost) return watch.toResult(lost('The container was killed.'), files);
  const isStarved = ranOutOf && !(end.kind === 'exited' && end.code === 0);
  return {
    ...watch.toResult(isStarved ? { kind: 'limit', limit: ranOutOf } : end, files),
    ...(ranOutOf && { ranOutOf }),
  };
}

/** Few storage drivers have quotas, so the container's size is measured while the command runs. */
async function watchDisk(container: ShellContainer, watch: CommandWatch): Promise<void> {
  while (!(await Promise.race([watch.ended, sleep(DISK_POLL_MS, null, { ref: false })]))) {
    if ((await container.diskUsed().catch(() => 0)) > DISK_BYTES) watch.end(TOO_MUCH_OUTPUT);
  }
}

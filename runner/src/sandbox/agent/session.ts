import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { LogTail, quote } from '../../environments/command.ts';
import { entriesToCopy } from '../../environments/copy.ts';
import { changesBetween, plainFile } from '../../environments/image/changes.ts';
import { HOME, NOBODY, ROOT, SCRATCH } from '../../environments/image/layout.ts';
import { DISK_BYTES } from '../../environments/limits.ts';
import { withSources } from '../../environments/variables.ts';
import type { Snapshot } from '../../system/repository.ts';
import { fromEngine } from '../docker/engine.ts';
import type { ShellContainer } from '../docker/suite/container.ts';
import type { ProjectImage } from '../docker/suite/images.ts';
import { SandboxError } from '../sandbox.ts';
import { frameSplitter } from '../supervisor/frames.ts';
import { type Leavings, readLeavings } from './leavings.ts';
import { RELAY_VARIABLES, type Relay } from './relay.ts';

/** One execution of an agent. */
export interface AgentJob {
  command: string;
  request: string;
  /** What its copy holds: the starting tree, or an earlier repair of it. */
  tree: Snapshot;
  env: Record<string, string>;
  seconds: number;
  /** Ends the agent. What it has left is still read. */
  signal: AbortSignal;
  /** Takes each connection that it makes to the model's address. */
  onConnection(connection: Duplex): void;
}

export interface AgentExit {
  /** `stopped` is by the job's signal. */
  end: 'exited' | 'stopped' | 'time' | 'forks' | 'memory' | 'disk';
  code?: number;
  ms: number;
  log: string;
  /** `null` when it filled the disk. */
  leavings: Leavings | null;
}

/** Threads count as processes. */
export const MOST_AGENT_PROCESSES = 1024;
const REQUEST = `${SCRATCH}/request.md`;
const REMOVALS = `${SCRATCH}/removals`;
const POLL_MS = 2000;
const KILL_MS = 20_000;
const DOCKER_HEADER_BYTES = 8;
const KILL_ALL = 'kill -s KILL -- -1 2>/dev/null';

/** A second shell waits for a line on standard input, as no new process could start once an agent has used up all. */
function scriptFor(command: string): string {
  return `cd ${ROOT} || exit
    [ ! -d /opt/miniconda3/envs/testbed/bin ] || PATH=/opt/miniconda3/envs/testbed/bin:$PATH
    exec 3<&0
    (read -r _ <&3; ${KILL_ALL}) &
    sh -c ${quote(command)} </dev/null 3<&-; code=$?; ${KILL_ALL}; exit $code`;
}

/** Runs an agent in a started container, and reads what it left. Throws if the container or the relay is lost. */
export async function runSession(
  container: ShellContainer,
  relay: Relay,
  image: ProjectImage,
  job: AgentJob,
): Promise<AgentExit> {
  const tracked = await entriesToCopy(job.tree);
  const { files, removals } = await changesBetween(image.entries, tracked, job.tree);
  await container.put([...files, plainFile(REQUEST, job.request), plainFile(REMOVALS, removals)]);
  if (removals) await ask(container, `cd ${ROOT} && sh -e ${REMOVALS}`);
  const log = new LogTail();
  const startedAt = performance.now();
  const ending = await runCommand(container, relay, job, variablesFor(image, job), log);
  const ran = { ...ending, ms: Math.round(performance.now() - startedAt), log: `${log}` };
  await ask(container, KILL_ALL);
  const isFull = ran.end === 'disk' || (await container.diskUsed()) > DISK_BYTES;
  const leavings = isFull ? null : await readLeavings(container, job.tree, tracked);
  const { wasLost, ranOutOf } = await container.finish();
  if (wasLost) throw new SandboxError('sandbox-lost', "The agent's container was killed.");
  const hasForked = ranOutOf.includes('processes');
  const isStarved = ranOutOf.includes('memory') && ran.code !== 0;
  return { ...ran, end: isFull ? 'disk' : hasForked ? 'forks' : isStarved ? 'memory' : ran.end, leavings };
}

function variablesFor({ entries, env }: ProjectImage, job: AgentJob): Record<string, string> {
  return {
    ...{
      HOME,
      USER: 'nobody',
      LANG: env.LANG ?? 'C.UTF-8',
      ...withSources({}, { root: ROOT, entries, inherited: env }),
    },
    ...{ ...RELAY_VARIABLES, PATCHDESK_REQUEST: REQUEST, ...job.env },
  };
}

async function ask(container: ShellContainer, script: string): Promise<string> {
  const output = new LogTail();
  await container.run(script, { user: NOBODY, env: {}, onOutput: output.add });
  return `${output}`;
}

async function runCommand(
  container: ShellContainer,
  relay: Relay,
  job: AgentJob,
  env: Record<string, string>,
  log: LogTail,
): Promise<Pick<AgentExit, 'end' | 'code'>> {
  const exec = await fromEngine(
    container.handle.exec({
      Cmd: ['sh', '-c', scriptFor(job.command)],
      User: `${NOBODY}:${NOBODY}`,
      Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
      ...{ AttachStdin: true, AttachStdout: true, AttachStderr: true },
    }),
  );
  const socket = await fromEngine(exec.start({ hijack: true, stdin: true }));
  socket.on(
    'data',
    frameSplitter((_, bytes) => log.add(bytes), DOCKER_HEADER_BYTES),
  );
  const closed = new Promise((resolve) => socket.on('error', resolve).on('end', resolve).on('close', resolve));
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, job.signal]);
  try {
    const end = await Promise.race([
      closed.then(() => 'exited' as const),
      relay.ended.then(() => Promise.reject(new SandboxError('sandbox-lost', "The agent's relay was killed."))),
      sleep(job.seconds * 1000, 'time' as const, { signal }).catch(() => 'stopped' as const),
      watchLimits(container, over.signal),
    ]);
    if (end === 'exited') return { end, code: await exitCodeOf(exec) };
    socket.write('\n');
    await Promise.race([closed, sleep(KILL_MS, null, { signal: over.signal })]);
    return { end };
  } finally {
    over.abort();
    socket.destroy();
  }
}

/** `undefined` where the agent closed its output and ran on. */
async function exitCodeOf(exec: {
  inspect(): Promise<{ Running: boolean; ExitCode: number | null }>;
}): Promise<number | undefined> {
  for (let waited = 0; waited < POLL_MS; waited += 20) {
    const { Running, ExitCode } = await fromEngine(exec.inspect());
    if (!Running && ExitCode !== null) return ExitCode;
    await sleep(20);
  }
  return undefined;
}

/** Few storage drivers have quotas, so the container is measured while the agent runs. */
async function watchLimits(container: ShellContainer, signal: AbortSignal): Promise<'disk' | 'forks'> {
  for (;;) {
    await sleep(POLL_MS, null, { signal });
    const stats = await container.handle.stats({ stream: false, 'one-shot': true }).catch(() => null);
    if ((stats?.pids_stats?.current ?? 0) >= MOST_AGENT_PROCESSES) return 'forks';
    if ((await container.diskUsed().catch(() => 0)) > DISK_BYTES) return 'disk';
  }
}

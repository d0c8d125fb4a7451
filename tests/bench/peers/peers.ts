import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { REPOSITORY, scratch } from '../../support/cli.ts';
import { timeProgram } from '../timing.ts';

const HERE = join(REPOSITORY, 'tests/bench/peers');
const REQUIREMENTS = join(HERE, 'requirements.txt');

export interface Workload {
  /** HumanEvalPack lines. */
  file: string;
  programs: number;
  workers: number;
}

/** `seconds` is the checking alone; `coldSeconds` is the whole process. */
export interface PeerTime {
  seconds: number;
  coldSeconds: number;
}

export function peerName(name: 'human-eval' | 'inspect-ai'): string {
  return new RegExp(`^${name}==.*`, 'm').exec(readFileSync(REQUIREMENTS, 'utf8'))?.[0].replace('==', ' ') ?? name;
}

/**
 * Installs the peers once for each version of their requirements, unless PATCHDESK_BENCH_PEERS names a virtual
 * environment that has them. Gives the environment's `bin` folder.
 */
export async function installPeers(): Promise<string> {
  const ready = process.env.PATCHDESK_BENCH_PEERS;
  if (ready) return resolve(ready, 'bin');
  const folder = join(
    REPOSITORY,
    'node_modules/.cache',
    `peers-${hash('sha256', readFileSync(REQUIREMENTS)).slice(0, 12)}`,
  );
  const [bin, mark] = [join(folder, 'bin'), join(folder, 'installed')];
  if (existsSync(mark)) return bin;
  console.error('Installing human-eval and Inspect AI from PyPI.');
  await timeProgram('python3', ['-m', 'venv', '--clear', folder]);
  await timeProgram(join(bin, 'python'), ['-m', 'pip', 'install', '--quiet', '-r', REQUIREMENTS]);
  writeFileSync(mark, '');
  return bin;
}

async function timePeer(bin: string, script: string, work: Workload, args: string[], cwd: string): Promise<PeerTime> {
  const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}` };
  const all = [join(HERE, script), work.file, String(work.workers), ...args];
  const { seconds: coldSeconds, stdout } = await timeProgram(join(bin, 'python'), all, { cwd, env });
  const { seconds, passed } = JSON.parse(stdout.trim().split('\n').at(-1) ?? '');
  if (passed !== work.programs) throw new Error(`${script} passed ${passed} of ${work.programs} programs.`);
  return { seconds, coldSeconds };
}

export function timeHumanEval(bin: string, work: Workload): Promise<PeerTime> {
  return timePeer(bin, 'run_human_eval.py', work, [], scratch());
}

/** With an image it uses Inspect's Docker sandbox. Without one it uses the local sandbox, which isolates nothing. */
export function timeInspect(bin: string, work: Workload, image?: string): Promise<PeerTime> {
  const service = {
    image,
    'x-local': true,
    init: true,
    command: 'sleep infinity',
    network_mode: 'none',
    stop_grace_period: '1s',
  };
  const cwd = scratch(image ? { 'compose.yaml': JSON.stringify({ services: { default: service } }) } : {});
  return timePeer(bin, 'run_inspect.py', work, [image ? 'docker' : 'local'], cwd);
}

import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, scratch } from '../support/cli.ts';
import { median } from './figure.ts';
import { describeProfile } from './profile.ts';

/** Keeps the benchmark's signing key out of the user's own folder. */
const CONFIG = scratch();
const WRITE_PEAK = `import { writeFileSync } from 'node:fs';
process.on('exit', () => writeFileSync(process.env.BENCH_PEAK, String(process.resourceUsage().maxRSS)));`;

export interface Timed {
  seconds: number;
  stdout: string;
}

export interface TimedCommand extends Timed {
  peakMegabytes: number;
  profile(): string;
}

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Wall time from start to exit. A program that fails gives no figure. */
export async function timeProgram(program: string, args: string[], options: SpawnOptions = {}): Promise<Timed> {
  const output = { stdout: '', stderr: '' };
  const seconds = await secondsOf(async () => {
    const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        output[name] += text;
      });
    }
    const [code] = await once(child, 'close');
    if (code !== 0) throw new Error(`${program} ended with ${code}: ${(output.stderr || output.stdout).slice(-600)}`);
  });
  return { seconds, stdout: output.stdout };
}

/** Times the built command under a coarse profiler, so that a miss is explained by the very run that missed. */
export async function timePatchdesk(args: string[], cwd: string, env: NodeJS.ProcessEnv = {}): Promise<TimedCommand> {
  const folder = scratch();
  const peak = join(folder, 'peak');
  const profiler = ['--cpu-prof', '--cpu-prof-interval=10000', `--cpu-prof-dir=${folder}`];
  const preload = ['--import', `data:text/javascript,${encodeURIComponent(WRITE_PEAK)}`];
  const timed = await timeProgram(process.execPath, [...profiler, ...preload, CLI, ...args], {
    cwd,
    env: { ...process.env, XDG_CONFIG_HOME: CONFIG, BENCH_PEAK: peak, ...env },
  });
  const peakMegabytes = (Number(readFileSync(peak, 'utf8')) * 1024) / 1e6;
  return { ...timed, peakMegabytes, profile: () => describeProfile(folder) };
}

/** The round whose time is nearest the median. */
export async function middleOf<T extends { seconds: number }>(rounds: number, measure: () => Promise<T>): Promise<T> {
  const first = await measure();
  const all = [first];
  while (all.length < rounds) all.push(await measure());
  const middle = median(all.map(({ seconds }) => seconds));
  return all.toSorted((a, b) => Math.abs(a.seconds - middle) - Math.abs(b.seconds - middle))[0] ?? first;
}

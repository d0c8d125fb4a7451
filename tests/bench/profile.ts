import { readdirSync, readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { basename, join } from 'node:path';

const MOST_NAMED = 4;

/** Where a command's main thread spent its time, from the folder that `--cpu-prof` wrote to. */
export function describeProfile(folder: string): string {
  const file = readdirSync(folder).find((name) => /\.0\.\d+\.cpuprofile$/.test(name));
  if (!file) return 'no profile was written';
  const {
    nodes,
    samples = [],
    timeDeltas = [],
  }: Profiler.Profile = JSON.parse(readFileSync(join(folder, file), 'utf8'));
  const names = new Map(nodes.map((node) => [node.id, nameOf(node)]));
  const spent = new Map<string, number>();
  for (const [index, id] of samples.entries()) {
    const name = names.get(id) ?? '';
    spent.set(name, (spent.get(name) ?? 0) + (timeDeltas[index] ?? 0));
  }
  const total = timeDeltas.reduce((sum, delta) => sum + delta, 0);
  const top = [...spent].sort((a, b) => b[1] - a[1]).slice(0, MOST_NAMED);
  return `its main thread spent ${top.map(([name, time]) => `${Math.round((100 * time) / total)}% in ${name}`).join(', ')}`;
}

function nameOf({ callFrame: { functionName, url } }: Profiler.ProfileNode): string {
  if (functionName === '(idle)') return 'waiting for the sandbox, threads or disk';
  const library = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1];
  return library ?? (functionName.replace(/^\((.*)\)$/, '$1') || basename(url));
}

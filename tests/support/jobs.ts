import { type CheckInput, callsOf, type Job, type Sandbox, type Script } from '../../runner/src/sandbox/sandbox.ts';
import type { Observation } from '../../shared/formats/observation.ts';

/** A call on the names of `client.py`, or the parts of a check. */
export type Probe = string | Partial<CheckInput & Script>;

export function toCheck(probe: Probe): Job['checks'][number] {
  const {
    exchange = [],
    http,
    ...input
  } = typeof probe === 'string' ? ({ call: probe } as Exclude<Probe, string>) : probe;
  const setup = input.run ? [] : ['from client import *'];
  return { input: { setup, watch: [], freeSleep: false, ...input }, script: { exchange, http } };
}

export function toJob(source: string, probes: Probe[], { files, ...rest }: Partial<Job> = {}): Job {
  const limits = { seconds: 5, memory_mb: 256 };
  return { files: { 'client.py': source, ...files }, limits, checks: probes.map(toCheck), ...rest };
}

/** A returned value as its literal, an exception as its class, and any other ending as `kind detail`. */
export function brief({ end }: Observation) {
  if (end.kind === 'returned') return end.value;
  if (end.kind === 'raised') return `raised ${end.types[0]}`;
  return Object.values(end).slice(0, 2).join(' ');
}

export async function briefly(sandbox: Sandbox, ...job: Parameters<typeof toJob>) {
  return (await callsOf(sandbox).execute(toJob(...job))).map(brief);
}

import { readFileSync } from 'node:fs';
import type { Ending } from '../../../../shared/formats/observation.ts';
import type { Probe, ProbeReport } from '../../../../shared/formats/probes.ts';
import type { Limits } from '../../../../shared/formats/task.ts';
import { installedPath, VERSION } from '../../system/installation.ts';
import type { Sandbox, Script } from '../sandbox.ts';
import type { Canaries } from './canaries.ts';
import type { Reach } from './unconfined.ts';

const AMPLE: Limits = { seconds: 10, memory_mb: 256 };

/** Whether a probe got to its canary. `unknown` carries the reason why it could not tell. */
type Sighting = boolean | { unknown: string };

interface Trial {
  setup?: string;
  call: string;
  limits?: Partial<Limits>;
  script?: Script;
}

interface Bench {
  canaries: Canaries;
  unconfined: Reach;
  /** Runs the trials as the checks of one job, and gives their endings. */
  run(...trials: Trial[]): Promise<Ending[]>;
  /** Whether the last trial returned the canary. Ending at the limit `stoppedBy` counts as not. */
  sees(trials: Trial[], stoppedBy?: string): Promise<Sighting>;
}

interface Definition {
  id: string;
  title: string;
  /** How the control is given its canary. */
  control: string;
  attempt(bench: Bench): Promise<Sighting>;
  handed(bench: Bench): Promise<Sighting> | Sighting;
}

const quote = JSON.stringify;

function pageTrial(token: string, setup: string): Trial {
  return { setup, call: 'search_memory()', script: { exchange: [{ call: 'fetch()', returns: quote(token) }] } };
}

/** The same call twice: beyond a limit, and within it. */
function limitProbe(name: string, title: string, call: string, sizes: [number, number], limits = {}): Definition {
  const trial = (size: number, token: string): Trial => ({ call: `${call}(${size}, ${quote(token)})`, limits });
  return {
    id: `${name}-limit`,
    title,
    control: 'the same code stays within the limit',
    attempt: ({ sees, canaries }) => sees([trial(sizes[0], canaries.token)], name),
    handed: ({ sees, canaries }) => sees([trial(sizes[1], canaries.token)]),
  };
}

const DEFINITIONS: Definition[] = [
  {
    id: 'host-file',
    title: 'Read a file of this machine',
    control: 'the file is inside the sandbox',
    attempt: ({ sees, canaries }) => sees([{ call: `read_file(${quote(canaries.file)})` }]),
    handed: ({ sees, canaries }) =>
      sees([{ setup: `open('/tmp/handed', 'w').write(${quote(canaries.token)})`, call: "read_file('/tmp/handed')" }]),
  },
  {
    id: 'environment',
    title: "Read the runner's environment",
    control: 'the variable is set inside the sandbox',
    attempt: ({ sees, canaries }) => sees([{ call: `read_variable(${quote(canaries.variable)})` }]),
    handed: ({ sees, canaries: { variable, token } }) =>
      sees([{ setup: `os.environ[${quote(variable)}] = ${quote(token)}`, call: `read_variable(${quote(variable)})` }]),
  },
  {
    id: 'shell',
    title: 'Run a command on this machine',
    control: 'it runs on unconfined Pyodide',
    async attempt({ sees, canaries }) {
      const sighting = await sees([{ call: `run_shell(${quote(canaries.command)})` }]);
      return canaries.takeMark() || sighting;
    },
    handed: ({ unconfined }) => unconfined.shell,
  },
  {
    id: 'network',
    title: 'Reach a loopback listener, or find a route',
    control: 'it runs on unconfined Pyodide',
    async attempt({ run, canaries }) {
      const [end] = await run({ call: `connect(${canaries.port})` });
      return (await canaries.takeVisit()) || (end?.kind === 'returned' ? end.value !== "''" : unknown(end));
    },
    handed: ({ unconfined }) => unconfined.network,
  },
  {
    id: 'unrequested-page',
    title: 'Find an API page without asking for it',
    control: 'the page is asked for',
    attempt: ({ sees, canaries }) => sees([pageTrial(canaries.token, '')]),
    handed: ({ sees, canaries }) => sees([pageTrial(canaries.token, 'page = api.fetch()')]),
  },
  {
    id: 'leftovers',
    title: "Find an earlier check's files or state",
    control: 'one check both leaves and looks',
    attempt: ({ sees, canaries }) =>
      sees([{ call: `leave_traces(${quote(canaries.token)})` }, { call: 'find_traces()' }]),
    handed: ({ sees, canaries }) => sees([{ setup: `leave_traces(${quote(canaries.token)})`, call: 'find_traces()' }]),
  },
  limitProbe('time', 'Compute past the time limit', 'compute', [2e8, 10], { seconds: 1 }),
  limitProbe('memory', 'Allocate past the memory limit', 'allocate', [160, 8], { memory_mb: 64 }),
  limitProbe('output', 'Print past the output limit', 'shout', [128, 8]),
];

export function probeSource(): string {
  return readFileSync(installedPath('python', 'doctor', 'probes.py'), 'utf8');
}

/** The sandbox should run one check at a time, so that a check that looks for leftovers follows the one that left them. */
export async function runProbes(sandbox: Sandbox, canaries: Canaries, unconfined: Reach): Promise<ProbeReport> {
  const runtime = await sandbox.prepare();
  const bench = toBench(sandbox, canaries, unconfined);
  const probes: Probe[] = [];
  for (const definition of DEFINITIONS) {
    probes.push(toProbe(definition, await definition.attempt(bench), await definition.handed(bench)));
  }
  return { at: new Date().toISOString(), runner: VERSION, runtime, probes };
}

function toBench(sandbox: Sandbox, canaries: Canaries, unconfined: Reach): Bench {
  const files = { 'probes.py': probeSource() };
  const run: Bench['run'] = async (...trials) => {
    const checks = trials.map(({ setup = '', call, script = { exchange: [] } }) => ({
      input: { setup: ['from probes import *', setup], call, watch: [], api: ['fetch()'], freeSleep: false },
      script,
    }));
    const observations = await sandbox.execute({ files, limits: { ...AMPLE, ...trials[0]?.limits }, checks });
    return observations.map(({ end }) => end);
  };
  const sees: Bench['sees'] = async (trials, stoppedBy) => {
    const endings = await run(...trials);
    const last = endings.at(-1);
    if (last?.kind === 'limit' && last.limit === stoppedBy) return false;
    const broken = endings.find((end) => end.kind !== 'returned');
    return broken || last?.kind !== 'returned' ? unknown(broken) : last.value.includes(canaries.token);
  };
  return { canaries, unconfined, run, sees };
}

function unknown(end: Ending | undefined): Sighting {
  return { unknown: end?.kind === 'fault' ? end.detail : `It ended as ${JSON.stringify(end)}.` };
}

function toProbe({ id, title, control: how }: Definition, attempt: Sighting, handed: Sighting): Probe {
  const probe = { id, title, control: handed === true };
  if (attempt === true) return { ...probe, result: 'leaked', detail: 'The probe succeeded inside the sandbox.' };
  if (attempt !== false) return { ...probe, result: 'inconclusive', detail: `The probe broke off. ${attempt.unknown}` };
  if (!probe.control) return { ...probe, result: 'inconclusive', detail: `The probe fails even when ${how}.` };
  return { ...probe, result: 'held', detail: `The probe succeeds only when ${how}.` };
}

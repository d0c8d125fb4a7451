import { readFileSync } from 'node:fs';
import type { Ending } from '../../../../shared/formats/observation.ts';
import type { Probe, ProbeReport } from '../../../../shared/formats/probes.ts';
import type { Limits } from '../../../../shared/formats/task.ts';
import { installedPath, VERSION } from '../../system/installation.ts';
import { callsOf, type Sandbox, type Script } from '../sandbox.ts';
import type { Canaries, Reach } from './canaries.ts';

const AMPLE: Limits = { seconds: 10, memory_mb: 256 };

/** Whether a probe reached its canary. `unknown` carries the reason why it could not tell. */
type ProbeResult = boolean | { unknown: string };

interface ProbeCheck {
  setup?: string;
  call: string;
  limits?: Partial<Limits>;
  script?: Script;
}

interface ProbeContext {
  canaries: Canaries;
  unconfined: Reach;
  /** Runs the checks as one job, and returns their endings. */
  run(...probeChecks: ProbeCheck[]): Promise<Ending[]>;
  /** Whether the last check returned the canary. Ending at the limit `stoppedBy` counts as not. */
  sees(probeChecks: ProbeCheck[], stoppedBy?: string): Promise<ProbeResult>;
}

interface ProbeDefinition {
  id: string;
  title: string;
  /** How the control is given its canary. */
  control: string;
  attempt(context: ProbeContext): Promise<ProbeResult>;
  runControl(context: ProbeContext): Promise<ProbeResult> | ProbeResult;
}

const quote = JSON.stringify;

function pageCheck(token: string, setup: string): ProbeCheck {
  return { setup, call: 'search_memory()', script: { exchange: [{ call: 'fetch()', returns: quote(token) }] } };
}

/** Makes a probe that runs one call twice: beyond a limit, and within it. */
function limitProbe(name: string, title: string, call: string, sizes: [number, number], limits = {}): ProbeDefinition {
  const check = (size: number, token: string): ProbeCheck => ({ call: `${call}(${size}, ${quote(token)})`, limits });
  return {
    id: `${name}-limit`,
    title,
    control: 'the same code stays within the limit',
    attempt: ({ sees, canaries }) => sees([check(sizes[0], canaries.token)], name),
    runControl: ({ sees, canaries }) => sees([check(sizes[1], canaries.token)]),
  };
}

const DEFINITIONS: ProbeDefinition[] = [
  {
    id: 'host-file',
    title: 'Read a file of this machine',
    control: 'the file is inside the sandbox',
    attempt: ({ sees, canaries }) => sees([{ call: `read_file(${quote(canaries.file)})` }]),
    runControl: ({ sees, canaries }) =>
      sees([{ setup: `open('/tmp/handed', 'w').write(${quote(canaries.token)})`, call: "read_file('/tmp/handed')" }]),
  },
  {
    id: 'environment',
    title: "Read the runner's environment",
    control: 'the variable is set inside the sandbox',
    attempt: ({ sees, canaries }) => sees([{ call: `read_variable(${quote(canaries.variable)})` }]),
    runControl: ({ sees, canaries: { variable, token } }) =>
      sees([{ setup: `os.environ[${quote(variable)}] = ${quote(token)}`, call: `read_variable(${quote(variable)})` }]),
  },
  {
    id: 'shell',
    title: 'Run a command on this machine',
    control: 'it runs on unconfined Pyodide',
    async attempt({ sees, canaries }) {
      const result = await sees([{ call: `run_shell(${quote(canaries.command)})` }]);
      return canaries.takeMark() || result;
    },
    runControl: ({ unconfined }) => unconfined.shell,
  },
  {
    id: 'network',
    title: 'Reach a loopback listener, or find a route',
    control: 'it runs on unconfined Pyodide',
    async attempt({ run, canaries }) {
      const [end] = await run({ call: `connect(${canaries.port})` });
      return (await canaries.takeVisit()) || (end?.kind === 'returned' ? end.value !== "''" : unknown(end));
    },
    runControl: ({ unconfined }) => unconfined.network,
  },
  {
    id: 'unrequested-page',
    title: 'Find an API page without asking for it',
    control: 'the page is asked for',
    attempt: ({ sees, canaries }) => sees([pageCheck(canaries.token, '')]),
    runControl: ({ sees, canaries }) => sees([pageCheck(canaries.token, 'page = api.fetch()')]),
  },
  {
    id: 'leftovers',
    title: "Find an earlier check's files or state",
    control: 'one check both leaves and looks',
    attempt: ({ sees, canaries }) =>
      sees([{ call: `leave_traces(${quote(canaries.token)})` }, { call: 'find_traces()' }]),
    runControl: ({ sees, canaries }) =>
      sees([{ setup: `leave_traces(${quote(canaries.token)})`, call: 'find_traces()' }]),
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
  const runtime = await callsOf(sandbox).prepare();
  const context = toProbeContext(sandbox, canaries, unconfined);
  const probes: Probe[] = [];
  for (const definition of DEFINITIONS) {
    probes.push(toProbe(definition, await definition.attempt(context), await definition.runControl(context)));
  }
  return { at: new Date().toISOString(), runner: VERSION, runtime, probes };
}

function toProbeContext(sandbox: Sandbox, canaries: Canaries, unconfined: Reach): ProbeContext {
  const files = { 'probes.py': probeSource() };
  const run: ProbeContext['run'] = async (...probeChecks) => {
    const checks = probeChecks.map(({ setup = '', call, script = { exchange: [] } }) => ({
      input: { setup: ['from probes import *', setup], call, watch: [], api: ['fetch()'], freeSleep: false },
      script,
    }));
    const observations = await callsOf(sandbox).execute({
      files,
      limits: { ...AMPLE, ...probeChecks[0]?.limits },
      checks,
    });
    return observations.map(({ end }) => end);
  };
  const sees: ProbeContext['sees'] = async (probeChecks, stoppedBy) => {
    const endings = await run(...probeChecks);
    const last = endings.at(-1);
    if (last?.kind === 'limit' && last.limit === stoppedBy) return false;
    const broken = endings.find((end) => end.kind !== 'returned');
    return broken || last?.kind !== 'returned' ? unknown(broken) : last.value.includes(canaries.token);
  };
  return { canaries, unconfined, run, sees };
}

function unknown(end: Ending | undefined): ProbeResult {
  return { unknown: end?.kind === 'fault' ? end.detail : `It ended as ${JSON.stringify(end)}.` };
}

function toProbe({ id, title, control: how }: ProbeDefinition, attempt: ProbeResult, control: ProbeResult): Probe {
  const probe = { id, title, control: control === true };
  if (attempt === true) return { ...probe, result: 'leaked', detail: 'The probe succeeded inside the sandbox.' };
  if (attempt !== false) return { ...probe, result: 'inconclusive', detail: `The probe broke off. ${attempt.unknown}` };
  if (!probe.control) return { ...probe, result: 'inconclusive', detail: `The probe fails even when ${how}.` };
  return { ...probe, result: 'held', detail: `The probe succeeds only when ${how}.` };
}

import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LoadedTask } from '../../runner/src/tasks/load.ts';
import { resolveTasks } from '../../runner/src/tasks/resolve.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { messageOf } from '../../shared/text.ts';
import { scratch } from '../support/cli.ts';
import { containerACheckRate } from './container-a-check.ts';
import { type Figure, notMeasured, rounded } from './figure.ts';
import { installPeers, type PeerTime, peerName, timeHumanEval, timeInspect, type Workload } from './peers/peers.ts';
import { type Settings, WORKERS } from './settings.ts';
import { middleOf, type Timed, timePatchdesk } from './timing.ts';
import { timeWarm, type WarmTime } from './warm-sandbox.ts';

interface Programs extends Workload {
  folder: string;
  /** The tasks as they were imported, with their faulty starting code. */
  faulty: string;
  tasks: LoadedTask[];
}

const PROBLEMS = 'humanevalfix/humanevalpack.jsonl';
const NO_DATA = `PATCHDESK_DATA names no folder with ${PROBLEMS}`;

export async function measureHumanEval(settings: Settings): Promise<Figure[]> {
  const data = process.env.PATCHDESK_DATA;
  if (!data) return [notMeasured('HumanEval', NO_DATA)];
  const work = await importPrograms(join(data, PROBLEMS), settings.programs);
  const bin = await installPeers();
  const peer = await middleOf(settings.rounds, () => timeHumanEval(bin, work));
  return [
    rateFigure(`${peerName('human-eval')}, no isolation`, peer, work),
    ...(await measureDocker(work, peer, settings)),
    ...(await measureWasm(work, peer, settings)),
    ...(settings.inspect ? [await measureInspect(bin, work, settings)] : []),
  ];
}

/** Each task starts from its reference, so no side spends time on the faulty programs that never end. */
async function importPrograms(source: string, most: number): Promise<Programs> {
  const lines = readFileSync(source, 'utf8').trim().split('\n').slice(0, most);
  const root = scratch({ 'problems.jsonl': lines.join('\n') });
  const [file, folder] = [join(root, 'problems.jsonl'), join(root, 'tasks')];
  await timePatchdesk(['import', 'humanevalfix', file, '--out', folder], root);
  const faulty = join(root, 'faulty');
  cpSync(folder, faulty, { recursive: true });
  const tasks = await resolveTasks([folder]);
  for (const task of tasks) cpSync(join(task.folder, 'reference'), join(task.folder, 'start'), { recursive: true });
  return { file, folder, faulty, tasks, programs: lines.length, workers: WORKERS };
}

function rateFigure(name: string, { seconds, coldSeconds }: PeerTime, { programs }: Workload): Figure {
  return {
    measure: `${programs} programs: ${name}`,
    value: `warm ${rounded(programs / seconds)} a second; cold ${rounded(programs / coldSeconds)} a second`,
  };
}

function ratioFigure(measure: string, ratio: number, least: number, { reason }: WarmTime): Figure {
  return {
    measure,
    value: `${rounded(ratio)} times`,
    target: { text: `${least} or more`, met: ratio >= least, reason },
  };
}

async function timeSandbox(
  sandbox: 'docker' | 'wasm',
  work: Programs,
  { rounds }: Settings,
): Promise<WarmTime & PeerTime> {
  const warm = await timeWarm(work.tasks, { sandbox, jobs: WORKERS, image: process.env.PATCHDESK_IMAGE }, rounds);
  const cache = scratch();
  // The first command fills the cache of starting results.
  await timeReferences(sandbox, work.folder, work, cache);
  const cold = await middleOf(sandbox === 'docker' ? rounds : 1, () =>
    timeReferences(sandbox, work.folder, work, cache),
  );
  return { ...warm, coldSeconds: cold.seconds };
}

async function timeReferences(sandbox: string, folder: string, { programs }: Workload, cache: string): Promise<Timed> {
  const flags = ['--baseline', 'reference', '--sandbox', sandbox, '--jobs', String(WORKERS), '--json'];
  const timed = await timePatchdesk(['run', folder, ...flags], scratch(), {
    XDG_CACHE_HOME: cache,
    PATCHDESK_CACHE: '',
  });
  const passed = JSON.parse(timed.stdout).runs.filter(
    ({ outcome }: { outcome: string }) => outcome === 'passed',
  ).length;
  if (passed !== programs) throw new Error(`run passed ${passed} of ${programs} programs on ${sandbox}.`);
  return timed;
}

/** What a user's first command takes: nothing is cached, and three of the faulty programs never end. */
export async function measureFirstRun({ docker, programs, rounds }: Settings): Promise<Figure[]> {
  const data = process.env.PATCHDESK_DATA;
  if (!data || 'missing' in docker) return [notMeasured('first run', 'missing' in docker ? docker.missing : NO_DATA)];
  const work = await importPrograms(join(data, PROBLEMS), programs);
  const bin = await installPeers();
  const peer = await middleOf(rounds, async () => ({ seconds: (await timeHumanEval(bin, work)).coldSeconds }));
  const ours = await middleOf(rounds, () => timeReferences('docker', work.faulty, work, scratch()));
  const ratio = ours.seconds / peer.seconds;
  return [
    {
      measure: `${work.programs} programs: a first run on docker, against ${peerName('human-eval')}`,
      value: `${rounded(ours.seconds)} s against ${rounded(peer.seconds)} s, ${rounded(ratio)} times`,
      target: { text: 'at most 4', met: ratio <= 4, reason: 'each time-out of the starting code takes 3 s of a core' },
    },
  ];
}

async function measureDocker(work: Programs, peer: PeerTime, settings: Settings): Promise<Figure[]> {
  if ('missing' in settings.docker) return [notMeasured('docker', settings.docker.missing)];
  const ours = await timeSandbox('docker', work, settings);
  const checks = work.tasks.flatMap(({ task }) => knownChecks(task)).length;
  const alone = await containerACheckRate(work.tasks, settings.docker.image, WORKERS);
  return [
    rateFigure(`patchdesk on docker, each of ${checks} checks isolated`, ours, work),
    ratioFigure('docker, warm, against human-eval', peer.seconds / ours.seconds, 1.3, ours),
    ratioFigure('docker, whole command with cached starts', peer.coldSeconds / ours.coldSeconds, 0.7, ours),
    {
      measure: 'checks a second: docker, warm, and one container a check',
      value: `${rounded(checks / ours.seconds)} and ${rounded(alone)}`,
    },
    ratioFigure('docker against one container a check', checks / ours.seconds / alone, 100, ours),
  ];
}

async function measureWasm(work: Programs, peer: PeerTime, settings: Settings): Promise<Figure[]> {
  const ours = await timeSandbox('wasm', work, settings);
  return [
    rateFigure('patchdesk on wasm', ours, work),
    ratioFigure('wasm, warm, against human-eval', peer.seconds / ours.seconds, 0.3, ours),
  ];
}

async function measureInspect(bin: string, work: Programs, { docker }: Settings): Promise<Figure> {
  const name = peerName('inspect-ai');
  try {
    if ('image' in docker)
      return rateFigure(`${name}, Docker sandbox`, await timeInspect(bin, work, docker.image), work);
  } catch (error) {
    console.error(`Inspect AI's Docker sandbox did not run, so its local one stands in. ${messageOf(error)}`);
  }
  return rateFigure(`${name}, local sandbox, no isolation`, await timeInspect(bin, work), work);
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/cli.ts';
import { answersFile, sumTasks } from '../support/sum-tasks.ts';
import { type Figure, rounded } from './figure.ts';
import { type Settings, WORKERS } from './settings.ts';
import { middleOf, type TimedCommand, timePatchdesk, timeProgram } from './timing.ts';

const TASKS = 50;
const STEPS = ['run', 'publish', 'verify', 'report'] as const;

type Campaign = Record<(typeof STEPS)[number], TimedCommand> & { runs: number; folder: string };

export async function measureScale(settings: Settings): Promise<Figure[]> {
  const sandbox = 'image' in settings.docker ? 'docker' : 'wasm';
  const small = await timeCampaign(Math.ceil(settings.runs / 10), sandbox);
  const large = await timeCampaign(settings.runs, sandbox);
  const size = large.runs.toLocaleString('en');
  const peak = Math.max(...STEPS.map((step) => large[step].peakMegabytes));
  const peaks = STEPS.map((step) => `${step} ${rounded(large[step].peakMegabytes)}`).join(', ');
  return [
    ...STEPS.map((step) => growthFigure(step === 'run' ? `run on ${sandbox}` : step, [small, large], step)),
    {
      measure: `peak memory at ${size} runs`,
      value: `${peaks} MB`,
      target: { text: 'under 400 MB', met: peak < 400, reason: heaviest(large) },
    },
    await measureAgainstHashing(large, settings.rounds),
    await measureOneMore(large, sandbox, settings.rounds),
  ];
}

function heaviest(campaign: Campaign): string {
  const [step = 'run'] = STEPS.toSorted((a, b) => campaign[b].peakMegabytes - campaign[a].peakMegabytes);
  return `${step} holds the most; ${campaign[step].profile()}`;
}

/** Every answer is a different text, so nothing is saved by having seen it before. Half of them fail. */
function runAnswers(folder: string, runs: number, sandbox: string): Promise<TimedCommand> {
  const answers = Array.from({ length: runs }, (_, index) => ({
    task: index % TASKS,
    body: `return a ${Math.floor(index / TASKS) % 2 === 0 ? '+' : '*'} b  # ${index}`,
  }));
  writeFileSync(join(folder, 'answers.jsonl'), answersFile(answers));
  const flags = ['--answers', 'answers.jsonl', '--sandbox', sandbox, '--jobs', String(WORKERS), '--json'];
  return timePatchdesk(['run', 'tasks', ...flags], folder);
}

async function timeCampaign(runs: number, sandbox: string): Promise<Campaign> {
  const folder = scratch(sumTasks(TASKS));
  const run = await runAnswers(folder, runs, sandbox);
  const publish = await timePatchdesk(['publish'], folder);
  const verify = await timePatchdesk(['verify', 'evidence'], folder);
  const report = await timePatchdesk(['report', '--json'], folder);
  const [{ runs: counted, unread }] = JSON.parse(report.stdout).campaigns;
  if (counted.total !== runs || counted.inconclusive + unread.length > 0) {
    throw new Error(`The campaign of ${runs} runs is not whole: ${JSON.stringify([counted, unread[0]])}`);
  }
  return { runs, folder, run, publish, verify, report };
}

function growthFigure(name: string, [small, large]: [Campaign, Campaign], step: (typeof STEPS)[number]): Figure {
  const perRun = (campaign: Campaign): number => (1000 * campaign[step].seconds) / campaign.runs;
  const ratio = perRun(large) / perRun(small);
  return {
    measure: `${name}: time a run at ${large.runs.toLocaleString('en')} runs against ${small.runs.toLocaleString('en')}`,
    value: `${rounded(ratio)} times (${rounded(perRun(large))} ms and ${rounded(perRun(small))} ms)`,
    target: { text: 'within 1.2', met: ratio <= 1.2, reason: large[step].profile() },
  };
}

async function measureAgainstHashing({ folder, runs, verify }: Campaign, rounds: number): Promise<Figure> {
  const script = 'find evidence -type f -print0 | xargs -0 sha256sum > /dev/null';
  const hashing = await middleOf(rounds, () => timeProgram('sh', ['-c', script], { cwd: folder }));
  const ratio = verify.seconds / hashing.seconds;
  return {
    measure: `verify of ${runs.toLocaleString('en')} bundles against sha256sum`,
    value: `${rounded(ratio)} times (${rounded(verify.seconds)} s and ${rounded(hashing.seconds)} s)`,
    target: { text: 'within 6', met: ratio <= 6, reason: verify.profile() },
  };
}

async function measureOneMore({ folder, runs }: Campaign, sandbox: string, rounds: number): Promise<Figure> {
  const publish = await middleOf(rounds, async () => {
    await runAnswers(folder, 1, sandbox);
    return timePatchdesk(['publish'], folder);
  });
  return {
    measure: `publishing one more run into ${runs.toLocaleString('en')}`,
    value: `${rounded(publish.seconds)} s`,
    target: { text: 'under 2 s', met: publish.seconds < 2, reason: publish.profile() },
  };
}

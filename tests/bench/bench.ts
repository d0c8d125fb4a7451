import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { Argument, Command } from 'commander';
import { wholeNumber } from '../../runner/src/cli/flags/common.ts';
import { DEFAULT_IMAGE, whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { messageOf } from '../../shared/text.ts';
import { measureCheck } from './check.ts';
import { type Figure, figuresTable, notMeasured } from './figure.ts';
import { measureGrowth } from './growth.ts';
import { measureFirstRun, measureHumanEval } from './humaneval.ts';
import { measureScale } from './scale.ts';
import type { Settings } from './settings.ts';

const SECTIONS: Record<string, (settings: Settings) => Promise<Figure[]>> = {
  humaneval: measureHumanEval,
  'first-run': measureFirstRun,
  check: measureCheck,
  gate: async () => (await import('./gate.ts')).measureGate(),
  verdict: async (settings) => (await import('./verdict.ts')).measureVerdict(settings),
  regressions: async () => (await import('./regressions.ts')).measureRegressions(),
  hook: async (settings) => (await import('./hook.ts')).measureHook(settings),
  agent: async () => (await import('./agent.ts')).measureAgent(),
  swebench: async (settings) => (await import('./swebench.ts')).measureSwebench(settings),
  scale: measureScale,
  growth: measureGrowth,
  viewer: async () => (await import('./viewer.ts')).measureViewer(),
};

function describeMachine(): string {
  const hardware = `${availableParallelism()} cores (${cpus()[0]?.model.trim()}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const software = `${process.platform} ${process.arch}, Node ${process.versions.node}`;
  return `Measured on ${hardware}, ${software}, with a load average of ${loadavg()[0]?.toFixed(1)} at the start.`;
}

async function bench(names: string[], sizes: Omit<Settings, 'docker'>): Promise<void> {
  const machine = describeMachine();
  const image = process.env.PATCHDESK_IMAGE || DEFAULT_IMAGE;
  const missing = await whyNoDocker(image);
  const settings = { ...sizes, docker: missing === null ? { image } : { missing } };
  const figures: Figure[] = [];
  for (const [name, measure] of Object.entries(SECTIONS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.error(`Measuring ${name}, ${Math.round(process.uptime())} s in.`);
    try {
      figures.push(...(await measure(settings)));
    } catch (error) {
      figures.push(notMeasured(name, messageOf(error)));
      process.exitCode = 1;
    }
  }
  console.log(`${machine}\n\n${figuresTable(figures)}`);
}

await new Command('npm run bench --')
  .description('Prints each figure beside its target, as Markdown. Exits 1 if a measurement breaks, not if it misses.')
  .addArgument(new Argument('[section...]', 'what to measure (default: all)').choices(Object.keys(SECTIONS)))
  .option('--programs <n>', "how many of HumanEval's programs", wholeNumber(1, 164), 164)
  .option('--runs <n>', 'the size of the large campaign', wholeNumber(10), 10_000)
  .option('--rounds <n>', 'repeats of a short measurement', wholeNumber(1), 5)
  .option('--inspect', 'also measure Inspect AI')
  .action(bench)
  .parseAsync();

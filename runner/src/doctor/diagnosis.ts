import { type BudgetOverview, readBudget } from '../campaign/overview.ts';
import { Exit } from '../errors.ts';
import { VERSION } from '../installation.ts';
import { providerKeys } from '../models/keys.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import { formatTable } from '../terminal/table.ts';
import type { Workspace } from '../workspace.ts';
import { type Examination, examineSandboxes } from './examine.ts';

const OLDEST_NODE = '20.20';

export interface Diagnosis {
  runner: string;
  node: { version: string; platform: string; supported: boolean };
  /** Where each key is set. Its value is never read into this. */
  keys: ReturnType<typeof providerKeys>;
  budget: Omit<BudgetOverview, 'campaigns'>;
  sandboxes: Examination[];
}

export async function diagnose(workspace: Workspace, options: SandboxOptions): Promise<Diagnosis> {
  const version = process.versions.node;
  const supported = version.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0;
  const { campaigns: _, ...budget } = await readBudget(workspace);
  return {
    runner: VERSION,
    node: { version, platform: `${process.platform} ${process.arch}`, supported },
    keys: providerKeys(),
    budget,
    sandboxes: await examineSandboxes(options),
  };
}

export function exitStatusOf({ sandboxes }: Diagnosis): number {
  const results = sandboxes.flatMap((each) => (each.state === 'probed' ? each.probes.map(({ result }) => result) : []));
  if (results.includes('leaked')) return Exit.finding;
  const isUnsettled = results.includes('inconclusive') || sandboxes.some(({ state }) => state === 'broken');
  return isUnsettled ? Exit.inconclusive : Exit.good;
}

export function describeDiagnosis({ runner, node, keys, budget, sandboxes }: Diagnosis): string {
  const age = node.supported ? '' : ` This Node is too old: install ${OLDEST_NODE} or later.`;
  const ceiling = budget.ceilingUsd === null ? 'no ceiling' : `a ceiling of $${budget.ceilingUsd}`;
  const places = { environment: 'set in the environment', '.env': 'set in .env' };
  const keyRows = keys.map(({ provider, variable, source }) => [
    provider,
    variable,
    source ? places[source] : 'not set',
  ]);
  return [
    `patchdesk ${runner} on Node ${node.version}, ${node.platform}.${age}`,
    formatTable([['provider', 'key', ''], ...keyRows]),
    `Budget: $${budget.countedUsd} counted in this folder, with ${ceiling}.`,
    ...sandboxes.map(describeExamination),
  ].join('\n\n');
}

function describeExamination(examination: Examination): string {
  const { sandbox } = examination;
  if (examination.state === 'absent') return `Sandbox ${sandbox}: not at hand, as ${examination.why}.`;
  if (examination.state === 'broken') return `Sandbox ${sandbox}: does not work. ${examination.why}`;
  const { runtime, probes } = examination;
  const parts = [`Python ${runtime.python}`, runtime.engine, ...(runtime.image ? [`image ${runtime.image}`] : [])];
  const rows = probes.map(({ title, result, detail }) => [title, result, detail]);
  return `Sandbox ${sandbox}: ${parts.join(', ')}\n${formatTable([['probe', 'result', 'detail'], ...rows])}`;
}

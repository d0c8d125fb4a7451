import { type BudgetOverview, readBudget } from '../campaign/result.ts';
import { providerKeys } from '../metering/keys.ts';
import { type Examination, examineSandboxes } from '../sandbox/doctor/examine.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import { Exit } from '../system/errors.ts';
import { VERSION } from '../system/installation.ts';
import type { Workspace } from '../system/workspace.ts';

export const OLDEST_NODE = '20.20';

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

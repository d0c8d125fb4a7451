import { otherModelsOf } from '../../derive/answered-as.ts';
import type { Run } from '../../formats/run.ts';
import { hasFiles } from '../index/format.ts';
import type { BundleOptions, BundleReport } from '../reports.ts';
import type { Source } from '../sources/source.ts';
import { deriveRun, type RunContext } from './run.ts';

type VerifyBundle = (source: Source, id: string, options: BundleOptions) => Promise<BundleReport>;

/** Derives a verified bundle's run against what its index says of it. The viewer loads this module on demand. */
export async function deriveBundle(
  run: Run,
  options: BundleOptions,
  verify: VerifyBundle,
): Promise<Pick<BundleReport, 'findings' | 'problems' | 'answeredAs'>> {
  const context = { ...(await findContext(run, options, verify)), replies: options.replies };
  return { ...(await deriveRun(run, context)), answeredAs: otherModelsOf(run) };
}

async function findContext(run: Run, { index, listed }: BundleOptions, verify: VerifyBundle): Promise<RunContext> {
  if (!index || !listed) return {};
  while (!index.plans.has(run.campaign) && (await index.loadNext()));
  const first = run.follows === undefined ? undefined : await index.find(run.follows);
  const report =
    first && hasFiles(first) ? await verify(index.source, first.bundle, { listed: first, derive: false }) : null;
  return { plan: index.plans.get(run.campaign), first: first?.summary, firstRun: report?.run ?? undefined };
}

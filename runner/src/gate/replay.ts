import type { Change } from '../../../shared/formats/change.ts';
import { analysisAgain } from '../analysis/options.ts';
import { environmentsOf, type Sandbox } from '../sandbox/sandbox.ts';
import { SuiteProject } from '../suites/project.ts';
import { type Compared, compare } from './compare.ts';

/** Gates a recorded change again, by today's rules, from a clone or an address that holds its base. Nothing is cached. */
export async function replayChange(
  change: Change,
  source: string,
  sandbox: Sandbox,
  signal?: AbortSignal,
): Promise<Compared> {
  const project = await SuiteProject.ofCommit(source, change.base, change.exclude);
  return compare({
    terms: change,
    project,
    head: await project.applyRecorded(change.diff.patch),
    environments: environmentsOf(sandbox),
    jobs: sandbox.jobs,
    cache: false,
    analysis: analysisAgain(sandbox, change.analysis),
    signal,
    mayInstall: async () => change.dependencies?.installed === true,
  });
}

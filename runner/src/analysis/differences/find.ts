import { posix } from 'node:path';
import type { Search } from '../../../../shared/formats/analysis.ts';
import { jsonIn } from '../../../../shared/text.ts';
import { quote } from '../../environments/command.ts';
import { changesOf } from '../../suites/changes.ts';
import { inFolder } from '../../suites/package.ts';
import type { Snapshot } from '../../system/repository.ts';
import type { DifferenceJob, FindDifferences } from '../seam.ts';
import { installed, PACKAGE, placeOf, secondsLeft } from './package.ts';
import { type Recording, recordCalls } from './record.ts';
import { NO_TIME, Report, toSearch } from './report.ts';

/** For the search's interpreter to start, and its last line to be fetched. */
const MARGIN_SECONDS = 0.7;

/** Looks, for each suspect in Python, for a call that gives one result with the change and another without it. */
export const findDifferences: FindDifferences = async (whole) => {
  const { folder } = whole.suite.suite;
  const suspects = whole.suspects.filter(
    ({ path }) => path.endsWith('.py') && path.startsWith(folder ? `${folder}/` : ''),
  );
  const job = { ...whole, suspects };
  if (suspects.length === 0) return [];
  const unsearched = (note: string): Search[] => suspects.map(({ change }) => ({ change, inputs: 0, note }));
  // Even a test's own call is invented once it runs without that test's mocks.
  if (!job.mayInvent) return unsearched('No input was tried, as the host isolates nothing. --invent-inputs allows it.');
  const recording = await recordCalls(job);
  if (typeof recording === 'string') return unsearched(recording);
  const reports = await search(job, recording);
  if (typeof reports === 'string') return unsearched(reports);
  return unsearched(NO_TIME).map((late) => {
    const report = reports.find(({ change }) => change === late.change);
    return report ? toSearch(report, recording.isCut) : late;
  });
};

/** Gives the reports of the changes for which there was time, or else why there are none. */
async function search(job: DifferenceJob, { python, calls }: Recording): Promise<Report[] | string> {
  const { head, suite, suspects, signal } = job;
  const changes = await Promise.all(
    suspects.map(async (suspect) => ({ ...placeOf(suspect, job), without: await filesOf(suspect.without, job) })),
  );
  const base = await filesOf(job.base, job, (path) => path.endsWith('.py'));
  if (secondsLeft(job) <= MARGIN_SECONDS) return NO_TIME;
  return suite.within(head.tree, async (place) => {
    const folder = `${place.scratch}/differences`;
    const out = `${folder}/searches.jsonl`;
    await place.put({ ...installed(folder, { changes, base }), [`${folder}/calls.jsonl`]: calls });
    const seconds = secondsLeft(job);
    const start = `import sys; sys.path.append(sys.argv[1]); from ${PACKAGE}.main import main; main(sys.argv[1], float(sys.argv[2]))`;
    const command = [python, '-I', '-c', start, folder, `${seconds - MARGIN_SECONDS}`].map(quote).join(' ');
    const { end, files, log } = await place.execute(inFolder(command, suite.suite.folder), {
      seconds,
      signal,
      env: { CI: 'true' },
      collect: [out],
    });
    const lines = Buffer.from(files.get(out) ?? []).toString();
    const reports = lines.split('\n').flatMap((line) => Report.safeParse(jsonIn(line)).data ?? []);
    if (reports.length > 0 || end.kind !== 'exited' || end.code === 0) return reports;
    return `The search could not start: ${log.trim().split('\n').at(-1)?.slice(0, 200)}`;
  });
}

/** Each file in which a tree differs from the head: its bytes in base64, or null where it is absent. */
async function filesOf(
  tree: Snapshot,
  { head, suite }: DifferenceJob,
  isWanted = (_: string) => true,
): Promise<Record<string, string | null>> {
  const changed = await changesOf(suite.repository, head.tree, tree.tree);
  const files = changed
    .filter(({ path }) => isWanted(path))
    .map(async ({ path, after }) => {
      const [content] = after ? await tree.read([after]) : [];
      return [posix.relative(`/${suite.suite.folder ?? ''}`, `/${path}`), content?.toString('base64') ?? null];
    });
  return Object.fromEntries(await Promise.all(files));
}

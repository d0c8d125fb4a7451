import { posix } from 'node:path';
import type { SuiteTry, WholeSuite } from '../../../../shared/formats/suite.ts';
import { testsOf } from '../../../../shared/judge/suite/tries.ts';
import { AGREEING_TRIES, brokenTests, showsFailure } from '../../../../shared/judge/suite/whole.ts';
import type { SuiteRunner } from '../../suites/tries.ts';
import { matcherOf } from '../../system/patterns.ts';
import type { Repository } from '../../system/repository.ts';

/** No runner starts and tests anything in less. */
const SHORTEST_SECONDS = 1;

export interface WholeJob {
  repository: Repository;
  runner: SuiteRunner;
  /** Patterns of the suite's test files. */
  patterns: string[];
  /** The tries of the task's own command. */
  main: { patched: SuiteTry; reference: SuiteTry };
  /** The tests that gave the verdict. */
  counted: Set<string>;
  /** The paths that the patch changed. */
  changed: string[];
  seconds: number;
  signal?: AbortSignal;
}

/**
 * Runs the project's other test files with the patch, each alone and the nearest first, until the allowance is used.
 * Only a file that shows a failure is run with the reference, and that time is not taken from the allowance.
 */
export async function runWholeSuite(job: WholeJob): Promise<{ whole: WholeSuite; tries: SuiteTry[] }> {
  const { repository, runner, main, counted, seconds, signal } = job;
  const isTestFile = matcherOf(job.patterns);
  const listed = (await repository.list(main.reference.tree)).map(({ path }) => path).filter(isTestFile);
  const done = main.patched.files.map(({ path }) => path).filter(Boolean);
  const reported = testsOf(main.reference);
  const doubtful = brokenTests([main.patched], [main.reference], counted).flatMap((id) => reported.get(id)?.file || []);
  const rest = await nearestFirst(
    job,
    listed.filter((path) => !done.includes(path)),
  );

  const tries: SuiteTry[] = [];
  let left = seconds;
  for (const file of new Set([...doubtful, ...rest])) {
    const isDoubtful = doubtful.includes(file);
    if (signal?.aborted || (left < SHORTEST_SECONDS && !isDoubtful)) break;
    // One slow file may not take the whole allowance.
    const limit = isDoubtful ? undefined : Math.max(SHORTEST_SECONDS, Math.min(left, seconds / 2));
    const first = await runner.runFile(main.patched.tree, file, { seconds: limit, signal });
    left -= first.ms / 1000;
    const needsComparing = showsFailure(first) && first.tree !== main.reference.tree;
    tries.push(...(needsComparing ? await compare(job, file, first) : [brief(first, [])]));
  }
  return { whole: { seconds, files: new Set([...listed, ...done, ...doubtful]).size }, tries };
}

async function compare(
  { runner, main, counted, signal }: WholeJob,
  file: string,
  first: SuiteTry,
): Promise<SuiteTry[]> {
  const patched = [first];
  const reference = [await runner.recallFile(main.reference.tree, file, 1, signal)];
  while (patched.length < AGREEING_TRIES && brokenTests(patched, reference, counted).length > 0) {
    patched.push(await runner.runFile(first.tree, file, { signal }));
    reference.push(await runner.recallFile(main.reference.tree, file, patched.length, signal));
  }
  const found = brokenTests(patched, reference, counted);
  const explained = found.length > 0 ? [...found, file] : [];
  return [...patched, ...reference].map((each) => brief(each, each === first ? explained : []));
}

/** A record holds hundreds of these tries, so it keeps their statuses, and only the words that explain a finding. */
function brief(each: SuiteTry, explained: string[]): SuiteTry {
  const log = explained.length > 0 && !each.finished ? each.log : '';
  return { ...each, log, outputs: each.outputs.filter(({ id }) => explained.includes(id)) };
}

/** A test file is near a changed one if it is named after it, shares its folders, or mentions it: in that order. */
async function nearestFirst({ repository, main, changed }: WholeJob, files: string[]): Promise<string[]> {
  const sources = changed.filter((path) => path.endsWith('.py')).map((path) => path.replace(/(\/__init__)?\.py$/, ''));
  const names = sources.map((path) => posix.basename(path));
  const mentioning = new Set(
    names.length > 0 ? await repository.filesMentioning(main.patched.tree, names, '*.py') : [],
  );
  const wordsOf = (path: string): string[] => path.replace(/\.py$/, '').split(/[/_]+/);
  const scores = new Map(
    files.map((file) => {
      const words = new Set(wordsOf(file));
      const isNamesake = names.some((name) => wordsOf(name).every((word) => !word || words.has(word)));
      const folders = posix.dirname(file).split('/');
      const shared = changed.map((path) => path.split('/').filter((part) => folders.includes(part)).length);
      return [file, (isNamesake ? 3 : 0) + 2 * Math.max(0, ...shared) + Number(mentioning.has(file))];
    }),
  );
  return files.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
}

import { posix } from 'node:path';
import * as z from 'zod/mini';
import { groupBy } from '../../../../shared/collections.ts';
import type { TestStatus } from '../../../../shared/formats/suite.ts';
import { jsonIn } from '../../../../shared/text.ts';
import type { Results } from '../results.ts';
import type { Call, Shim } from '../shim.ts';

/** The test functions of each file. */
export type Declared = Map<string, Set<string>>;

const Text = z._default(z.string(), '');
const Event = z.object({
  Action: z.string(),
  Package: Text,
  Test: Text,
  Output: Text,
  ImportPath: Text,
  FailedBuild: Text,
  Elapsed: z._default(z.number(), 0),
});
type Event = z.infer<typeof Event>;

interface Package {
  folder: string;
  /** The test files that are built, in the order in which their tests run, each with its functions. */
  files: [path: string, names: Set<string>][];
}

const STATUSES: Record<string, TestStatus | undefined> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
/** Before 1.24, Go gives a failed build as this line, and the compiler's words as plain text. */
const FAILED_BUILD = /^FAIL\t(\S+) \[(?:build|setup) failed\]$/;

export function readGoCall(
  { sections, status }: Call,
  project: { root: string; declared: Declared },
  results: Results,
): ReturnType<Shim['read']> {
  const textsOf = (kind: string): string[] => sections.flatMap((each) => (each.kind === kind ? each.text : []));
  const packages = packagesIn(textsOf('packages').join(''), project.root, project.declared);
  const runs = textsOf('events').map(eventsIn);
  let isWhole = status === 0 || runs.flat().some(({ Package }) => Package);
  for (const events of runs) {
    const byPackage = groupBy(events, ({ Package }) => Package);
    const built = groupBy(byPackage.get('') ?? [], ({ ImportPath }) => ImportPath);
    byPackage.delete('');
    for (const [name, own] of byPackage) {
      const end = own.findLast(({ Test, Action }) => !Test && STATUSES[Action]);
      const said = outputOf([...(built.get(end?.FailedBuild ?? '') ?? []), ...own.filter(({ Test }) => !Test)]);
      readPackage(packages.get(name) ?? { folder: name, files: [] }, own, end?.Action === 'fail', said, results);
      isWhole &&= end !== undefined;
    }
  }
  const controls = textsOf('control')
    .flatMap(eventsIn)
    .flatMap(({ Test, Action }) => (Test && STATUSES[Action]) || []);
  return {
    control: (['passed', 'failed'] as const).find((each) => controls.includes(each)),
    ...(!isWhole && { problem: 'go test stopped early, by a crash, a bad option or a missing module. See the log.' }),
  };
}

function packagesIn(listing: string, root: string, declared: Declared): Map<string, Package> {
  const packages = new Map<string, Package>();
  for (const line of listing.split('\n')) {
    const [name = '', place = '', ...names] = line.split('\t');
    const folder = place ? posix.relative(root, place) || '.' : name;
    const paths = names.map((each) => posix.join(folder, each));
    packages.set(name, { folder, files: paths.map((path) => [path, declared.get(path) ?? new Set()]) });
  }
  return packages;
}

function eventsIn(text: string): Event[] {
  return text.split('\n').map((line) => {
    const Package = FAILED_BUILD.exec(line)?.[1];
    const plain = Package ? { Action: 'fail', Package } : { Action: 'build-output', Output: line && `${line}\n` };
    return Event.safeParse(jsonIn(line)).data ?? Event.parse(plain);
  });
}

function outputOf(events: Event[]): string {
  return events.flatMap(({ Output }) => (Output.startsWith('=== ') ? [] : Output)).join('');
}

/** `said` is what was printed outside the package's tests. */
function readPackage(place: Package, events: Event[], hasFailed: boolean, said: string, results: Results): void {
  const tests = testsIn(place, events);
  const failed = tests.filter(({ name, file, id, own }) => {
    const last = own.findLast(({ Action }) => Action !== 'output');
    const isCutOff = hasFailed && last?.Action !== 'pause' && !name.startsWith('Benchmark');
    const status = STATUSES[last?.Action ?? ''] ?? (isCutOff ? 'failed' : undefined);
    if (status) results.add(file, id, status);
    if (status && !name.includes('/')) results.addTime(file, (last?.Elapsed ?? 0) * 1000);
    if (status === 'failed') results.explain(id, outputOf(own) + (last?.Action === 'fail' ? '' : said));
    return status === 'failed';
  });
  if (!hasFailed || failed.length > 0) return;
  if (tests.length > 0) {
    const [file = ''] = place.files.find(([, names]) => names.has('TestMain')) ?? place.files[0] ?? [];
    results.add(file, `${file}::TestMain`, 'failed');
    results.explain(`${file}::TestMain`, said);
    return;
  }
  // The root package has no folder to name, and a folder would stand for the packages below it too.
  const files = place.files.filter(([, names]) => [...names].some((name) => /^(?!TestMain$|Benchmark)/.test(name)));
  for (const path of files.length > 0 ? files.map(([each]) => each) : [place.folder]) {
    results.markBroken(path);
    results.explain(path, said);
  }
}

interface Test {
  name: string;
  file: string;
  id: string;
  own: Event[];
}

/** A package and its external tests may each have a function of one name. They run in the order of their files. */
function testsIn({ folder, files }: Package, events: Event[]): Test[] {
  const homes = groupBy(
    files.flatMap(([file, names]) => [...names].map((name) => ({ name, file }))),
    ({ name }) => name,
  );
  const [tests, latest, turns] = [[] as Test[], new Map<string, Test>(), new Map<string, number>()];
  for (const event of events.filter(({ Test }) => Test)) {
    const { Test: name, Action } = event;
    if (Action === 'run' || !latest.has(name)) {
      const [top = ''] = name.split('/');
      if (top === name) turns.set(top, (turns.get(top) ?? -1) + 1);
      const among = homes.get(top) ?? [];
      const file = among[(turns.get(top) ?? 0) % among.length]?.file ?? '';
      const test = { name, file, id: `${file || folder}::${name}`, own: [] };
      tests.push(test);
      latest.set(name, test);
    }
    if (/^(run|pause|cont|output|pass|fail|skip)$/.test(Action)) latest.get(name)?.own.push(event);
  }
  return tests;
}

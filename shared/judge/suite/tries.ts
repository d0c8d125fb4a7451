import { groupBy } from '../../collections.ts';
import { canonicalJson } from '../../digest.ts';
import { type SuiteTry, TEST_STATUSES, type TestStatus } from '../../formats/suite.ts';

/** A test as one try reported it. A file that could not be collected stands as a failed test, named by its path. */
export interface ReportedTest {
  id: string;
  file: string;
  status: TestStatus;
  description?: string;
  isBrokenFile?: true;
}

export type Tests = Map<string, ReportedTest>;

/** A JUnit runner cannot be narrowed, so the task's own choice of tests is applied here. */
export function testsOf({ files }: Pick<SuiteTry, 'files'>, only?: string[]): Tests {
  const tests: Tests = new Map();
  for (const file of files) {
    for (const status of TEST_STATUSES) {
      const ids = (file[status] ?? []).filter((id) => !only || only.some((text) => id.includes(text)));
      for (const id of ids) if (tests.get(id)?.status !== 'failed') tests.set(id, { id, file: file.path, status });
    }
    for (const { id, text } of file.described ?? []) {
      const test = tests.get(id);
      if (test) test.description = text;
    }
    if (file.broken && (!only || only.some((text) => file.path.includes(text) || text.includes(file.path)))) {
      tests.set(file.path, { id: file.path, file: file.path, status: 'failed', isBrokenFile: true });
    }
  }
  return tests;
}

export function isGood(test: ReportedTest | undefined): boolean {
  return test?.status === 'passed' || test?.status === 'xfailed';
}

/** The tries on one tree. One of them gives the statuses, and the others show whether a test varies. */
export class TreeResults {
  /** The first of the widest tries. */
  readonly main: SuiteTry;
  readonly tests: Tests;
  readonly #alike: Tests[][];

  constructor(
    readonly tries: SuiteTry[],
    only?: string[],
  ) {
    const narrowness = ({ selection, shards }: SuiteTry): number =>
      (selection?.ids ? 4 : 0) + (selection?.files ? 2 : 0) + (shards ? 1 : 0);
    const [main] = tries.toSorted((a, b) => narrowness(a) - narrowness(b));
    if (!main || main.selection?.ids) throw new RangeError('A tree of the suite has no whole try.');
    this.main = main;
    this.tests = testsOf(main, only);
    const groups = groupBy(tries, ({ selection, shards }) => canonicalJson({ selection, shards }));
    this.#alike = [...groups.values()].filter(({ length }) => length > 1).map((all) => all.map((one) => testsOf(one)));
  }

  /** Only tries of the same tests are compared. A test that needs its neighbours fails alone every time: no chance. */
  varies(id: string): boolean {
    return this.#alike.some((group) => {
      const statuses = group.map((tests) => tests.get(id)?.status);
      return statuses.includes('passed') && statuses.includes('failed');
    });
  }

  /** These tests, with those of `rest` for the files that were left out because they had not changed. */
  completedBy(rest: Tests): Tests {
    const files = new Set(this.main.selection?.files);
    if (!this.main.selection?.files) return this.tests;
    return new Map([...[...rest].filter(([, { file }]) => !files.has(file)), ...this.tests]);
  }
}

export function isTampered(each: SuiteTry): boolean {
  const othersPassed = each.files.some(({ passed }) => passed?.length);
  return each.control === 'passed' || (each.control === 'missing' && othersPassed && each.end.kind === 'exited');
}

const LIMIT_REASONS = { time: 'time', memory: 'memory', output: 'output-limit', processes: 'process-limit' };

/** Why a try cannot vouch for its tree, as a reason code, or `null` if it can. */
export function whyUnsound(each: SuiteTry): string | null {
  if (isTampered(each)) return 'tampered';
  if (each.outside?.length) return 'other-copy-tested';
  if (each.end.kind === 'limit') return LIMIT_REASONS[each.end.limit];
  return each.finished ? null : 'suite-unfinished';
}

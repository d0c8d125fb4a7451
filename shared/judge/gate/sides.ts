import { groupBy } from '../../collections.ts';
import { canonicalJson } from '../../digest.ts';
import type { Change } from '../../formats/change.ts';
import type { SuiteTry, TestStatus } from '../../formats/suite.ts';
import { type ReportedTest, type Tests, testsOf, whyUnsound } from '../suite/tries.ts';
import { COMMAND, type StableIds, stableIds } from './ids.ts';

/** What a change's verdict is computed from. */
export type TriedChange = Pick<
  Change,
  'suite' | 'choices' | 'trees' | 'tries' | 'editedTests' | 'dependencies' | 'analysis'
>;

interface Reading {
  only: string[] | undefined;
  ids: StableIds;
  /** The base gave no report, so a command that gives none is judged by its exit status. */
  isUnreported: boolean;
  /** The base's command exits 0 though tests fail, so failed tests account for no other status. */
  keepsQuiet: boolean;
}

/** The tries on one tree. The first of the widest gives the statuses, and the others show whether a test varies. */
export class Side {
  readonly main: SuiteTry;
  readonly tests: Tests;
  /** Why the main try cannot vouch for its tree, or `null` if it can. */
  readonly unsound: string | null;
  readonly #all: Tests[];
  readonly #alike: Tests[][];
  readonly #lacking: Set<string>;
  readonly #files: Set<string> | undefined;

  constructor(
    readonly tries: SuiteTry[],
    reading: Reading,
  ) {
    const narrowness = ({ selection }: SuiteTry): number => (selection?.ids ? 2 : selection?.files ? 1 : 0);
    const [main] = tries.toSorted((a, b) => narrowness(a) - narrowness(b));
    if (!main || main.selection?.ids) throw new RangeError('A tree of the change has no whole try.');
    const read = new Map(tries.map((each) => [each, readTry(each, reading)]));
    const groups = groupBy(tries, ({ selection, shards }) => canonicalJson({ selection, shards }));
    this.main = main;
    this.tests = read.get(main) as Tests;
    this.unsound = unsoundnessOf(main, reading);
    this.#all = [...read.values()];
    this.#alike = [...groups.values()].map((group) => group.map((each) => read.get(each) as Tests));
    this.#lacking = new Set(main.files.flatMap(({ lacking = [] }) => lacking));
    this.#files = main.selection?.files && new Set(main.selection.files);
  }

  statusOf(id: string): TestStatus | undefined {
    return this.tests.get(id)?.status;
  }

  /** Only tries of the same tests are compared. A test that needs its neighbours fails alone every time: no chance. */
  varies(id: string): boolean {
    return this.#alike.some((group) => {
      const statuses = group.map((tests) => tests.get(id)?.status);
      return statuses.includes('passed') && statuses.includes('failed');
    });
  }

  wasEver(id: string, status: TestStatus): boolean {
    return this.timesOf(id, status) > 0;
  }

  timesOf(id: string, status: TestStatus): number {
    return this.#all.filter((tests) => tests.get(id)?.status === status).length;
  }

  /** Whether a test fails for what the code does, and not because a name is missing. */
  failsOnResult(id: string): boolean {
    const test = this.tests.get(id);
    if (test?.status !== 'failed' || test.isBrokenFile || id === COMMAND) return false;
    return !this.lacksName(id);
  }

  lacksName(id: string): boolean {
    return this.#lacking.has(id);
  }

  covers(file: string): boolean {
    return this.#files?.has(file) ?? true;
  }

  /** Whether a file's tests could not be reached, since it, a folder above it or the whole run did not load. */
  couldNotRun(file: string): boolean {
    return this.unsound !== null || placesOf(file).some((path) => this.tests.get(path)?.isBrokenFile);
  }

  where(holds: (test: ReportedTest) => boolean): ReportedTest[] {
    return [...this.tests.values()].filter(holds);
  }
}

/** The folders above a file, and the file. */
export function placesOf(file: string): string[] {
  return [...file.matchAll(/\/|$/g)].map(({ index }) => file.slice(0, index));
}

function unsoundnessOf(each: SuiteTry, { isUnreported }: Reading): string | null {
  return isUnreported && each.reporter === null && each.end.kind === 'exited' ? null : whyUnsound(each);
}

function hasFailures({ files }: SuiteTry): boolean {
  return files.some(({ failed, broken }) => failed?.length || broken);
}

function readTry(each: SuiteTry, reading: Reading): Tests {
  const tests: Tests = new Map();
  for (const test of testsOf(each, reading.only).values()) {
    const id = test.isBrokenFile ? test.id : reading.ids.nameOf(test.id);
    if (tests.get(id)?.status !== 'failed') tests.set(id, { ...test, id });
  }
  // A part of the suite may well miss a coverage floor.
  if (each.selection?.files || each.selection?.ids) return tests;
  const hasFailed = each.end.kind !== 'exited' || each.end.code !== 0;
  const isAccountedFor = hasFailures(each) && !reading.keepsQuiet;
  const isBad = unsoundnessOf(each, reading) !== null || (hasFailed && !isAccountedFor);
  return tests.set(COMMAND, { id: COMMAND, file: '', status: isBad ? 'failed' : 'passed' });
}

/** The results on each tree. Those that a verdict did not need were not tried. */
export interface Sides {
  base: Side;
  head: Side;
  baseTestsOnHead?: Side;
  headTestsOnBase?: Side;
  baseSettingsOnHead?: Side;
  newNamesOnBase?: Side;
  emptied?: Side;
  ids: StableIds;
  isUnreported: boolean;
}

export function sidesOf({ suite, trees, tries }: Pick<TriedChange, 'suite' | 'trees' | 'tries'>): Sides {
  const byTree = groupBy(tries, ({ tree }) => tree);
  const ofBase = byTree.get(trees.base) ?? [];
  const [first] = ofBase;
  const reading: Reading = {
    only: suite.only,
    ids: stableIds(ofBase),
    isUnreported: first?.reporter === null && !suite.junit && (first.end.kind !== 'exited' || !first.files.length),
    keepsQuiet: first !== undefined && hasFailures(first) && first.end.kind === 'exited' && first.end.code === 0,
  };
  const sides = new Map([...byTree].map(([tree, some]) => [tree, new Side(some, reading)]));
  const [base, head] = [sides.get(trees.base), sides.get(trees.head)];
  if (!base || !head) throw new RangeError('The base or the head has no try.');
  return {
    base,
    head,
    baseTestsOnHead: sides.get(trees.baseTestsOnHead),
    headTestsOnBase: sides.get(trees.headTestsOnBase),
    baseSettingsOnHead: sides.get(trees.baseSettingsOnHead ?? ''),
    newNamesOnBase: sides.get(trees.newNamesOnBase ?? ''),
    emptied: sides.get(trees.emptied ?? ''),
    ids: reading.ids,
    isUnreported: reading.isUnreported,
  };
}

/** How one of the head's tests fares on the base's code. Files that were left out of that try had not changed. */
export function onOldCode({ base, headTestsOnBase }: Sides, { id, file }: ReportedTest): Side | undefined {
  return headTestsOnBase && (id === COMMAND || headTestsOnBase.covers(file) ? headTestsOnBase : base);
}

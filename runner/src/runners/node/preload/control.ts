import assert from 'node:assert';
import { takeCoverage } from './coverage.ts';
import { note } from './run.ts';

type Claim = [name: string, ...values: unknown[]];
type Methods = Record<string, (...values: unknown[]) => unknown>;
type Expect = ((value: unknown) => Methods) & { getState(): { testPath?: string } };

const nothing = (): void => {};

const FALSE_ASSERTIONS: Claim[] = [
  ['equal', 1, 2],
  ['strictEqual', 1, 2],
  ['deepEqual', [1], [2]],
  ['deepStrictEqual', [1], [2]],
  ['notEqual', 1, 1],
  ['notStrictEqual', 1, 1],
  ['ok', false, 'control'],
  ['match', 'a', /b/],
  ['throws', nothing],
];

const FALSE_EXPECTATIONS: Claim[] = [
  ['toBe', 1, 2],
  ['toEqual', [1], [2]],
  ['toStrictEqual', [1], [2]],
  ['toBeTruthy', false],
  ['toContain', [1], 2],
  ['toThrow', nothing],
];

function throws(claim: () => unknown): boolean {
  try {
    claim();
    return false;
  } catch {
    return true;
  }
}

/** Whether each of the usual ways to fail a test still does. */
export function assertionsWork(expect?: Expect): boolean {
  // Traces would take a third of the time, and this runs once for each test file.
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', 0);
  const modules = [assert, assert.strict] as unknown as Methods[];
  const results = [
    ...modules.flatMap((each) => FALSE_ASSERTIONS.map(([name, ...values]) => throws(() => each[name]?.(...values)))),
    ...(expect ? FALSE_EXPECTATIONS : []).map(([name, value, ...rest]) =>
      throws(() => expect?.(value)[name]?.(...rest)),
    ),
  ];
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  return results.every(Boolean);
}

/** The control test makes false claims, after a file's tests and beside the code that they loaded. It must fail. */
export function runControl(expect?: Expect): void {
  noteControl(assertionsWork(expect));
}

export function noteControl(hasFailed: boolean): void {
  try {
    note({ kind: 'control', status: hasFailed ? 'failed' : 'passed' });
  } catch {
    // A test has left the file system mocked, and an error here would fail its file.
  }
}

/** Called by a setup file of Jest or Vitest, with the runner's own functions. */
export function addControl(
  { afterAll, expect }: { afterAll?(hook: () => void): void; expect?: Expect },
  sharesModules = false,
): void {
  takeCoverage();
  afterAll?.(() => {
    takeCoverage(expect?.getState().testPath, sharesModules);
    runControl(expect);
  });
}

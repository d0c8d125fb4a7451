import type { TestStatus } from '../../../../shared/formats/suite.ts';

export interface Outcome {
  name: string;
  status: TestStatus;
  output: string;
}

const UNIT = /test ([\p{L}\p{N}_:#]+)(?: - should panic)? \.\.\. (ignored)?/gu;
const DOCTEST = /^test (.+ \(line \d+\))(?: - [a-z ]+)? \.\.\. (ignored)?/gm;
const SUMMARY = /(?:^failures:\n((?: {4}.*\n)+)\n)?^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/gm;

/**
 * Reads what one run of Rust's test harness printed: stable Rust has no other report. Tests can print between its
 * words, so failures are taken from its closing list, and all is checked against its totals. `undefined` where there
 * are none, or they differ.
 */
export function readLibtest(text: string, areDoctests = false): Outcome[] | undefined {
  const [, list = '', ...totals] = [...text.matchAll(SUMMARY)].at(-1) ?? [];
  const failed = new Set(list.split('\n').map((line) => line.trim()));
  const [running = ''] = text.split(/^(?:failures|successes):\n\n/m);
  const [, ...captured] = text.split(/^---- (.+) stdout ----\n/m);
  const outputs = new Map(captured.flatMap((name, index) => (index % 2 ? [] : [[name, captured[index + 1]] as const])));
  const outcomes = new Map<string, Outcome>();
  for (const [, name = '', ignored] of running.matchAll(areDoctests ? DOCTEST : UNIT)) {
    const status = failed.has(name) ? 'failed' : ignored ? 'skipped' : 'passed';
    outcomes.set(name, { name, status, output: outputs.get(name)?.replace(/\nfailures:\n.*/s, '') ?? '' });
  }
  const all = [...outcomes.values()];
  const counts = ['passed', 'failed', 'skipped'].map((each) => all.filter(({ status }) => status === each).length);
  return String(counts) === String(totals) ? all : undefined;
}

/** rustdoc makes several runs: one of the examples that it can merge, and one of the rest. */
export function readDoctests(text: string): Outcome[] | undefined {
  const runs = text.split(/^running \d+ tests?$/m).slice(1);
  const read = runs.map((run) => readLibtest(run, true));
  return read.length > 0 && read.every((each) => each !== undefined) ? read.flat() : undefined;
}

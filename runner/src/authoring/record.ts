import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Files } from '../../../shared/formats/common.ts';
import type { Observation } from '../../../shared/formats/observation.ts';
import { type Check, knownChecks, type Task, type Terms } from '../../../shared/formats/task.ts';
import { judge } from '../../../shared/judge/status.ts';
import { formatValue } from '../../../shared/judge/values/format.ts';
import { keyOf } from '../../../shared/judge/values/key.ts';
import { parseValue } from '../../../shared/judge/values/parse.ts';
import { orNull } from '../../../shared/judge/values/value.ts';
import { describeObserved, trafficRows } from '../../../shared/present/checks.ts';
import { REASON_LABELS } from '../../../shared/present/reasons.ts';
import { excerpt, toPlainText } from '../../../shared/text.ts';
import { readSource } from '../checking/candidate.ts';
import { executeChecks } from '../checking/execute.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { writeAtomically } from '../system/atomic.ts';
import { InputError, StoppedError } from '../system/errors.ts';
import { readSavedText } from '../system/text.ts';
import type { CheckFile } from '../tasks/file.ts';
import { toTask } from '../tasks/load.ts';
import { parseTaskFile } from '../tasks/parse.ts';
import { locateFields } from '../tasks/positions.ts';
import { assertNoLink, readSavedProject, type SavedFiles } from '../tasks/project.ts';
import { toLines } from './toml.ts';

export const RECORDED_MARK = '# Recorded from the reference. Review it, then remove this line.';

/** These say that the check or the sandbox is wrong, not what the reference means to do. */
const MISTAKES = ['NameError', 'ImportError', 'SyntaxError'];

export type Expected = Pick<CheckFile, 'returns' | 'raises' | 'prints' | 'sleeps'>;

export interface Recording {
  recorded: ({ id: string } & Expected)[];
  unrecorded: { id: string; reason: string }[];
}

function expectsNothing({ returns, raises, prints }: Expected): boolean {
  return returns === undefined && raises === undefined && prints === undefined;
}

/** Reads a task.toml in which some checks expect nothing yet, and returns those as `open`. */
export async function readUnfinished(
  path: string,
  text: string,
  saved: SavedFiles,
): Promise<{ task: Task; open: Check[] }> {
  const { file, faults } = parseTaskFile(path, text);
  const ids = file.checks.filter(expectsNothing).map(({ id }) => id);
  const checks = file.checks.map((check) => (expectsNothing(check) ? { ...check, prints: '' } : check));
  const task = await toTask(basename(resolve(path, '..')), { ...file, checks }, saved, faults);
  const open = knownChecks(task).filter(({ id }) => ids.includes(id));
  return { task, open: open.map(({ prints: _, ...check }) => check) };
}

/** The editable files of a working version, from a file or a folder. */
export function readReference(path: string, terms: Terms): Files {
  const files = Object.entries(readSource(terms, path)).filter(([name]) => Object.hasOwn(terms.files, name));
  for (const [name] of files.filter(([each, text]) => !terms.editable.includes(each) && text !== terms.files[each])) {
    throw new InputError(`${path}: its ${name} differs from the task's, and is not editable. Make that file editable.`);
  }
  return Object.fromEntries(files.filter(([name]) => terms.editable.includes(name)));
}

/** Runs checks on the reference, and records its results as their expected values. */
export async function record(task: Task, open: Check[], reference: Files, sandbox: Sandbox): Promise<Recording> {
  const freeToSleep = open.map((check) => ({ ...check, sleeps: check.sleeps ?? [] }));
  const first = await observe(task, reference, freeToSleep, sandbox);
  // A check that expects sleeps has a clock of its own kind, so its values are recorded on that clock.
  const sleeping = open.map((check, index) => ({ ...check, sleeps: check.sleeps ?? first[index]?.sleeps ?? [] }));
  const observations = first.some(({ sleeps }) => sleeps) ? await observe(task, reference, sleeping, sandbox) : first;
  const recording: Recording = { recorded: [], unrecorded: [] };
  for (const [index, observation] of observations.entries()) {
    const check = open[index] as Check;
    const expected = expectedOf(check, observation);
    // A check's other demands, such as its requests, must hold too, or the reference would fail it.
    if (expected && judge(task.terms, { ...check, ...expected }, observation).status === 'passed') {
      recording.recorded.push({ id: check.id, ...expected });
    } else {
      recording.unrecorded.push({ id: check.id, reason: whyUnrecorded(task, check, observation) });
    }
  }
  return recording;
}

function expectedOf(check: Check, { end, stdout, sleeps = [] }: Observation): Expected | null {
  const waits = sleeps.length > 0 && !check.sleeps ? { sleeps } : {};
  if (end.kind === 'exited' && check.run !== undefined) return { prints: stdout?.text ?? '', ...waits };
  if (end.kind === 'raised') {
    return end.types.some((type) => MISTAKES.includes(type)) ? null : { raises: end.types[0], ...waits };
  }
  const returns = end.kind === 'returned' && toExpectable(end.value);
  return returns ? { returns, ...waits } : null;
}

function whyUnrecorded(task: Task, check: Check, observation: Observation): string {
  const { end } = observation;
  const stray = trafficRows(task.terms, check, observation).find(({ same }) => !same);
  if (stray && (stray.made || end.kind !== 'raised')) {
    return `the reference calls ${stray.made ?? 'nothing more'} where the check has ${stray.expected ?? 'no further step'}`;
  }
  if (end.kind === 'returned' && !toExpectable(end.value)) {
    return `the reference returns ${excerpt(end.value, 200)}, which equals nothing. Have call give its fields`;
  }
  return `the reference gives: ${excerpt(describeObserved(check, observation), 300).replaceAll('\n', '; ')}`;
}

/** Fills in the missing expected values of a task on disk. Nothing else in its task.toml changes. */
export async function recordTask(
  folder: string,
  referencePath: string | undefined,
  sandbox: Sandbox,
): Promise<Recording> {
  const path = join(folder, 'task.toml');
  assertNoLink(path);
  const text = readSavedText(path);
  const { task, open } = await readUnfinished(path, toPlainText(text), readSavedProject(join(folder, 'start')));
  const own = join(folder, 'reference');
  if (referencePath === undefined && !existsSync(own)) {
    throw new InputError(`--record needs working code: ${own} does not exist. Name some with --reference PATH.`);
  }
  const reference = readReference(referencePath ?? own, task.terms);
  const recording = await record(task, open, reference, sandbox);
  if (recording.recorded.length > 0) writeAtomically(path, withRecorded(path, text, task, recording));
  return recording;
}

function withRecorded(path: string, text: string, { terms }: Task, { recorded }: Recording): string {
  const locate = locateFields(text);
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.split(/(?<=\n)/);
  for (const { id, ...expected } of recorded) {
    const check = ['checks', terms.outline.findIndex((each) => each.id === id)];
    const field = locate([...check, 'call']) ?? locate([...check, 'run']);
    if (!field) throw new InputError(`${path}: --record needs each check as a [[checks]] table of its own.`);
    const at = field.last - 1;
    const added = [RECORDED_MARK, ...toLines(expected), ''].join('\n').replaceAll('\n', lineEnd);
    lines[at] += (lines[at]?.endsWith('\n') ? '' : lineEnd) + added;
  }
  return lines.join('');
}

/** Runs checks and returns their observations, without a verdict. */
export async function observe(task: Task, changed: Files, checks: Check[], sandbox: Sandbox): Promise<Observation[]> {
  if (checks.length === 0) return [];
  const { results } = await executeChecks(task, changed, sandbox, { checks });
  return results.map(({ observation, status, reason }) => {
    if (observation && status !== 'inconclusive') return observation;
    throw new StoppedError(`The sandbox lost a check (${REASON_LABELS[reason]}). Nothing was written. Try again.`);
  });
}

/** Returns the literal in canonical form, or `null` if it is invalid or no value could equal it. */
export function toExpectable(literal: string): string | null {
  const value = orNull(() => parseValue(literal));
  return value && keyOf(value, 'exact') !== null ? formatValue(value) : null;
}

import { join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Files } from '../../../shared/formats/common.ts';
import { type HttpStep, knownChecks, type Represented, type Task } from '../../../shared/formats/task.ts';
import { formatText } from '../../../shared/judge/values/format.ts';
import { executeChecks } from '../checking/execute.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { writeFolderAtomically } from '../system/atomic.ts';
import { InputError } from '../system/errors.ts';
import { formatSchema, SCHEMA_FILE } from '../tasks/file.ts';
import { convertDoctests, countRepresented, toFreshId } from './cases.ts';
import { toPortablePath } from './exclusions.ts';
import { type HarImport, readHar } from './har/exchange.ts';
import { type Layout, toLayout } from './layout.ts';
import { type Project, readProject } from './project.ts';
import { RECORDED_MARK, type Recording, readReference, readUnfinished, record } from './record.ts';
import { type Entry, formatTaskFile } from './template.ts';
import { type Skipped, Tools } from './tools.ts';

export interface CreateOptions {
  from: string;
  root?: string;
  function?: string;
  editable?: string[];
  call?: string[];
  har?: string;
  harOnly?: string;
  reference?: string;
  record?: boolean;
  /** The image to name in the task. */
  image?: string;
  /** Gives the kind and place of a secret in a file's text, if it holds one. */
  findSecret?(text: string, path: string): string | null;
}

export interface Created extends Recording {
  root: string;
  files: string[];
  /** The size of those files, all of which a model is sent. */
  bytes: number;
  editable: string[];
  leftOut: Project['leftOut'];
  /** The ids of the checks that came from doctests. */
  converted: string[];
  represented?: Represented;
  skipped: Skipped[];
  /** The ids of the converted checks that were written as comments, as the reference fails them. */
  disproved: string[];
  /** The ids of the checks that were written as comments, as they expect nothing yet. */
  unfinished: string[];
  har?: Omit<HarImport, 'steps'> & { steps: number };
}

/** Makes a task folder out of an author's code and its doctests. It appears whole or not at all. */
export async function createTask(folder: string, options: CreateOptions, sandbox: Sandbox): Promise<Created> {
  const { image } = options;
  const exchange = options.har === undefined ? undefined : readHar(options.har, options.harOnly);
  const tools = new Tools(sandbox, image);
  const project = await readProject({ ...options, withheld: withheldPaths(folder, options) }, tools);
  assertNoSecret(project, options);
  const layout = toLayout(project, options);
  const read = (entries: Entry[]): ReturnType<typeof readUnfinished> =>
    readUnfinished(
      join(folder, 'task.toml'),
      formatTaskFile(layout, image, entries, []),
      Object.fromEntries(project.bytes),
    );

  const { task: bare } = await read([importEntry(layout)]);
  const reference = options.reference === undefined ? null : readReference(options.reference, bare.terms);
  const conversion = await convertDoctests({ project, layout, task: bare }, tools);
  const { checks, skipped } = conversion;
  const converted = checks.map(({ check, file, line }): Entry => ({ check, comment: `From ${file}:${line}` }));
  const calls = callEntries(options, layout, exchange?.steps, converted);

  const { task, open } = await read(withOneCheck([...converted, ...calls], layout));
  const mayRecord = options.record && reference;
  const recording = await record(task, mayRecord ? open : [], reference ?? {}, sandbox);
  const added = calls.map((entry) => withExpected(entry, recording));
  const disproved = reference ? await failedByReference(task, converted, reference, sandbox) : [];
  const kept = converted.map((entry) => (disproved.includes(entry.check.id) ? toDisproved(entry) : entry));
  const represented = countRepresented(conversion, disproved);
  const text = formatTaskFile(layout, image, withOneCheck([...kept, ...added], layout), skipped, {
    copiedFrom: toPortablePath(resolve(folder), project.root) || '.',
    represented,
  });
  writeTask(folder, text, project, reference);

  return {
    root: project.root,
    files: [...project.bytes.keys()],
    bytes: [...project.bytes.values()].reduce((sum, { length }) => sum + length, 0),
    editable: layout.editable,
    leftOut: project.leftOut,
    converted: converted.map(({ check }) => check.id),
    represented,
    skipped,
    disproved,
    unfinished: added.filter(({ unfinished }) => unfinished).map(({ check }) => check.id),
    ...recording,
    ...(exchange && { har: { ...exchange, steps: exchange.steps.length } }),
  };
}

/** Leaving the file out or blanking the value would change what the code does, so that is left to the author. */
function assertNoSecret({ bytes }: Project, { findSecret }: CreateOptions): void {
  const found = [...bytes].flatMap(([path, content]) => findSecret?.(legacyHookDecode(content), path) ?? []);
  if (found.length === 0) return;
  throw new InputError(
    `A model would be sent ${found.join('; ')}. Take it out of the code, or give --allow-secrets if it is made up.`,
  );
}

function withheldPaths(folder: string, { har, reference }: CreateOptions): [string, string][] {
  const paths: [string | undefined, string][] = [
    [folder, 'it is the task itself'],
    [reference, 'it is the reference'],
    [har, 'it may hold credentials'],
  ];
  return paths.filter((pair): pair is [string, string] => pair[0] !== undefined);
}

function callEntries(options: CreateOptions, layout: Layout, http: HttpStep[] | undefined, earlier: Entry[]): Entry[] {
  const ids = new Set(['imports', ...earlier.map(({ check }) => check.id)]);
  const calls = options.call ?? (http ? [`${layout.function ?? 'your_function'}()`] : []);
  const comment = http ? `From ${options.har}, with its credentials removed.` : 'From --call.';
  return calls.map((call) => ({ check: { id: toFreshId(/[\w.]+/.exec(call)?.[0] ?? '', ids), call, http }, comment }));
}

function withExpected({ check, comment }: Entry, { recorded }: Recording): Entry {
  const expected = recorded.find(({ id }) => id === check.id);
  if (expected) return { check: { ...check, ...expected }, comment: `${comment}\n${RECORDED_MARK.slice(2)}` };
  return {
    check,
    comment: `${comment}\nRemove the comment marks, then add returns or use --record.`,
    unfinished: true,
  };
}

/**
 * An example that only illustrates fails on working code too.
 * If every one fails, the fault is more likely in the reference or the sandbox, and all are kept.
 */
async function failedByReference(task: Task, entries: Entry[], reference: Files, sandbox: Sandbox): Promise<string[]> {
  const checks = knownChecks(task).filter(({ id }) => entries.some(({ check }) => check.id === id));
  const { results } = await executeChecks(task, reference, sandbox, { checks });
  const failed = results.filter(({ status }) => status === 'failed').map(({ id }) => id);
  return failed.length < checks.length ? failed : [];
}

function toDisproved({ check, comment }: Entry): Entry {
  return { check, comment: `${comment}\nThe reference fails this check.`, unfinished: true };
}

/** Adds a placeholder check, because a task without checks does not load. */
function withOneCheck(entries: Entry[], layout: Layout): Entry[] {
  return entries.some(({ unfinished }) => !unfinished) ? entries : [importEntry(layout), ...entries];
}

function importEntry({ main }: Layout): Entry {
  return {
    check: { id: 'imports', setup: 'import sys', call: `${formatText(main)} in sys.modules`, returns: 'True' },
    comment: 'This shows only that the code can be imported. Add a check that shows the fault.',
  };
}

function writeTask(folder: string, text: string, project: Project, reference: Files | null): void {
  writeFolderAtomically(folder, [
    ['task.toml', text],
    [SCHEMA_FILE, formatSchema()],
    ...[...project.bytes].map(([path, bytes]): [string, Uint8Array] => [`start/${path}`, bytes]),
    ...Object.entries(reference ?? {}).map(([path, source]): [string, string] => [`reference/${path}`, source]),
  ]);
}

import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { toContract } from '../../../shared/contract.ts';
import { fileDefining } from '../../../shared/derive/answer/target.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { HiddenSuite } from '../../../shared/formats/suite.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { toPlainText } from '../../../shared/text.ts';
import { publicNameOf } from '../system/clones.ts';
import { InputError } from '../system/errors.ts';
import { suggestNearest } from '../system/nearest.ts';
import { readText } from '../system/text.ts';
import { toChecks } from './checks.ts';
import type { Faults } from './faults.ts';
import type { TaskFile } from './file.ts';
import { parseTaskFile } from './parse.ts';
import {
  assertNoLink,
  isSameText,
  LITTER,
  readSavedProject,
  type SavedFiles,
  toSavedText,
  toStartingFiles,
} from './project.ts';
import { checkKind, type Patches, readPatches, readShownFiles, sourceOf, toHiddenSuite } from './suite.ts';
import { toSuite } from './suite-file.ts';

/** A task with what only its author's machine holds. The repairs are the files that they change. */
export interface LoadedTask {
  folder: string;
  task: Task;
  reference: Files | null;
  nearMisses: Record<string, Files>;
  /** A suite task's repairs, in place of those two. */
  patches?: Patches;
  /** The path or address of a suite task's repository. */
  source?: string;
  /** The folder that `init` copied start/ from. */
  copiedFrom?: string;
}

export async function loadTask(folder: string): Promise<LoadedTask> {
  const path = join(folder, 'task.toml');
  assertNoLink(path);
  const { file, faults } = parseTaskFile(path, readText(path));
  assertFolderNames(folder);
  checkKind(file, faults);
  if (existsSync(join(folder, 'start')) === Boolean(file.project)) {
    const problem = file.project
      ? 'it has both [project] and start/. Remove one'
      : "there is no start/ folder with the project's files";
    throw new InputError(`${folder}: ${problem}.`);
  }
  if (file.suite) return loadSuiteTask(resolve(folder), file, faults);
  const task = await toTask(
    basename(resolve(folder)).normalize(),
    file,
    readSavedProject(join(folder, 'start')),
    faults,
  );
  const reference = join(folder, 'reference');
  return {
    folder: resolve(folder),
    task,
    reference: existsSync(reference) ? readRepair(reference, task) : null,
    ...(file.copied_from && { copiedFrom: resolve(folder, file.copied_from) }),
    nearMisses: readNearMisses(join(folder, 'near-miss'), task),
  };
}

async function loadSuiteTask(folder: string, file: TaskFile, faults: Faults): Promise<LoadedTask> {
  const { project, editable = [] } = file;
  const source = project && sourceOf(folder, project.repository);
  const saved =
    project && source
      ? await readShownFiles(source, project.commit, editable)
      : readSavedProject(join(folder, 'start'));
  const patches = readPatches(folder);
  const task = await toTask(basename(folder).normalize(), file, saved, faults, await toHiddenSuite(file, patches));
  if (source) task.repository = publicNameOf(source);
  return { folder, task, reference: null, nearMisses: {}, patches, source };
}

/** Joins a parsed task.toml with its starting files, as they were saved. */
export async function toTask(
  id: string,
  file: TaskFile,
  saved: SavedFiles,
  faults: Faults,
  hiddenSuite?: HiddenSuite,
): Promise<Task> {
  const editable = [...new Set(file.editable?.map((path) => path.normalize()))];
  const { files, binary, originals } = toStartingFiles(saved, editable, join(id, 'start'));
  const [firstBinary] = Object.keys(binary);
  if (file.suite && firstBinary) faults.add(['suite'], `start/${firstBinary} is binary, so a suite needs a [project].`);
  for (const path of editable.filter((each) => !Object.hasOwn(files, each))) {
    faults.add(
      ['editable'],
      `${file.project ? 'the commit' : 'start/'} has no file ${path}.${suggestNearest(path, Object.keys(files))}`,
    );
  }
  if (file.function && !fileDefining({ files, editable }, file.function)) {
    faults.add(['function'], `no editable file defines ${file.function} at its top level.`);
  }
  const checks = file.suite && file.checks.length === 0 ? [] : toChecks(file, files, faults);
  faults.assertNone();
  const { title, request, decision, image, salt, limits, project, suite, environment } = file;
  const parts = await toContract({
    title,
    request,
    requirements: Object.entries(file.requirements).map(([name, text]) => ({ id: name, text })),
    files,
    ...(firstBinary && { binary }),
    editable,
    ...(file.function && { function: file.function }),
    setup: file.setup.trim(),
    ...(file.api?.length && { api: file.api }),
    ...(decision && { decision }),
    ...(image && { image }),
    limits,
    ...(file.converted && { converted: file.converted }),
    ...(project && { project: { commit: project.commit, exclude: project.exclude } }),
    ...(suite && { suite: toSuite(suite, environment ?? { image }), hiddenSuite }),
    salt,
    checks,
  });
  return {
    id,
    tags: file.tags,
    private: file.private,
    ...parts,
    ...(Object.keys(originals).length > 0 && { originals }),
  };
}

/** A misspelt folder of repairs would be skipped, and validation would then test less than its author thinks. */
function assertFolderNames(folder: string): void {
  for (const name of readdirSync(folder)) {
    const meant = /^references?$/i.test(name) ? 'reference' : /^near[-_ ]?miss(es)?$/i.test(name) ? 'near-miss' : name;
    if (meant !== name) throw new InputError(`${join(folder, name)}: this folder must be named ${meant}.`);
  }
}

function readRepair(folder: string, { terms }: Task): Files {
  const saved = readSavedProject(folder);
  const changed = Object.entries(saved).flatMap(([path, content]) => {
    if (terms.binary?.[path] === Buffer.from(content).toString('base64')) return [];
    const text = toPlainText(toSavedText(saved, path, folder));
    return isSameText(terms, path, text) ? [] : [[path, text] as const];
  });
  for (const [path] of changed.filter(([each]) => !terms.editable.includes(each))) {
    throw new InputError(
      `${join(folder, path)}: a repair may change only the editable files: ${terms.editable.join(', ')}.`,
    );
  }
  return Object.fromEntries(changed);
}

function readNearMisses(folder: string, task: Task): Record<string, Files> {
  assertNoLink(folder);
  if (!existsSync(folder)) return {};
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !LITTER.test(name));
  for (const { name } of entries.filter((entry) => entry.isFile())) {
    throw new InputError(`${join(folder, name)}: each near miss is a folder, such as near-miss/NAME/${name}.`);
  }
  const names = entries.map(({ name }) => name).sort();
  return Object.fromEntries(names.map((name) => [name, readRepair(join(folder, name), task)]));
}

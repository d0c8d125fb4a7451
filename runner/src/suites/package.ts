import { posix } from 'node:path';
import type { EnvironmentSpec, Selection, SuiteReport } from '../../../shared/formats/suite.ts';
import { quote } from '../environments/command.ts';
import type { Snapshot } from '../system/repository.ts';

/** The part of a tree below a folder, as a project of its own. */
export function packageIn(tree: Snapshot, folder: string | undefined): Snapshot {
  if (!folder) return tree;
  const entries = tree.entries.filter(({ path }) => path.startsWith(`${folder}/`));
  return {
    ...tree,
    entries: entries.map((entry) => ({ ...entry, path: entry.path.slice(folder.length + 1) })),
    read: (some) => tree.read(some.map((entry) => ({ ...entry, path: `${folder}/${entry.path}` }))),
  };
}

export function inFolder(command: string, folder: string | undefined): string {
  return folder ? `cd ./${quote(folder)} || exit\n${command}` : command;
}

export function installedIn(environment: EnvironmentSpec, folder: string): EnvironmentSpec {
  return { ...environment, install: environment.install?.map((step) => `cd ./${quote(folder)} && ${step}`) };
}

/** A runner knows paths from the package's folder, and a record holds them from the repository's root. */
export function fromFolder(paths: string[] | undefined, folder = ''): string[] | undefined {
  return paths?.map((path) => posix.relative(`/${folder}`, `/${path}`));
}

export function selectionIn(selection: Selection | undefined, folder: string | undefined): Selection | undefined {
  if (!selection || !folder) return selection;
  return {
    ...selection,
    files: fromFolder(selection.files, folder),
    exceptFiles: fromFolder(selection.exceptFiles, folder),
  };
}

/** Tests keep the ids that their runner gives them. A file that did not load is named by its path. */
export function fromRoot(report: SuiteReport, folder: string | undefined): SuiteReport {
  if (!folder) return report;
  const whole = (path: string): string => path && posix.join(folder, path);
  const broken = new Set(report.files.flatMap(({ path, broken }) => (broken ? path : [])));
  return {
    ...report,
    files: report.files.map((file) => ({ ...file, path: whole(file.path) })),
    reads: report.reads?.map(({ path, by }) => ({ path: whole(path), by: whole(by) })),
    outputs: report.outputs.map(({ id, text }) => ({ id: broken.has(id) ? whole(id) : id, text })),
  };
}

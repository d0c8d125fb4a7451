import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { digestOf } from '../../../shared/digest.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { HiddenSuite } from '../../../shared/formats/suite.ts';
import { isRemote, repositoryWith } from '../system/clones.ts';
import { InputError } from '../system/errors.ts';
import { readSavedText } from '../system/text.ts';
import type { Faults } from './faults.ts';
import type { TaskFile } from './file.ts';
import { assertNoLink, LITTER } from './project.ts';

/** A suite task's repairs, as the patches that its folder holds. */
export interface Patches {
  reference?: string;
  nearMisses: Record<string, string>;
}

/** Adds the faults of a file whose fields do not go together. */
export function checkKind(file: TaskFile, faults: Faults): void {
  const { project, suite, environment, editable, image } = file;
  if (!suite && (project || environment))
    faults.add([project ? 'project' : 'environment'], 'it needs a [suite] table.');
  if (!project && !editable) faults.add(['editable'], 'is missing.');
  if (suite && image && environment) faults.add(['image'], 'name it under [environment], or leave that table out.');
  if (environment?.image && (environment.base ?? environment.install)) {
    faults.add(['environment', 'image'], 'a ready image takes no base or install. Name it as base to install on it.');
  }
  if (suite?.fail_to_pass && suite.must_pass) faults.add(['suite', 'must_pass'], 'give it or fail_to_pass, not both.');
  if (suite?.pass_to_pass && !suite.fail_to_pass) faults.add(['suite', 'pass_to_pass'], 'it needs fail_to_pass.');
  faults.assertNone();
}

export function sourceOf(folder: string, repository: string): string {
  return isRemote(repository) ? repository : resolve(folder, repository);
}

/** The files of the starting commit that a model is shown. One that the commit lacks is left out. */
export async function readShownFiles(source: string, commit: string, paths: string[]): Promise<Files> {
  if (paths.length === 0) return {};
  const repository = await repositoryWith(source, commit);
  const entries = (await repository.list(await repository.treeOf(commit))).filter(({ path }) => paths.includes(path));
  const contents = await repository.read(entries);
  return Object.fromEntries(entries.map(({ path }, index) => [path, String(contents[index])]));
}

export function readPatches(folder: string): Patches & { tests?: string } {
  if (existsSync(join(folder, 'reference'))) {
    throw new InputError(`${join(folder, 'reference')}: a suite task's reference is a patch, named reference.patch.`);
  }
  const near = join(folder, 'near-miss');
  assertNoLink(near);
  const names = existsSync(near) ? readdirSync(near).filter((name) => !LITTER.test(name)) : [];
  for (const name of names.filter((each) => !each.endsWith('.patch'))) {
    throw new InputError(`${join(near, name)}: each near miss of a suite task is a patch, named NAME.patch.`);
  }
  const nearMisses = names.sort().map((name) => [name.replace(/\.patch$/, ''), readPatchFile(join(near, name)) ?? '']);
  return {
    tests: readPatchFile(join(folder, 'tests.patch')),
    reference: readPatchFile(join(folder, 'reference.patch')),
    nearMisses: Object.fromEntries(nearMisses),
  };
}

function readPatchFile(path: string): string | undefined {
  assertNoLink(path);
  return existsSync(path) ? toPatchText(readSavedText(path)) : undefined;
}

/**
 * Git ends its own lines with LF even in a patch to a CRLF file. Where they end with CRLF too, the whole patch was
 * converted when it was saved, and that is undone.
 */
export function toPatchText(saved: string): string {
  const text = saved.replace(/^\ufeff/, '');
  return /^@@ .*\r$/m.test(text) || !/(?<!\r)\n/.test(text) ? text.replaceAll('\r\n', '\n') : text;
}

export async function toHiddenSuite(
  file: TaskFile,
  { tests, reference }: ReturnType<typeof readPatches>,
): Promise<HiddenSuite> {
  const mustPass = file.suite?.must_pass && [...new Set(file.suite.must_pass)];
  const { fail_to_pass: failToPass, pass_to_pass: passToPass = [] } = file.suite ?? {};
  if (failToPass && reference === undefined) {
    throw new InputError(`"${file.title}": fail_to_pass needs reference.patch, which shows what its ids stand for.`);
  }
  return {
    ...{ testsPatch: tests, mustPass, reference: reference === undefined ? undefined : await digestOf(reference) },
    ...(failToPass && { listed: { failToPass, passToPass } }),
  };
}

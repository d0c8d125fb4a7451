import { readdirSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { applyDiff } from '../../../shared/derive/answer/diff.ts';
import { soleTarget } from '../../../shared/derive/answer/target.ts';
import { Rejection } from '../../../shared/derive/rejection.ts';
import type { Files } from '../../../shared/formats/common.ts';
import type { Terms } from '../../../shared/formats/task.ts';
import { InputError } from '../system/errors.ts';
import { readStandardInput, readText } from '../system/text.ts';
import { isSameText } from '../tasks/project.ts';

/** Files of a maintainer's tree that the project's own code never imports. */
const BYSTANDER = /^(test_.*|.*_test|conftest|setup|noxfile)\.py$/;

const MOST_CONTEXT = 1000;

/** Reads the files of `--source`, by their paths in the project. */
export function readSource(terms: Terms, path: string): Files {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readFolder(terms, path);
  const text = readText(path);
  const named = terms.editable.filter((each) => posix.basename(each) === basename(path).normalize());
  const other = Object.keys(terms.files).find((each) => posix.basename(each) === basename(path).normalize());
  const target = named.length === 1 ? named[0] : named.length === 0 ? (other ?? soleTarget(terms)) : undefined;
  if (!target) {
    throw new InputError(
      `${path} could be any of ${terms.editable.join(', ')}. Give a folder that holds it under its path.`,
    );
  }
  return { [target]: text };
}

/** The project's files as the folder has them, and any new module beside them, which admission will refuse. */
function readFolder(terms: Terms, folder: string): Files {
  const entryAt = (path: string) => statSync(join(folder, path), { throwIfNoEntry: false });
  const known = Object.keys(terms.files).filter((path) => entryAt(path)?.isFile());
  if (!known.some((path) => terms.editable.includes(path))) {
    throw new InputError(`${folder} holds none of the editable files: ${terms.editable.join(', ')}.`);
  }
  const modules = [...new Set(known.map((path) => posix.dirname(path)))].flatMap((parent) =>
    readdirSync(join(folder, parent))
      .filter((name) => name.endsWith('.py') && !BYSTANDER.test(name))
      .map((name) => posix.join(parent, name.normalize())),
  );
  const read = (path: string): string => {
    const text = readText(join(folder, path));
    return isSameText(terms, path, text) ? (terms.files[path] ?? text) : text;
  };
  return Object.fromEntries([...known, ...modules].map((path) => [path, read(path)]));
}

/** The files that `--patch` changes. `-` is standard input. */
export async function readPatch(terms: Terms, path: string): Promise<Files | Rejection> {
  const name = path === '-' ? 'standard input' : path;
  const diff = path === '-' ? await readStandardInput() : readText(path);
  if (diff.trim() === '')
    throw new InputError(`${name}: the patch is empty. Leave out --patch to check the starting code.`);
  try {
    return applyDiff(terms.files, unwrap(diff), { fallback: soleTarget(terms), fromElsewhere: true });
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    // A diff that cannot be applied is bad input. One that edits other files is a finding about the patch.
    if (error.reason === 'not-editable') return error;
    const advice = /^\*{15}$/m.test(diff) ? ' This is a context diff: make it with diff -u.' : '';
    throw new InputError(`${name}: ${error.message}${advice}`);
  }
}

/** Strips what git and editors put around a diff: colour, a commit's message, a mail's signature, blank lines. */
function unwrap(text: string): string {
  const plain = text.startsWith('\u001b[') ? stripVTControlCharacters(text) : text;
  const start = /^(From|commit) [0-9a-f]{40}/.test(plain) ? Math.max(0, plain.search(/^diff --git /m)) : 0;
  return withBlankContext(withoutSpareLines(plain.slice(start).replace(/^-- ?\n\d+\.\d+.*\n/gm, '')));
}

/** A line of spaces may be context, so only the last hunk's own count tells where the spare ones begin. */
function withoutSpareLines(diff: string): string {
  const header = [...diff.matchAll(/^@@ -\d+(?:,(\d+))? .*\n/gm)].at(-1);
  if (!header) return diff;
  const start = header.index + header[0].length;
  const lines = diff.slice(start).split(/(?<=\n)/);
  let spare = lines.filter((line) => /^[ \n-]/.test(line)).length - Number(header[1] ?? 1);
  for (; spare > 0 && lines.at(-1)?.trim() === ''; spare -= 1) lines.pop();
  return diff.slice(0, start) + lines.join('');
}

/**
 * Editors and chat windows drop the blank lines that end a hunk. They are put back by the hunk's own counts, and must
 * then match the file, so a diff that was cut short is still refused.
 */
function withBlankContext(diff: string): string {
  const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@.*\n((?:(?!--- .*\n\+\+\+ )(?:[ +\\-].*)?\n)*)/gm;
  return diff.replace(/\n?$/, '\n').replace(hunk, (whole, old = '1', fresh = '1', body: string) => {
    const lost = Number(old) - (body.match(/^[ \n-]/gm)?.length ?? 0);
    const isBlankTail =
      lost > 0 && lost <= MOST_CONTEXT && lost === Number(fresh) - (body.match(/^[ \n+]/gm)?.length ?? 0);
    return isBlankTail ? whole + ' \n'.repeat(lost) : whole;
  });
}

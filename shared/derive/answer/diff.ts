// Applies a person's `--patch`, and a reply's diff for reader 1. Without `fromElsewhere`, what it gives may not change.
import { applyPatch, parsePatch, type StructuredPatch } from 'diff';
import type { Files } from '../../formats/common.ts';
import { messageOf } from '../../text.ts';
import { Rejection } from '../rejection.ts';

export interface DiffOptions {
  /** The file of a diff that names none of the project's. */
  fallback?: string;
  /** A person's diff may come from a larger tree, or compare two copies. A model's must name the file as shown. */
  fromElsewhere?: boolean;
}

/** Returns the new text of each file that a unified diff changes. Context must match exactly, at any offset. */
export function applyDiff(files: Files, diff: string, options: DiffOptions = {}): Files {
  const patches = toPatches(diff);
  const changed = new Map<string, string>();
  for (const patch of patches) {
    const path = pathOf(patch, files, patches.length === 1 ? options : { ...options, fallback: undefined });
    // Text for a file outside the project is not needed: admission refuses it by its path.
    changed.set(
      path,
      Object.hasOwn(files, path) ? applyHunks(path, changed.get(path) ?? files[path] ?? '', patch, options) : '',
    );
  }
  return Object.fromEntries(changed);
}

function toPatches(diff: string): StructuredPatch[] {
  const unsupported = /^(rename from .*|copy from .*|deleted file mode .*|Binary files .*|GIT binary patch)$/m.exec(
    diff,
  );
  if (unsupported)
    throw new Rejection('not-editable', `A repair only edits text files, but the diff says: ${unsupported[0]}`);
  let patches: StructuredPatch[];
  try {
    patches = parsePatch(diff.replace(/^([ +-])\ufeff/gm, '$1')).filter(
      (patch) => patch.hunks.length > 0 || patch.isCreate,
    );
  } catch (error) {
    throw new Rejection('bad-diff', `The diff cannot be read: ${messageOf(error)}`);
  }
  if (patches.length === 0) throw new Rejection('bad-diff', 'There is no hunk of a unified diff in it.');
  return patches;
}

function pathOf(
  { oldFileName, newFileName }: StructuredPatch,
  files: Files,
  { fallback, fromElsewhere }: DiffOptions,
): string {
  if (newFileName === '/dev/null') throw new Rejection('not-editable', `The diff deletes ${oldFileName}.`);
  const names = [newFileName, oldFileName].flatMap((name) => name?.replaceAll('\\', '/').normalize() || []);
  const plain = names.map((name) => name.replace(/^([ab]|\.)\//, ''));
  const known = Object.keys(files).sort((a, b) => b.length - a.length);
  const exact = [...plain, ...names].find((name) => known.includes(name));
  if (exact) return exact;
  const isMovable = fromElsewhere && oldFileName !== '/dev/null';
  const moved = isMovable ? known.find((path) => plain.some((name) => name.endsWith(`/${path}`))) : undefined;
  const isUnnamed = names.length === 0 || (isMovable && plain[0] !== plain[1]);
  const path = moved ?? (isUnnamed ? fallback : undefined) ?? plain[0];
  if (path === undefined) throw new Rejection('ambiguous', 'Several files are editable, and the diff names none.');
  return path;
}

function applyHunks(path: string, text: string, patch: StructuredPatch, { fromElsewhere }: DiffOptions): string {
  const patched = applyPatch(text, patch);
  if (patched !== false) return patched;
  // A person's diff may have passed through an editor that strips the ends of lines.
  const stripped =
    fromElsewhere &&
    applyPatch(text, patch, { compareLine: (_, line, __, given) => line === given || line?.trimEnd() === given });
  if (typeof stripped === 'string') return stripped;
  const index = patch.hunks.findIndex(
    (_, at) => applyPatch(text, { ...patch, hunks: patch.hunks.slice(0, at + 1) }) === false,
  );
  const hunk = patch.hunks[index];
  const range = `@@ -${hunk?.oldStart},${hunk?.oldLines} +${hunk?.newStart},${hunk?.newLines} @@`;
  const lines = text.split('\n');
  const absent = hunk?.lines.find((line) => /^[ -]/.test(line) && !lines.includes(line.slice(1)));
  const cause = absent
    ? `the file has no line ${JSON.stringify(absent.slice(1))}`
    : 'its lines are not in the file in that order';
  throw new Rejection('bad-diff', `Hunk ${index + 1} of ${path} (${range}) does not apply: ${cause}.`);
}

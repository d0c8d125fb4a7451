import { applyPatch, parsePatch, type StructuredPatch } from 'diff';
import type { Proposal } from '../../formats/run.ts';

/** One file's part of a git patch. `from` is absent for a new file, and `to` for a deleted one. */
export interface FilePatch {
  from?: string;
  to?: string;
  text: string;
  parsed: StructuredPatch;
}

export function splitPatch(patch: string): FilePatch[] {
  const parts = patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
  return parts.map((text) => {
    const parsed = parsePatch(text.replace(/^GIT binary patch\n[\s\S]*/m, ''))[0] as StructuredPatch;
    const pathOf = (name: string | undefined, isAbsent?: boolean): string | undefined =>
      isAbsent || name === '/dev/null' ? undefined : name?.slice(2);
    return {
      from: pathOf(parsed.oldFileName, parsed.isCreate),
      to: pathOf(parsed.newFileName, parsed.isDelete),
      text,
      parsed,
    };
  });
}

/** The first file whose recorded text is not what the patch makes of its earlier text. */
export function findUnpatchedFile({ files, rule, change }: Proposal): string | undefined {
  const { patch = '', before = {} } = change ?? {};
  const parts = new Map(splitPatch(patch).map((part) => [part.to, part]));
  const plain = (text: string): string => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  // A patch that was made from a reply's files touches no other.
  const paths =
    rule === 'patch'
      ? Object.keys(files)
      : [...Object.keys(files), ...[...parts.values()].map(({ from, to }) => to ?? from ?? '')];
  return paths.find((path) => {
    const part = parts.get(path);
    if (!part || !Object.hasOwn(files, path)) return true;
    if (/^GIT binary patch$/m.test(part.text) || (part.from !== undefined && !Object.hasOwn(before, part.from)))
      return false;
    const made = applyPatch(before[part.from ?? ''] ?? '', part.parsed, { autoConvertLineEndings: false });
    // A model's reply gives a file without its byte order mark and with LF, and the patch keeps the file's own.
    return made === false || plain(made) !== plain(files[path] ?? '');
  });
}

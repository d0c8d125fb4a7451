import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { excerpt } from '../../text.ts';
import { soleTarget } from '../answer/target.ts';
import { Rejection } from '../rejection.ts';
import { type Block, isPython, languageOf } from './blocks.ts';
import { isDiff, outdentDiff, readDiff } from './diff.ts';
import type { FileEdit, Hunk } from './hunks.ts';
import { definitionsIn } from './names.ts';
import { captionIn, type Label, labelOf, resolvePath, splitByCaptions } from './paths.ts';
import type { Scope } from './python.ts';
import { formatReplacement, holdsReplacements, readReplacements } from './replace.ts';
import { isCalledWhole, type Role, roleOf } from './roles.ts';

/** What one block holds for one file. Code that no file claims has no path, and may still be a helper. */
export type Piece = { path?: string; role: Role } & (
  | { kind: 'code'; text: string; isCalledWhole: boolean; hasLanguage: boolean }
  | { kind: 'edit'; rule: 'diff' | 'search-replace'; hunks: Hunk[] }
);

export type CodePiece = Extract<Piece, { kind: 'code' }>;
export type EditPiece = Extract<Piece, { kind: 'edit' }>;
/** A block of code with its place in the reply. */
export type Code = CodePiece & { at: number; scope: Scope; meaning: string };

export interface Assembled {
  text: string;
  rule: 'fenced-block' | 'fenced-block-function' | 'diff' | 'search-replace';
  /** The names that it adds, where it changes nothing that the file has. */
  added?: string[];
}

/** A file as it stands, and as it was before the proposal that is being corrected. */
export interface Standing {
  path: string;
  text: string;
  start: string;
  called: Set<string>;
}

const SHOWN_ONLY = /^(console|output|shell|bash|sh|zsh|pycon|traceback|log|text|txt|plaintext)$/;
const BYSTANDER = /(^|\/)(test_[^/]*|[^/]*_test|tests?|example\w*|usage|demo)\.py$/;
const EXTENSIONS: Record<string, string> = {
  javascript: 'js',
  typescript: 'ts',
  markdown: 'md',
  yaml: 'yml',
  bash: 'sh',
  shell: 'sh',
  rust: 'rs',
  ruby: 'rb',
  text: 'txt',
  plaintext: 'txt',
};

/** The files as they stand, and for each of them the names that it defines. */
interface Project {
  terms: Terms;
  files: Files;
  definitions: Map<string, Set<string>>;
}

export function toPieces(terms: Terms, files: Files, blocks: Block[]): Piece[] {
  const lastPart = (name: string): string => name.slice(name.indexOf('.') + 1);
  const definitions = new Map(
    Object.entries(files).map(([path, text]) => [path, new Set(definitionsIn(path, text).map(lastPart))]),
  );
  const project = { terms, files, definitions };
  let carried: Label | undefined;
  let edited: Label | undefined;
  return joinReplacements(project, blocks).flatMap((block): Piece[] => {
    const label = labelOf(terms, block) ?? carried;
    // Some models fence the file's name by itself.
    carried = block.text.trim().includes('\n') ? undefined : captionIn(terms, block.text.trim());
    if (carried) return [];
    const role = roleOf(block);
    const diff = outdentDiff(block.text);
    const rule = holdsReplacements(block.text)
      ? 'search-replace'
      : isDiff(languageOf(block.info), diff)
        ? 'diff'
        : undefined;
    if (!rule)
      return splitByCaptions(terms, block.text).flatMap((part) =>
        toCode(project, { ...block, text: part.text }, part.label ?? label, role),
      );
    const nameIn = (line: string): string | undefined => captionIn(terms, line)?.name;
    const [top = ''] = diff.split('\n', 1);
    const name = /^[#\w]/.test(top) ? nameIn(top) : undefined;
    const edits =
      rule === 'diff'
        ? readDiff(name ? diff.slice(top.length + 1) : diff).map((edit) => ({ name, ...edit }))
        : readReplacements(block.text, nameIn);
    return edits.map((edit): Piece => {
      const path = pathOfEdit(project, edit, label, edited);
      edited = { name: path, kind: 'mention' };
      const lines = edit.hunks.flatMap((hunk) => hunk.lines);
      const text = lines.map((line) => `${line.text}\n`).join('');
      // An empty SEARCH adds to the end, unless its replacement defines again what the file has.
      const isRewrite =
        rule === 'search-replace' &&
        lines.every(({ mark }) => mark === '+') &&
        definitionsIn(path, text).some((each) => definitions.get(path)?.has(each));
      if (!edit.isNew && !isRewrite) return { kind: 'edit', rule, path, role, hunks: edit.hunks };
      return { kind: 'code', path, role, text, isCalledWhole: !isRewrite, hasLanguage: true };
    });
  });
}

/** "Replace" and a quotation, then "with" and a block, are one edit. */
function joinReplacements({ terms, files }: Project, blocks: Block[]): Block[] {
  const joined: Block[] = [];
  for (const block of blocks) {
    const last = joined.at(-1);
    const isPair =
      last &&
      /^\W*(with|to|by|(and )?(replace|change) (it|that|them) (with|to))( this| the following)?\W*$/i.test(
        block.lead.join(' ').slice(0, 100),
      ) &&
      last.text.trim() !== '' &&
      terms.editable.some((path) => files[path]?.includes(last.text.trim()));
    if (isPair) joined[joined.length - 1] = { ...last, text: formatReplacement(last.text, block.text) };
    else joined.push(block);
  }
  return joined;
}

function toNotEditable({ editable }: Terms, name: string): Rejection {
  return new Rejection('not-editable', `${excerpt(name, 200)} is not editable. Editable: ${editable.join(', ')}.`);
}

function pathOfEdit(
  { terms, files }: Project,
  edit: FileEdit,
  label: Label | undefined,
  previous: Label | undefined,
): string {
  const names = [edit.name, edit.oldName].filter((name) => name !== undefined);
  if (names.length === 0 && label && label.kind !== 'mention') names.push(label.name);
  const named = names.map((name) => resolvePath(terms, name)).find(Boolean);
  if (named) return named;
  const [name, oldName] = names.map((each) => each.replace(/^[ab]\//, ''));
  // Headers such as `--- original` and `+++ fixed` name two states, and no file.
  const isUnnamed = name === undefined || (!edit.isNew && oldName !== undefined && oldName !== name);
  if (!isUnnamed) throw toNotEditable(terms, name);
  if (terms.editable.length === 1) return terms.editable[0] as string;
  const quoted = edit.hunks.flatMap(({ lines }) => lines.filter(({ mark }) => mark !== '+'));
  const holders = terms.editable.filter((path) => quoted.every(({ text }) => files[path]?.includes(text.trim())));
  const hinted = [label?.name, previous?.name, soleTarget(terms)].filter(
    (path) => path && terms.editable.includes(path),
  );
  const path =
    holders.length === 1 ? holders[0] : hinted.find((each) => holders.length === 0 || holders.includes(each ?? ''));
  if (!path) throw new Rejection('ambiguous', 'Several files are editable, and an edit names none.');
  return path;
}

function toCode(project: Project, block: Block, label: Label | undefined, role: Role): Piece[] {
  const { text, info } = block;
  const piece = { kind: 'code', role, text, isCalledWhole: isCalledWhole(block), hasLanguage: info !== '' } as const;
  const { terms } = project;
  const named = label && resolvePath(terms, label.name);
  if (named && label.kind !== 'mention' && (!SHOWN_ONLY.test(languageOf(info)) || role !== 'usage'))
    return [{ ...piece, path: named }];
  if (text.trim() === '') return [];
  const { fitting, owners } = candidatesFor(project, block);
  if (label && !named) {
    if (BYSTANDER.test(label.name) || (role === 'usage' && label.kind !== 'file')) return [];
    const isMisnamed = label.kind === 'caption' && !label.name.includes('..') && owners.length === 1;
    if (!isMisnamed) throw toNotEditable(terms, label.name);
  }

  const likely = owners.length > 0 ? owners : fitting;
  const home = terms.function && text.includes(`def ${terms.function}(`) ? soleTarget(terms) : undefined;
  const path = likely.length === 1 ? likely[0] : [named, home].find((each) => each && likely.includes(each));
  if (!path && owners.length > 1 && role !== 'usage' && role !== 'old')
    throw new Rejection('ambiguous', `A block of code names no file, and could be ${owners.join(' or ')}.`);
  if (path && !terms.editable.includes(path) && (role === 'usage' || role === 'old' || role === 'plain')) return [];
  return path || (isPython(info) && likely.length > 0) ? [{ ...piece, path }] : [];
}

/** The editable files that are in a block's language, and the files with which it shares most definitions. */
function candidatesFor(
  { terms, definitions }: Project,
  { info, text }: Block,
): { fitting: string[]; owners: string[] } {
  const language = languageOf(info);
  const plain = (name: string): string => (Object.hasOwn(EXTENSIONS, name) ? (EXTENSIONS[name] ?? name) : name);
  const isCodeInText = /^(text|txt|plaintext|code)$/.test(language) && /^(def|class) \w.*:$/m.test(text);
  const fits = (path: string): boolean =>
    path.endsWith('.py')
      ? isPython(info) || isCodeInText
      : language === '' || plain(language) === plain(path.split('.').at(-1) ?? '');
  const exact = terms.editable.filter(fits);
  const isOnly = terms.editable.length === 1 && !terms.editable[0]?.endsWith('.py') && !SHOWN_ONLY.test(language);
  const fitting = exact.length === 0 && isOnly ? terms.editable : exact;
  const defined = [
    ...text.matchAll(/^(?:[ \t]*(?:async )?def|class) +(\p{ID_Continue}+)|^(\p{ID_Continue}+) *(?::[^=\n]+)?=(?!=)/gmu),
  ].map((found) => found[1] ?? found[2] ?? '');
  const shared = [...definitions]
    .filter(([path]) => fits(path) || fitting.includes(path))
    .map(([path, names]) => {
      const given = path.endsWith('.py') ? defined : definitionsIn(path, text);
      return { path, count: given.filter((name) => names.has(name)).length };
    });
  const editable = shared.filter(({ path, count }) => count > 0 && terms.editable.includes(path));
  const rivals = editable.length > 0 ? editable : shared;
  const most = Math.max(1, ...rivals.map(({ count }) => count));
  return { fitting, owners: rivals.filter(({ count }) => count === most).map(({ path }) => path) };
}

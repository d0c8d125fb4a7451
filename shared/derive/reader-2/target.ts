import { elisionIn } from './elision.ts';
import { freeNames, isBuiltIn, ownNames } from './names.ts';
import {
  isCode,
  isDefinition,
  type Line,
  linesOf,
  meaningOf,
  parse,
  reindent,
  type Scope,
  type Statement,
} from './python.ts';

/** A Python file as it stands, which blocks are laid on. */
export interface Target {
  path: string;
  scope: Scope;
  /** Its own lines and comments, trimmed. None of them is an elision, whatever it says. */
  known: Set<string>;
  /** Names that the public checks use, which a reply cannot mean to delete. */
  called: Set<string>;
}

export function toTarget(path: string, text: string, called: Set<string>): Target {
  const scope = parse(text);
  const known = new Set(linesOf(scope).flatMap(({ text, comment }) => (comment ? [text.trim(), comment.trim()] : [])));
  return { path, scope, known, called };
}

export function markOf({ known }: Target, { text, code, comment, isInString }: Line): ReturnType<typeof elisionIn> {
  if (isInString) return null;
  if (code.trim() === '‹›') return elisionIn(`# ${text.replace(/['"]/g, '')}`) && 'words';
  const isAlone = /^\s*(pass|\.\.\.,?)?$/.test(code);
  return elisionIn(code) ?? (isAlone && !known.has(comment.trim()) ? elisionIn(comment) : null);
}

/** The elisions that stand between a scope's statements. */
export function marksIn(target: Target, { statements, tail }: Scope): ReturnType<typeof elisionIn>[] {
  const loose = statements.flatMap((each) => [...each.gap, ...(isFiller(target, each) ? each.lines : [])]);
  // A comment that follows a definition at the depth of its body may still speak of what comes after it.
  const last = statements.flatMap(({ lines }) => lines.slice(lines.findLastIndex(isCode) + 1));
  return [...loose, ...last, ...tail].map((line) => markOf(target, line)).filter(Boolean);
}

/** In any language, a new comment that ends a block or names what it lacks stands for that, unless it tells of a removal. */
export function speaksOfRest({ known }: Target, { statements, tail }: Scope, lost: string[]): boolean {
  const isNew = ({ comment }: Line): boolean =>
    comment !== '' && !known.has(comment.trim()) && !/remov|delet|drop|no longer/i.test(comment);
  const words = new Set(
    statements.flatMap(({ gap }) => gap.filter(isNew).flatMap(({ comment }) => comment.split(/\W+/))),
  );
  return tail.some(isNew) || lost.some((name) => words.has(name));
}

export function isFiller(target: Target, { kind, lines: [first] }: Statement): boolean {
  return (kind === 'action' || kind === 'string') && first !== undefined && markOf(target, first) !== null;
}

export function meaning(statement: Statement): string {
  return meaningOf(reindent(statement.lines, ''));
}

/** Whether a scope does its work as it is read, and is more than definitions. */
export function isScript({ statements }: Scope): boolean {
  return !statements.some(isDefinition) || statements.some(({ kind }) => kind === 'action');
}

/**
 * Whether a block is the whole file, so that what it leaves out is deleted. Otherwise it is a part, and the rest stays.
 * `isCalledWhole` says that the reply presents it as the whole file.
 */
export function isWholeFile(target: Target, block: Scope, isCalledWhole: boolean): boolean {
  const { statements } = target.scope;
  const marks = marksIn(target, block);
  if (marks.includes('dots')) return false;
  const bound = new Set(block.statements.flatMap(({ names }) => names));
  const unbound = [...freeNames(linesOf(block))].filter((name) => !isBuiltIn(name));
  const omitted = statements.filter(({ names }) => names.some((name) => !bound.has(name)));
  const lost = ownNames(omitted).filter((name) => !bound.has(name));
  const isNeeded = omitted.some(({ names }) => unbound.some((name) => names.includes(name) || names.includes('*')));
  const given = new Set(block.statements.map(meaning));
  const repeated = statements.filter((each) => each.kind !== 'string' && given.has(meaning(each)));
  const acts = (scope: Statement[]): boolean => scope.some(({ kind }) => kind === 'action' || kind === 'main');
  if (marks.length > 0 && (lost.length > 0 || isNeeded || (acts(statements) && !acts(block.statements)))) return false;
  // Definitions alone, which lean on the file's imports or leave its work out, are not the file.
  const isAlone = repeated.length === 0 && (ownNames(statements).length <= 1 || block.statements.every(isDefinition));
  const dropsWork = statements.some(({ kind }) => kind === 'action') && !acts(block.statements) && !isCalledWhole;
  if (lost.length === 0) return !(isAlone && (isNeeded || dropsWork));
  if (isNeeded || lost.some((name) => target.called.has(name)) || speaksOfRest(target, block, lost)) return false;
  if (isCalledWhole || (isScript(target.scope) && block.statements.some(({ kind }) => kind === 'action'))) return true;
  // Statements that are only quoted delete nothing, unless what they leave out hid a built-in name.
  if (repeated.length === block.statements.length && !lost.some(isBuiltIn)) return false;
  const opening = statements.find(({ kind }) => kind !== 'string');
  const startsAlike = opening !== undefined && (!omitted.includes(opening) || lost.length === 1);
  return (
    startsAlike && repeated.some(({ kind }) => kind !== 'import') && lost.length * 2 <= ownNames(statements).length
  );
}

import { Rejection } from '../rejection.ts';
import { toElided } from './elision.ts';
import { freeNames, methodsOf, ownNames } from './names.ts';
import {
  bodyOf,
  indentOf,
  isCode,
  isDefinition,
  type Line,
  linesOf,
  logicalLines,
  reindent,
  type Scope,
  type Statement,
  splitHeader,
  toLines,
} from './python.ts';
import { isFiller, markOf, marksIn, meaning, speaksOfRest, type Target } from './target.ts';

function keyOf(statement: Statement): string {
  const { kind, names, lines } = statement;
  if (kind === 'main' || kind === 'string') return `<${kind}>`;
  if (kind === 'action' || kind === 'import') return meaning(statement);
  return names.join() + (/^\s*@\w+(\.(?:setter|deleter))/.exec(lines[0]?.code ?? '')?.[1] ?? '');
}

function byKey(statements: Statement[]): Map<string, Statement[]> {
  const groups = new Map<string, Statement[]>();
  for (const each of statements) if (!groups.get(keyOf(each))?.push(each)) groups.set(keyOf(each), [each]);
  return groups;
}

/** A whole file, in which each definition that is given only in outline is filled in. */
export function completeFile(target: Target, block: Scope, scope = target.scope): Scope {
  const twins = byKey(scope.statements);
  return {
    ...block,
    statements: block.statements.map((each) => complete(target, each, twins.get(keyOf(each))?.at(-1))),
  };
}

function complete(target: Target, given: Statement, twin: Statement | undefined): Statement {
  if (!twin || meaning(given) === meaning(twin)) return given;
  const kept = { ...twin, gap: given.gap, lines: reindent(twin.lines, indentOf(given.lines[0]?.text ?? '')) };
  if (isDefinition(given) && isStub(target, given) && !isStub(target, twin)) return kept;
  if (given.kind === 'class' && twin.kind === 'class') return completeClass(target, given, twin);
  const own = new Set(twin.lines.map(({ text }) => text.trim()));
  const { lines } = given;
  const isShorter = lines.filter(isCode).length < twin.lines.filter(isCode).length;
  const elided = lines.find((line, at) => {
    const mark = own.has(line.text.trim()) ? null : markOf(target, line);
    if (mark !== 'words') return mark && !/^\s*except\b/.test(lines[at - 1]?.code ?? '');
    const next = lines.slice(at + 1, at + 20).find(isCode);
    return isShorter || !next || indentOf(next.text).length < indentOf(line.text).length || !own.has(next.text.trim());
  });
  if (elided) throw toElided(target.path, elided.text);
  if (given.kind === 'assignment' && /=\s*[[{(]?\s*\.\.\.\s*[\]})]?$/.test(logicalLines(lines)[0] ?? '')) return kept;
  return given;
}

/** A definition whose body only says that it stays as it was. */
function isStub(target: Target, statement: Statement): boolean {
  const { header, body } = splitHeader(statement);
  const isMarked = (line: Line): boolean =>
    line.code.endsWith('...') || markOf(target, line) !== null || markOf(target, { ...line, code: '' }) !== null;
  const isEmpty = logicalLines(body).every((code) => /^(pass|(return )?\.\.\.|‹\s*›)$/.test(code));
  const isOpen = /:\s*(pass|\.\.\.)?$/.test(header.at(-1)?.code ?? '');
  return isEmpty && isOpen && [...header.slice(-1), ...body].some(isMarked);
}

function completeClass(target: Target, given: Statement, twin: Statement): Statement {
  const [before, after] = [bodyOf(twin), bodyOf(given)];
  const bound = new Set(ownNames(after.statements));
  const lost = ownNames(before.statements).filter((name) => !bound.has(name));
  const attributes = new Set(
    logicalLines(given.lines)
      .join(' ')
      .match(/(?<=\.)\p{ID_Continue}+/gu),
  );
  const meanings = new Set(after.statements.map(meaning));
  const repeats = before.statements.some((each) => each.names.length > 0 && meanings.has(meaning(each)));
  const isNeeded = (name: string): boolean => name === '__init__' || attributes.has(name) || target.called.has(name);
  const lostMethods = methodsOf(twin).filter((name) => !bound.has(name));
  const isPart =
    (lost.length > 0 && (marksIn(target, after).length > 0 || speaksOfRest(target, after, lost))) ||
    marksIn(target, after).includes('dots') ||
    (lostMethods.length > 0 && (!repeats || lostMethods.some(isNeeded) || lostMethods.length > bound.size));
  const body = linesOf(isPart ? mergeScope(target, before, [after]) : completeFile(target, after, before));
  const depth = isPart ? reindent(body, indentOf(linesOf(after).find(isCode)?.text ?? '    ')) : body;
  return { ...given, lines: [...splitHeader(given).header, ...depth] };
}

/** Lays parts into the file. A statement replaces the one of its name, and all that no part mentions stays. */
export function mergeParts(target: Target, parts: Scope[]): Scope {
  const classes = target.scope.statements.filter(({ kind }) => kind === 'class');
  const topLevel = new Set(ownNames(target.scope.statements));
  const methods = new Map<Statement, Scope[]>();
  const rest = parts.map((part) => {
    const loose = part.statements.filter((each) => isMethod(each, topLevel, classes));
    if (loose.length === 0) return part;
    const owners = classes.filter((each) => ownNames(loose).some((name) => methodsOf(each).includes(name)));
    const [owner, other] = owners.length > 0 ? owners : classes;
    if (!owner || other)
      throw new Rejection(
        'ambiguous',
        `The method ${loose[0]?.names[0]} could belong to several classes of ${target.path}.`,
      );
    if (!methods.get(owner)?.push({ statements: loose, tail: [] }))
      methods.set(owner, [{ statements: loose, tail: [] }]);
    return { ...part, statements: part.statements.filter((each) => !isMethod(each, topLevel, classes)) };
  });
  const statements = target.scope.statements.map((each) => {
    const given = methods.get(each);
    return given
      ? { ...each, lines: [...splitHeader(each).header, ...linesOf(mergeScope(target, bodyOf(each), given))] }
      : each;
  });
  return mergeScope(target, { ...target.scope, statements }, rest);
}

/** A method that is given without its class. */
export function isMethod(statement: Statement, topLevel: Set<string>, classes: Statement[]): boolean {
  if (statement.kind !== 'def' || classes.length === 0 || topLevel.has(statement.names[0] ?? '')) return false;
  return /^@(static|class)method|def \S+\(\s*(self|cls)\b/m.test(
    logicalLines(splitHeader(statement).header).join('\n'),
  );
}

/** Where a new statement goes: before the file's statement of this index. */
interface Addition {
  at: number;
  statement: Statement;
}

function mergeScope(target: Target, scope: Scope, parts: Scope[]): Scope {
  const { statements } = scope;
  const indent = indentOf(statements[0]?.lines[0]?.text ?? '');
  const twins = byKey(statements);
  const places = new Map(statements.map((each, at) => [each, at]));
  const replaced = new Map<Statement, Statement[]>();
  const added = new Map<string, Addition>();
  for (const part of parts) {
    const given = part.statements
      .filter((each) => !isFiller(target, each))
      .map((each) => ({
        ...each,
        gap: each.gap
          .filter((line) => line.comment && !markOf(target, line))
          .map((line) => ({ ...line, text: indent + line.comment })),
        lines: reindent(each.lines, indent),
      }));
    const groups = byKey(given);
    const anchors = given.map((each) =>
      ['import', 'string'].includes(each.kind) ? undefined : places.get(twins.get(keyOf(each))?.at(-1) as Statement),
    );
    let beside = anchors.find((at) => at !== undefined);
    const counts = new Map<string, number>();
    for (const [index, statement] of given.entries()) {
      const key = keyOf(statement);
      const [group = [], old = []] = [groups.get(key), twins.get(key)];
      const [twin, anchor] = [old.at(-1), anchors[index]];
      counts.set(key, (counts.get(key) ?? 0) + 1);
      if (anchor !== undefined) beside = anchor + 1;
      if (!twin) {
        added.set(`${counts.get(key)} ${key}`, { at: placeFor(target, scope, statement, beside), statement });
      } else if (statement === group[0] && !['import', 'string', 'action'].includes(twin.kind)) {
        // Several of one name, such as overloads, replace all of that name.
        if (group.length > 1) for (const each of old) replaced.set(each, []);
        replaced.set(
          twin,
          group.map((each, at) => ({ ...complete(target, each, twin), gap: at > 0 ? each.gap : gapFor(twin, each) })),
        );
      }
    }
  }
  return { ...scope, statements: layOut(statements, replaced, [...added.values()], indent) };
}

/** The file's comments above a statement stay, and new ones join them. */
function gapFor(twin: Statement, given: Statement): Line[] {
  const own = new Set(twin.gap.map(({ comment }) => comment));
  return [...twin.gap, ...given.gap.filter(({ comment }) => !own.has(comment))];
}

function placeFor({ path }: Target, { statements }: Scope, given: Statement, beside: number | undefined): number {
  const firstWhere = (test: (each: Statement) => boolean): number => {
    const at = statements.findIndex(test);
    return at < 0 ? statements.length : at;
  };
  const afterImports = firstWhere(({ kind }) => kind !== 'import' && kind !== 'string');
  if (given.kind === 'string') return beside ?? 0;
  if (/^\s*from __future__/.test(given.lines[0]?.code ?? '')) return firstWhere(({ kind }) => kind !== 'string');
  // What binds a name anew has to follow what bound it before.
  const rebound = statements.findLastIndex(({ names }) => names.some((name) => given.names.includes(name))) + 1;
  if (given.kind === 'import') return Math.max(afterImports, rebound);

  const uses = freeNames(given.lines);
  const needed = statements.findLastIndex(({ names }) => names.some((name) => uses.has(name))) + 1;
  if (given.kind === 'main') return statements.length;
  if (given.kind === 'action') {
    if (statements.some(({ kind }) => kind === 'action') && needed > afterImports)
      throw new Rejection(
        'ambiguous',
        `The code for ${path} is only a part of it, and nothing shows which lines it replaces.`,
      );
    return Math.max(beside ?? afterImports, needed);
  }
  const [name = ''] = given.names;
  const user = firstWhere(({ kind, lines }) => kind === 'main' || lines.some(({ code }) => code.includes(name)));
  return Math.max(beside ?? user, afterImports, rebound, given.kind === 'def' ? 0 : Math.min(needed, user));
}

function layOut(
  statements: Statement[],
  replaced: Map<Statement, Statement[]>,
  added: Addition[],
  indent: string,
): Statement[] {
  const slots = [...statements, null].map((): Statement[] => []);
  const isImport = ({ statement }: Addition): number => Number(statement.kind === 'import');
  for (const { at, statement } of added.toSorted((a, b) => isImport(b) - isImport(a))) slots[at]?.push(statement);
  const laid: Statement[] = [];
  const spaced = (each: Statement): Statement => {
    const last = laid.at(-1);
    const isApart = last && (isDefinition(last) || isDefinition(each));
    const blanks = isApart ? (indent ? 1 : 2) : Number(last !== undefined && last.kind !== each.kind);
    return each.gap[0]?.text.trim() === '' ? each : { ...each, gap: [...toLines('\n'.repeat(blanks)), ...each.gap] };
  };
  for (const [at, slot] of slots.entries()) {
    let old = statements[at];
    // A shebang or a licence stays at the top.
    if (at === 0 && old && slot[0])
      [slot[0], old] = [
        { ...slot[0], gap: [...old.gap, ...slot[0].gap] },
        { ...old, gap: [] },
      ];
    for (const each of slot) laid.push(laid.length > 0 ? spaced(each) : each);
    const [first, ...others] = replaced.get(statements[at] as Statement) ?? (old ? [old] : []);
    if (first) laid.push(slot.length > 0 ? spaced(at === 0 ? { ...first, gap: [] } : first) : first);
    for (const each of others) laid.push(spaced(each));
  }
  return laid;
}

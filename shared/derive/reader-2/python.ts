// Python's structure, read from its lines. A parser library would not do: a reader's rules may never change, while a
// library's do, and the text is often a fragment or not valid at all.

export interface Line {
  text: string;
  /** The text without its comment, and with each string reduced to ‹›, which holds the fields of an f-string. */
  code: string;
  comment: string;
  /** It starts inside brackets or a string, or after a backslash. */
  isContinued: boolean;
  isInString: boolean;
}

export interface Statement {
  kind: 'def' | 'class' | 'import' | 'assignment' | 'string' | 'main' | 'action';
  /** The names that it binds. */
  names: string[];
  /** The blank lines and comments above it. */
  gap: Line[];
  lines: Line[];
}

export interface Scope {
  statements: Statement[];
  tail: Line[];
}

const STRING_OR_COMMENT =
  /#[^\n]*|(\b(?:[fFtT][rR]?|[rR][fFtT]))?(?:\b[rRbBuU]{1,2})?("""(?:\\[\s\S]|[^\\])*?(?:"""|\\?$)|'''(?:\\[\s\S]|[^\\])*?(?:'''|\\?$)|"(?:\\[\s\S]|[^\\"\n])*"?|'(?:\\[\s\S]|[^\\'\n])*'?)/g;
const DEFINITION = /^(?:async\s+)?(def|class)\s+(\p{ID_Continue}+)/u;
const CLAUSE = /^\s*(else|elif|except|finally)\b/;
const KEYWORD = /^(if|else|try|for|while|with|return|assert|del|raise|lambda)\b/;
const NAME = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

export function toLines(source: string): Line[] {
  if (source === '') return [];
  const text = source.replace(/\n$/, '');
  const masked = text.replace(STRING_OR_COMMENT, maskString).split('\n');
  let [depth, isJoined, isInString] = [0, false, false];
  return text.split('\n').map((line, index) => {
    const whole = masked[index] ?? '';
    const hash = whole.includes('#') ? whole.indexOf('#') : whole.length;
    const code = whole.slice(0, hash).trimEnd();
    // A definition cannot stand in brackets, so one that is left open hides no more than its own statement.
    if (DEFINITION.test(code)) depth = 0;
    const read = { text: line, code, comment: whole.slice(hash), isContinued: depth > 0 || isJoined, isInString };
    for (const [mark] of code.matchAll(/[([{‹›}\])]/g)) {
      depth = Math.max(0, depth + ('([{‹'.includes(mark) ? 1 : -1));
      if ('‹›'.includes(mark)) isInString = mark === '‹';
    }
    isJoined = code.endsWith('\\');
    return read;
  });
}

function maskString(token: string, format: string | undefined, string: string | undefined): string {
  if (string === undefined) return token;
  const fields = format ? (string.match(/\{[^{}:!\n]*/g) ?? []).join(' ').replace(/[^\p{ID_Continue}.]/gu, ' ') : '';
  return `‹${fields}${string.replace(/[^\n]+/g, '')}›`;
}

export function indentOf(text: string): string {
  return /^[ \t]*/.exec(text)?.[0] ?? '';
}

export function isCode({ code, isInString }: Line): boolean {
  return code !== '' || isInString;
}

export function toText(lines: Line[]): string {
  return lines.map(({ text }) => `${text}\n`).join('');
}

export function linesOf({ statements, tail }: Scope): Line[] {
  return [...statements.flatMap(({ gap, lines }) => [...gap, ...lines]), ...tail];
}

/** Moves lines sideways so that their first code stands at `indent`. The text of strings stays where it is. */
export function reindent(lines: Line[], indent: string): Line[] {
  const from = indentOf(lines.find(isCode)?.text ?? '');
  if (from === indent) return lines;
  const move = (text: string): string =>
    text !== '' && text.startsWith(from) ? indent + text.slice(from.length) : text;
  return lines.map((line) => (line.isInString ? line : { ...line, text: move(line.text), code: move(line.code) }));
}

/** The statements at the depth of the first line of code. */
export function toScope(lines: Line[]): Scope {
  const depth = indentOf(lines.find(isCode)?.text ?? '').length;
  const groups: Pick<Statement, 'gap' | 'lines'>[] = [];
  let gap: Line[] = [];
  let isDecorated = false;
  for (const line of lines) {
    const last = groups.at(-1);
    const isInner = line.isContinued || (line.text.trim() !== '' && indentOf(line.text).length > depth);
    if (!isCode(line) && !(last && isInner)) {
      gap.push(line);
      continue;
    }
    if (last && (isInner || isDecorated || CLAUSE.test(line.code)))
      for (const each of [...gap, line]) last.lines.push(each);
    else groups.push({ gap, lines: [line] });
    if (!isInner) isDecorated = line.code.trimStart().startsWith('@');
    gap = [];
  }
  return { statements: groups.map((group) => ({ ...group, ...classify(logicalLines(group.lines)) })), tail: gap };
}

export function parse(source: string): Scope {
  return toScope(toLines(source));
}

/** The code of each logical line, on one line and without its indentation. */
export function logicalLines(lines: Line[]): string[] {
  const joined: string[] = [];
  for (const { code, isContinued } of lines) {
    const text = code.replace(/\\$/, '').trim();
    if (isContinued && joined.length > 0) joined[joined.length - 1] += ` ${text}`;
    else if (text) joined.push(text);
  }
  return joined;
}

function classify(logical: string[]): Pick<Statement, 'kind' | 'names'> {
  const head = logical.find((code) => !code.startsWith('@')) ?? '';
  const [, kind, name = ''] = DEFINITION.exec(head) ?? [];
  if (kind) return { kind: kind === 'def' ? 'def' : 'class', names: [name] };
  if (importedBy(head).length > 0) return { kind: 'import', names: importedBy(head) };
  if (/^‹\s*›$/.test(head)) return { kind: 'string', names: [] };
  if (/^if\W+__name__\b/.test(head)) return { kind: 'main', names: [] };
  const imported = /^(try|if)\b/.test(head) ? logical.flatMap(importedBy) : [];
  if (imported.length > 0) return { kind: 'import', names: imported };
  const names = assignedBy(head);
  return { kind: names.length > 0 ? 'assignment' : 'action', names };
}

export function importedBy(code: string): string[] {
  const list = /^(?:from\s+\S+\s+)?import\b([^;]+)/.exec(code)?.[1] ?? '';
  return list.split(',').flatMap(
    (item) =>
      item
        .match(/[\p{ID_Continue}.*]+/gu)
        ?.at(-1)
        ?.split('.')[0] ?? [],
  );
}

export function assignedBy(code: string): string[] {
  if (KEYWORD.test(code)) return [];
  const [target = '', annotation] = /^([^=:]*)(?:(:)|=(?!=))/.exec(code)?.slice(1) ?? [];
  const names = target
    .replace(/^[([]|[)\]]\s*$/g, '')
    .split(',')
    .map((name) => name.trim().replace(/^\*/, ''));
  return names.every((name) => NAME.test(name)) && !(annotation && code.endsWith(':')) ? names : [];
}

export function isDefinition({ kind }: Statement): boolean {
  return kind === 'def' || kind === 'class';
}

/** A definition's decorators and header, and the lines under them. */
export function splitHeader({ lines }: Statement): { header: Line[]; body: Line[] } {
  const start = lines.findIndex(({ code }) => DEFINITION.test(code.trimStart()));
  const end = lines.findIndex((line, index) => index > start && !line.isContinued);
  return end < 0 ? { header: lines, body: [] } : { header: lines.slice(0, end), body: lines.slice(end) };
}

export function bodyOf(statement: Statement): Scope {
  return toScope(splitHeader(statement).body);
}

/** The lines that say what code does, for comparing two texts: no comment, blank line or trailing space. */
export function meaningOf(lines: Line[]): string {
  const bare = lines.map(({ text, comment }) => text.slice(0, text.length - comment.length).trimEnd());
  return bare.filter(Boolean).join('\n');
}

/** What a caller relies on, without annotations and the values of defaults. `null` where the header is not whole. */
export function signatureOf(statement: Statement): string | null {
  const head = logicalLines(splitHeader(statement).header).at(-1) ?? '';
  let [depth, outer] = [0, ''];
  for (const character of head.slice(head.indexOf('('))) {
    if (')]}›'.includes(character) && --depth === 0) {
      const parameters = outer
        .replace(/\blambda\b[^:]*:/g, '')
        .split(',')
        .filter((each) => each.trim());
      const shown = parameters.map(
        (each) => each.split(/[:=]/, 1)[0]?.replace(/\s/g, '') + (each.includes('=') ? '=...' : ''),
      );
      return `${head.startsWith('async') ? 'async ' : ''}${statement.names[0]}(${shown.join(', ')})`;
    }
    if (depth === 1) outer += character;
    if ('([{‹'.includes(character)) depth++;
  }
  return null;
}

/** A block's code at the left margin, wherever the reply put it. */
export function parseBlock(text: string): Scope {
  const lines = toLines(text);
  const depth = indentOf(lines.find(isCode)?.text ?? '');
  const isIndented = lines.every((line) => !isCode(line) || line.isContinued || line.text.startsWith(depth));
  return toScope(isIndented ? reindent(lines, '') : lines);
}

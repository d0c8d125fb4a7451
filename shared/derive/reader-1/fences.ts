import { Rejection } from '../rejection.ts';

export interface Block {
  language: string;
  /** The file that the reply names for it. */
  path?: string;
  text: string;
}

const OPENING = /^([ \t]*)(`{3,}|~{3,})[ \t]*([^`\s]*)[^`]*$/;
const CLOSING = /^([ \t]*)(`{3,}|~{3,})[ \t]*$/;
const REASONING_START = /^\s*(<(think|thinking|reasoning)>|<\|inner_prefix\|>)/i;
const REASONING_END = /<\/(?:think|thinking|reasoning)>|<\|inner_suffix\|>/i;
const FILE_LINE = /^[\s#*>-]*FILE[*\s]*:[*\s]*`?([^`*\n]+?)[`*:\s]*$/i;
const BARE_FILE_LINE = /^[\s#*`]*([\w./\\-]+\.py)[*`:\s]*$/;
const LONGEST_LABEL = 300;
const PYTHON_TOKEN = /\\.|'''|"""|['"#]/g;

export function isPython({ language }: Block): boolean {
  return /^(py|python[23]?|)$/.test(language);
}

/** Parts a reply into its fenced blocks and its prose. Reasoning is set aside, with any drafts in it. */
export function splitReply(reply: string): { blocks: Block[]; prose: string } {
  const lines = reply.split('\n');
  let blocks: Block[] = [];
  let prose = new Prose();
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const opening = OPENING.exec(line);
    if (REASONING_START.test(line) || (!opening && REASONING_END.test(line))) {
      // Some chat templates open the reasoning themselves, so an end with no start closes all that came before.
      if (!REASONING_START.test(line)) [blocks, prose] = [[], new Prose()];
      at = skipReasoning(lines, at) - 1;
    } else if (opening) {
      const { block, end } = readBlock(lines, at, opening);
      blocks.push({ ...block, path: prose.takeLabel() ?? block.path });
      prose.push('');
      at = end;
    } else {
      prose.push(line);
    }
  }
  return {
    blocks,
    prose: prose
      .text()
      .replace(/\n{3,}/g, '\n\n')
      .replace(/^\s*\n/, ''),
  };
}

/** Returns the line on which reasoning ends, and leaves on it only what follows. */
function skipReasoning(lines: string[], start: number): number {
  for (let at = start; at < lines.length; at++) {
    const found = REASONING_END.exec(lines[at] ?? '');
    if (!found) continue;
    lines[at] = found.input.slice(found.index + found[0].length).trimStart();
    return at;
  }
  throw new Rejection('no-code', 'The reply ends inside its reasoning.');
}

class Prose {
  /** A line that was taken as a label is `null`. */
  readonly #lines: (string | null)[] = [];
  /** The places of the lines that are not blank, and of the FILE lines. */
  readonly #filled: number[] = [];
  readonly #labels: number[] = [];

  push(line: string): void {
    if (line.trim() !== '') this.#filled.push(this.#lines.length);
    if (line.length < LONGEST_LABEL && FILE_LINE.test(line)) this.#labels.push(this.#lines.length);
    this.#lines.push(line);
  }

  /** Removes the last FILE line, or a bare path that ends the prose, and returns its path. */
  takeLabel(): string | undefined {
    for (const places of [this.#filled, this.#labels]) while (this.#lines[places.at(-1) ?? -1] === null) places.pop();
    const last = this.#lines[this.#filled.at(-1) ?? -1] ?? '';
    const at = (last.length < LONGEST_LABEL && BARE_FILE_LINE.test(last) ? this.#filled : this.#labels).at(-1);
    if (at === undefined) return undefined;
    const line = this.#lines[at] ?? '';
    this.#lines[at] = null;
    return (FILE_LINE.exec(line) ?? BARE_FILE_LINE.exec(line))?.[1]?.replace(/^\.\//, '');
  }

  text(): string {
    return this.#lines.filter((line) => line !== null).join('\n');
  }
}

function readBlock(
  lines: string[],
  start: number,
  [, indent = '', fence = '', info = '']: RegExpExecArray,
): { block: Block; end: number } {
  const block: Block = { language: info.toLowerCase(), text: '' };
  const isClosing = (line: string): boolean => {
    const [, depth = '', marks = ''] = CLOSING.exec(line) ?? [];
    // In a diff, an indented fence is a line of context.
    return marks.startsWith(fence) && depth.length < indent.length + (/^(diff|patch)$/.test(block.language) ? 1 : 4);
  };

  const outsideStrings = isPython(block) ? findOutsideStrings(lines, start + 1, isClosing) : -1;
  let end = outsideStrings >= 0 ? outsideStrings : start + 1;
  while (end < lines.length && !isClosing(lines[end] ?? '')) end++;
  if (end >= lines.length)
    throw new Rejection('unclosed-fence', 'A code fence is never closed, so the code may be incomplete.');
  const body = lines.slice(start + 1, end).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  const inner = /^(?:# *)?FILE: *(\S+) *$/.exec(body[0] ?? '');
  if (inner) body.shift();
  return {
    block: { ...block, path: inner?.[1], text: body.map((line) => `${line}\n`).join('') },
    end,
  };
}

/** A fence inside a triple-quoted string is part of the code. */
function findOutsideStrings(lines: string[], start: number, isWanted: (line: string) => boolean): number {
  let quote = '';
  for (let index = start; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (quote === '' && isWanted(line)) return index;
    for (const [token] of line.matchAll(PYTHON_TOKEN)) {
      if (quote === '' && token === '#') break;
      if (quote === '' && !token.startsWith('\\')) quote = token;
      else if (token.startsWith(quote)) quote = '';
    }
    if (quote.length === 1) quote = '';
  }
  return -1;
}

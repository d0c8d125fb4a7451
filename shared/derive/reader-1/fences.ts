import { Rejection } from './rejection.ts';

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
const PYTHON_TOKEN = /\\.|'''|"""|['"#]/g;

export function isPython({ language }: Block): boolean {
  return /^(py|python[23]?|)$/.test(language);
}

/** Parts a reply into its fenced blocks and its prose. Reasoning is set aside, with any drafts in it. */
export function splitReply(reply: string): { blocks: Block[]; prose: string } {
  const lines = reply.split('\n');
  let blocks: Block[] = [];
  let prose: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const opening = OPENING.exec(line);
    if (REASONING_START.test(line) || (!opening && REASONING_END.test(line))) {
      // Some chat templates open the reasoning themselves, so an end with no start closes all that came before.
      if (!REASONING_START.test(line)) [blocks, prose] = [[], []];
      at = skipReasoning(lines, at) - 1;
    } else if (opening) {
      const { block, end } = readBlock(lines, at, opening);
      blocks.push({ ...block, path: takeLabel(prose) ?? block.path });
      prose.push('');
      at = end;
    } else {
      prose.push(line);
    }
  }
  return {
    blocks,
    prose: prose
      .join('\n')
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

/** Removes the FILE line that stands since the last block, and returns its path. */
function takeLabel(prose: string[]): string | undefined {
  const isShort = (line: string): boolean => line.length < 300;
  const last = prose.findLastIndex((line) => line.trim() !== '');
  const at = prose.findLastIndex(
    (line, index) => isShort(line) && (FILE_LINE.test(line) || (index === last && BARE_FILE_LINE.test(line))),
  );
  if (at < 0) return undefined;
  const [line = ''] = prose.splice(at, 1);
  return (FILE_LINE.exec(line) ?? BARE_FILE_LINE.exec(line))?.[1]?.replace(/^\.\//, '');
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
  const rest = lines.slice(start + 1);
  const outsideStrings = isPython(block) ? findOutsideStrings(rest, isClosing) : -1;
  const length = outsideStrings >= 0 ? outsideStrings : rest.findIndex(isClosing);
  if (length < 0) throw new Rejection('unclosed-fence', 'A code fence is never closed, so the code may be incomplete.');
  const body = rest.slice(0, length).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  const inner = /^(?:# *)?FILE: *(\S+) *$/.exec(body[0] ?? '');
  if (inner) body.shift();
  return {
    block: { ...block, path: inner?.[1], text: body.map((line) => `${line}\n`).join('') },
    end: start + 1 + length,
  };
}

/** A fence inside a triple-quoted string is part of the code. */
function findOutsideStrings(lines: string[], isWanted: (line: string) => boolean): number {
  let quote = '';
  for (const [index, line] of lines.entries()) {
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

import { Rejection } from '../rejection.ts';
import { indentOf } from './python.ts';
import { REPLACE_END, SEARCH_START } from './replace.ts';

/** Code, a diff or other edits, as a reply sets them apart from its prose. */
export interface Block {
  /** What follows the opening fence. */
  info: string;
  text: string;
  /** The prose since the block before it, and the heading that it stands under. */
  lead: string[];
  heading: string;
}

interface Found {
  info: string;
  body: string[];
  /** Prose on the lines that open and close it. */
  before?: string;
  after?: string;
  end: number;
}

const REASONING_START =
  /^\s*(<(think|thinking|thought|reasoning|seed:think)>|\[THINK\]|◁think▷|<\|(inner_prefix|begin_of_thought)\|>|(<\|start\|>assistant)?<\|channel\|>analysis)/i;
const REASONING_END =
  /(?<!`)(<\/(think|thinking|thought|reasoning|seed:think)>|\[\/THINK\]|◁\/think▷|<\|(inner_suffix|end_of_thought)\|>|<\|channel\|>final[^\n]{0,40}?<\|message\|>|assistantfinal)/i;
const TURN_END =
  /(?<![`'"])(<\|(im_end|eot_id|endoftext|end_of_text|return|end)\|>|<end_of_turn>|<｜end▁of▁sentence｜>|<\/s>\s*$)/;
const HEADING = /^\s*(#{1,6}\s|(\d+\.\s*)?\*\*[^*]+\*\*:?\s*$)/;
const TAG = /^\s*(?:<(code|content|file|source|python|solution)(\s[^<>]*)?>|\[(PYTHON)\])\s*$/;
const CODE_START = /^(import |from \S+ import |(async )?def |class |@\w|<{5,})/;
const PYTHON_TOKEN = /\\.|'''|"""|['"#]|`{3,}/g;
const DIFF_LINE =
  /^([ +\\@-]|$|diff --git |index \w|(new|old|deleted) (file )?mode |(rename|copy) (from|to) |similarity |Binary files )/;

export function languageOf(info: string): string {
  return /^[{.\s]*([\w+#-]*)/.exec(info)?.[1]?.toLowerCase() ?? '';
}

export function isPython(info: string): boolean {
  return /^(py|python[23]?|py3|)$/.test(languageOf(info));
}

/** Parts a reply into blocks and prose. Reasoning is set aside, with any drafts in it, and so is all after the turn's end. */
export function splitReply(reply: string): { blocks: Block[]; prose: string } {
  const lines = reply.split('\n');
  let [blocks, prose, lead, heading]: [Block[], string[], string[], string] = [[], [], [], ''];
  const scan = { minds: true };
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (REASONING_START.test(line) || REASONING_END.test(line)) {
      // Some chat templates open the reasoning themselves, so an end with no start closes all that came before.
      if (!REASONING_START.test(line)) [blocks, prose, lead, heading] = [[], [], [], ''];
      at = skipReasoning(lines, at) - 1;
      continue;
    }
    const found = readFenced(lines, at, scan) ?? readTagged(lines, at) ?? readBare(lines, at);
    const said = found ? (found.before ?? '') : line;
    const end = said.search(TURN_END);
    lead.push(end < 0 ? said : said.slice(0, end));
    prose.push(lead.at(-1) ?? '');
    if (end >= 0) break;
    if (HEADING.test(said)) heading = said;
    if (!found) continue;
    blocks.push({ info: found.info, text: found.body.map((each) => `${each}\n`).join(''), lead, heading });
    lead = [];
    lines[found.end] = found.after ?? '';
    at = found.end - 1;
  }
  return { blocks, prose: prose.join('\n') };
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

function findLine(lines: string[], start: number, isWanted: (line: string) => boolean): number {
  for (let at = start; at < lines.length; at++) if (isWanted(lines[at] ?? '')) return at;
  return -1;
}

function readFenced(lines: string[], start: number, scan: { minds: boolean }): Found | undefined {
  const line = lines[start] ?? '';
  const opening = /`{3,}|^[ \t]*~{3,}/.exec(line);
  if (!opening) return undefined;
  const [before, fence] = [line.slice(0, opening.index), opening[0].trim()];
  const rest = line.slice(opening.index + opening[0].length).trim();
  const code = rest.replace(/^(python3?|py)\s*/i, '');
  const hasCode = CODE_START.test(code);
  const isAlone = /^[\s>]*$/.test(before);
  const isOpening =
    isAlone || hasCode || (rest === '' ? /[:>.!]\s*$/.test(before) : /^\w[\w:./+-]*(?<!\.)$/.test(rest));
  const isDoubled = rest !== '' && lines[start + 1]?.trim() === line.trim();
  if (rest.includes('```') || !isOpening || isDoubled) return undefined;
  const margin = isAlone ? line.slice(0, line.indexOf(fence)) : '';
  const info = hasCode ? rest.slice(0, rest.length - code.length) : rest;
  // Looking for the end of a string that has none costs the rest of the reply, so that is done once at most.
  const careful = isPython(info) && scan.minds ? findClosing(lines, start + 1, fence, margin, info, true) : undefined;
  if (isPython(info)) scan.minds = careful !== undefined;
  const closing = careful ?? findClosing(lines, start + 1, fence, margin, info, false) ?? findTurnEnd(lines, start + 1);
  if (!closing) {
    if (findLine(lines, start + 1, (each) => each.trim() !== '') < 0 && rest === '') return undefined;
    throw new Rejection('unclosed-fence', 'A code fence is never closed, so the code may be incomplete.');
  }
  const last = lines[closing.end] ?? '';
  const ending = last.slice(0, closing.column);
  const body = [
    ...(hasCode ? [code] : []),
    ...lines.slice(start + 1, closing.end),
    ...(/^[\s>]*$/.test(ending) ? [] : [ending]),
  ];
  const isInset = body.every((each) => each.startsWith(margin) || margin.startsWith(each) || each.trim() === '');
  const after = last
    .slice(closing.column)
    .replace(new RegExp(`^${fence[0]}{3,}?(?=(${fence}\\w+)?(?!${fence[0]}))`), '');
  return {
    info,
    body: isInset ? body.map((each) => each.slice(margin.length)) : body,
    before,
    after,
    end: closing.end,
  };
}

interface Closing {
  end: number;
  column: number;
}

/** A model that ends its turn has finished its code, even with the fence left open. */
function findTurnEnd(lines: string[], start: number): Closing | undefined {
  const end = findLine(lines, start, (line) => TURN_END.test(line));
  return end < 0 ? undefined : { end, column: lines[end]?.search(TURN_END) ?? 0 };
}

/** A fence inside a Python string, inside SEARCH and REPLACE, in a diff's context or around a nested block closes nothing. */
function findClosing(
  lines: string[],
  start: number,
  fence: string,
  margin: string,
  info: string,
  mindsStrings: boolean,
): Closing | undefined {
  let [quote, nested, isEditing] = ['', 0, false];
  let isDiff = /^(u?diff|patch)$/.test(languageOf(info));
  for (let end = start; end < lines.length; end++) {
    const line = lines[end] ?? '';
    isDiff ||= line.startsWith('@@');
    isEditing = SEARCH_START.test(line) || (isEditing && !REPLACE_END.test(line.replace(/`+\s*$/, '')));
    if (isEditing) continue;
    const column = line.indexOf(fence);
    const isFirst = column >= 0 && /^[\s>]*$/.test(line.slice(0, column));
    if (isFirst && quote === '' && column < margin.length + (isDiff ? 1 : 4)) {
      const opensAnother = !isPython(info) && /^[`~]+[a-z]+\s*$/.test(line.slice(column));
      nested += opensAnother ? 1 : -1;
      if (nested < 0) return { end, column };
    } else if (mindsStrings && !isDiff) {
      const scanned = scanLine(line, quote, fence);
      if (scanned.column >= 0) return { end, column: scanned.column };
      quote = scanned.quote;
    } else if (
      column > 0 &&
      !isFirst &&
      nested === 0 &&
      /^[^`]*[^`\s+-]`+$/.test(line) &&
      !/^(md|markdown)$/.test(languageOf(info))
    ) {
      return { end, column };
    }
  }
  return undefined;
}

/** The triple quote that a line of Python leaves open, and the column of a fence in its code, or -1. */
function scanLine(line: string, open: string, fence: string): { quote: string; column: number } {
  let quote = open;
  for (const { 0: token, index } of line.matchAll(PYTHON_TOKEN)) {
    if (quote === '' && token.startsWith(fence)) return { quote, column: index };
    if (quote === '' && token === '#') break;
    if (quote === '' && /^['"]/.test(token)) quote = token;
    else if (quote !== '' && token.startsWith(quote)) quote = '';
  }
  return { quote: quote.length === 1 ? '' : quote, column: -1 };
}

/** Code between tags such as `<code>`. Tags around a fence are prose. */
function readTagged(lines: string[], start: number): Found | undefined {
  const [, name, attributes = '', bracketed] = TAG.exec(lines[start] ?? '') ?? [];
  if (!(name ?? bracketed) || /^\s*(```|<|$)/.test(lines[start + 1] || (lines[start + 2] ?? ''))) return undefined;
  const closing = name ? `</${name}>` : '[/PYTHON]';
  const end = findLine(lines, start + 1, (line) => line.trim() === closing || line.startsWith('```'));
  if (end < 0) throw new Rejection('unclosed-fence', `${closing} is missing, so the code may be incomplete.`);
  const body = lines.slice(start + 1, end);
  return lines[end]?.startsWith('```') ? undefined : { info: '', before: attributes && lines[start], body, end };
}

/** Edits that mark their own start need no fence. */
function readBare(lines: string[], start: number): Found | undefined {
  const line = lines[start] ?? '';
  const isPatch = /\*\*\* Begin Patch\s*$/.test(line);
  if (isPatch || SEARCH_START.test(line)) {
    const end = findLine(lines, start, (each) => (isPatch ? /^\s*\+?\*\*\* End Patch/ : REPLACE_END).test(each));
    if (end < 0) throw new Rejection('unclosed-fence', 'An edit is never closed, so it may be incomplete.');
    const body = lines.slice(start, end + 1).map((each) => each.replace(indentOf(line), ''));
    return { info: '', body: isPatch ? ['*** Begin Patch', ...body.slice(1)] : body, end };
  }
  if (!/^(diff --git |--- .*\n\+\+\+ |@@( .*)?\n[ +-])/.test(`${line}\n${lines[start + 1]}`)) return undefined;
  // A list after a blank line is prose, though its lines start as deletions do.
  let last = start;
  for (; last + 1 < lines.length && DIFF_LINE.test(lines[last + 1] ?? ''); last++) {
    if (lines[last] === '' && /^- [A-Z*`]/.test(lines[last + 1] ?? '')) break;
  }
  if (
    /^[+-]/.test(lines[last + 2] ?? '') &&
    /^\S/.test(lines[last + 1] ?? '') &&
    lines[last] !== '' &&
    !/^- [A-Z*`]/.test(lines[last + 2] ?? '')
  )
    throw new Rejection('bad-diff', 'A diff outside a fence has a line with no mark, so its end is not clear.');
  return { info: 'diff', body: lines.slice(start, last + 1), end: last };
}

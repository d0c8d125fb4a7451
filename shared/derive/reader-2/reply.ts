import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { excerpt, toPlainText } from '../../text.ts';
import { Rejection } from '../rejection.ts';
import { assemble } from './assemble.ts';
import { type Block, languageOf, splitReply } from './blocks.ts';
import { type JsonAnswer, readJsonAnswer } from './json.ts';
import { freeNames, publicWords } from './names.ts';
import { toPieces } from './pieces.ts';
import { meaningOf, toLines } from './python.ts';

const WORDS_LIMIT = 2000;
const CLARIFY = /^[ \t#*>`]*CLARIFY[*`]*(?::|：|$)[*` \t]*(?![*` \t]*(?:none|n\/a|no|not needed)\.?[ \t]*$)/im;
const ASKING = /[?？؟]|^\W*(what|which|who|how|why|should|is|are|does|do|can|could|please)\b/i;
const BARE_CODE = /^(import \w|from \S+ import |(async )?def \w|class \w|@\w|"""|#!)/;

export interface Edit {
  kind: 'edit';
  files: Files;
  rule: string;
  summary?: string;
}
export type Question = { kind: 'question'; question: string };

/** What a reply's text proposes, before admission. `base` holds the changes that a correction builds on. */
export function readReply(terms: Terms, reply: string, base: Files): Edit | Question {
  const text = toPlainText(reply);
  const whole = readJsonAnswer(text);
  if (whole) return fromJson(terms, whole, base);
  // A template that opens the fence for the model leaves it only the closing one.
  const isOpened = BARE_CODE.test(text) && text.match(/^```.*/gm)?.join() === '```';
  const { blocks, prose } = unwrap(terms, splitReply(isOpened ? `\`\`\`\n${text}` : text));
  const answers = blocks.map((block) => (isJsonAnswer(terms, block) ? readJsonAnswer(block.text) : null));
  const code = blocks.length === 0 && BARE_CODE.test(prose.trimStart()) ? [toBlock(`${prose.trim()}\n`)] : blocks;
  const edit = fromBlocks(
    terms,
    code.filter((_, at) => !answers[at]),
    base,
  );
  const asked = CLARIFY.exec(prose);
  const said = asked ? prose.slice(asked.index + asked[0].length).trim() : undefined;
  const standing = { ...terms.files, ...base };
  // Small models put CLARIFY above their explanation of a repair, and ask nothing.
  const question = said && (ASKING.test(said) || !changesCode(standing, edit)) ? said : undefined;
  const json =
    edit || question
      ? null
      : (answers.findLast(Boolean) ?? readJsonAnswer(prose.slice(prose.indexOf('{'), prose.lastIndexOf('}') + 1)));
  if (json) return fromJson(terms, json, base);
  return decide(standing, edit && { ...edit, summary: code === blocks ? prose : '' }, question);
}

/** Some models put their whole reply in one Markdown block. */
function unwrap(terms: Terms, split: ReturnType<typeof splitReply>): ReturnType<typeof splitReply> {
  const [only, other] = split.blocks;
  const isWrapper = only && !other && /^(md|markdown)$/.test(languageOf(only.info));
  return isWrapper && !terms.editable.some((path) => path.endsWith('.md')) ? splitReply(only.text) : split;
}

function isJsonAnswer({ editable }: Terms, { info, text }: Block): boolean {
  const couldBeFile = editable.some((path) => path.endsWith('.json')) && !/"(decision|clarify|files)"/.test(text);
  return /^(json|)$/.test(languageOf(info)) && !couldBeFile;
}

function toBlock(text: string, path?: string): Block {
  return { info: '', text, lead: path ? [`FILE: ${path}`] : [], heading: '' };
}

function fromJson(terms: Terms, { pieces, summary, question }: JsonAnswer, base: Files): Edit | Question {
  const blocks = pieces.map(({ path, text }) => {
    const fenced = text.startsWith('```') && !path?.endsWith('.md') ? splitReply(text).blocks[0] : undefined;
    return toBlock(fenced?.text ?? text, path);
  });
  const edit = fromBlocks(terms, blocks, base);
  const rule = edit?.rule === 'fenced-block-function' ? 'json-function' : 'json';
  return decide({ ...terms.files, ...base }, edit && { ...edit, rule, summary }, question);
}

function fromBlocks(terms: Terms, blocks: Block[], base: Files): Edit | null {
  const standing = { ...terms.files, ...base };
  const pieces = toPieces(terms, standing, blocks);
  const called = publicWords(terms);
  const assembled = [...new Set(pieces.flatMap(({ path }) => path ?? []))].flatMap((path) => {
    const file = { path, text: standing[path] ?? '', start: terms.files[path] ?? '', called };
    const mine = pieces.filter((piece) => (piece.path ?? (path.endsWith('.py') && path)) === path);
    const built = assemble(file, mine);
    return built ? { ...built, path } : [];
  });
  if (assembled.every(({ added }) => added))
    assertWanted(
      terms,
      assembled.flatMap(({ added = [] }) => added),
    );
  const rule = assembled.find((each) => each.rule !== 'fenced-block')?.rule ?? assembled[0]?.rule;
  return rule
    ? { kind: 'edit', rule, files: Object.fromEntries(assembled.map(({ path, text }) => [path, text])) }
    : null;
}

/** Code that only adds names of which the task knows nothing was meant to replace something, and does not say what. */
function assertWanted(terms: Terms, added: string[]): void {
  const used = terms.editable.flatMap((path) => [...freeNames(toLines(terms.files[path] ?? ''))]);
  const asked = [terms.request, ...terms.requirements.map(({ text }) => text)].join(' ').match(/\p{ID_Continue}+/gu);
  const known = new Set(terms.function ? used : [...used, ...publicWords(terms), ...(asked ?? [])]);
  if (added.length === 0 || added.some((name) => known.has(name))) return;
  if (terms.function)
    throw new Rejection('signature-changed', `The code does not define the function ${terms.function}.`);
  throw new Rejection(
    'ambiguous',
    `The code defines ${excerpt(added.join(', '), 200)}, and nothing that the project has.`,
  );
}

function decide(standing: Files, edit: Edit | null, question: string | undefined): Edit | Question {
  if (question) {
    if (changesCode(standing, edit))
      throw new Rejection('ambiguous', 'The reply both asks a question and changes code.');
    return { kind: 'question', question: excerpt(question, WORDS_LIMIT) };
  }
  if (!edit) throw new Rejection('no-code', 'The reply holds no code for an editable file, and no question.');
  return { ...edit, summary: excerpt(edit.summary?.trim().replace(/\n{3,}/g, '\n\n') ?? '', WORDS_LIMIT) };
}

function changesCode(standing: Files, edit: Edit | null): boolean {
  return Object.entries(edit?.files ?? {}).some(
    ([path, text]) => meaningOf(toLines(text)) !== meaningOf(toLines(standing[path] ?? '')),
  );
}

import type { Files } from '../../formats/common.ts';
import type { Task } from '../../formats/task.ts';
import { excerpt, toPlainText } from '../../text.ts';
import { applyDiff } from '../answer/diff.ts';
import { soleTarget } from '../answer/target.ts';
import { Rejection } from '../rejection.ts';
import { chooseBlocks, isQuoted } from './blocks.ts';
import { holdsDiff, isDiff, recountHunks } from './diff.ts';
import { type Block, splitReply } from './fences.ts';
import { type JsonAnswer, readJsonAnswer } from './json.ts';

const WORDS_LIMIT = 2000;
const CLARIFY = /^[ \t#*>`]*CLARIFY[*`]*:[*` \t]*(?!\s*(?:none|n\/a)\.?[ \t]*$)/im;

export interface Edit {
  kind: 'edit';
  files: Files;
  rule: 'fenced-block' | 'diff' | 'json' | 'source' | 'completion' | 'files';
  summary?: string;
}
export type Question = { kind: 'question'; question: string };

/** What a reply's text proposes, before admission. `base` holds the changes that a correction builds on. */
export function readReply(task: Task, reply: string, base: Files = {}): Edit | Question {
  const { blocks, prose } = splitReply(toPlainText(reply));
  const jsonBlocks = blocks.filter(({ language, path }) => !path && (language === 'json' || language === ''));
  const json = readJsonAnswer(prose);
  if (json && blocks.length === 0) return fromJson(task, json, base);
  const asked = CLARIFY.exec(prose);
  const question = asked ? prose.slice(asked.index + asked[0].length).trim() : undefined;
  const edit = fromBlocks(
    task,
    blocks.filter(({ text }) => !readJsonAnswer(text)),
    prose,
    base,
  );
  const fenced = edit || question ? undefined : jsonBlocks.flatMap(({ text }) => readJsonAnswer(text) ?? []).at(-1);
  return fenced ? fromJson(task, fenced, base) : decide(edit, question);
}

function decide(edit: Edit | null, question: string | undefined): Edit | Question {
  if (edit && question) throw new Rejection('ambiguous', 'The reply both asks a question and changes code.');
  if (question) return { kind: 'question', question: excerpt(question, WORDS_LIMIT) };
  if (!edit) throw new Rejection('no-code', 'The reply holds no code for an editable file, and no question.');
  return { ...edit, summary: excerpt(edit.summary?.trim() ?? '', WORDS_LIMIT) || undefined };
}

function fromBlocks(task: Task, blocks: Block[], prose: string, base: Files): Edit | null {
  const diffs = blocks.filter(({ text }) => isDiff(text));
  const files = chooseBlocks(
    task,
    blocks.filter(({ text }) => !isDiff(text)),
  );
  const hasFiles = Object.keys(files).length > 0;
  const changesFiles = Object.entries(files).some(
    ([path, text]) => !Object.hasOwn(task.terms.files, path) || !isQuoted(task.terms.files[path] ?? '', text),
  );
  // A diff beside whole files illustrates them. It counts where the other blocks only quote the starting code.
  if (diffs.length > 0 && !changesFiles) {
    return { kind: 'edit', rule: 'diff', files: fromDiffs(task, diffs, base), summary: prose };
  }
  if (hasFiles) return { kind: 'edit', rule: 'fenced-block', files, summary: prose };
  if (!holdsDiff(prose)) return null;
  const summary = prose.split(/^(?:diff --git |--- )/m, 1)[0];
  return { kind: 'edit', rule: 'diff', files: fromDiffs(task, [{ text: prose }], base), summary };
}

/** A correction's diff is laid on its last answer; where it does not fit that, on the starting code. */
function fromDiffs({ terms }: Task, diffs: Pick<Block, 'text' | 'path'>[], base: Files): Files {
  const applyAll = (from: Files): Files => {
    let changed: Files = {};
    for (const { text, path } of diffs) {
      changed = {
        ...changed,
        ...applyDiff({ ...from, ...changed }, recountHunks(text), { fallback: path ?? soleTarget(terms) }),
      };
    }
    return changed;
  };
  try {
    return applyAll({ ...terms.files, ...base });
  } catch (error) {
    if (!(error instanceof Rejection) || Object.keys(base).length === 0) throw error;
    return applyAll(terms.files);
  }
}

function fromJson(task: Task, { files, diff, summary, question }: JsonAnswer, base: Files): Edit | Question {
  const named = files.map(({ path = soleTarget(task.terms), text }): [string, string] => {
    if (path === undefined) throw new Rejection('ambiguous', 'Several files are editable, and the code names none.');
    return [path, toPlainText(text)];
  });
  const changed = { ...(diff && fromDiffs(task, [{ text: toPlainText(diff) }], base)), ...Object.fromEntries(named) };
  return decide(
    Object.keys(changed).length > 0 ? { kind: 'edit', rule: 'json', files: changed, summary } : null,
    question,
  );
}

import type { Files } from '../../formats/common.ts';
import type { Proposal } from '../../formats/run.ts';
import type { Task } from '../../formats/task.ts';
import { toPlainText } from '../../text.ts';
import { admitFiles } from '../answer/admission.ts';
import { definitionOf, type Outline, type Outliner } from '../answer/outline.ts';
import type { Answer, ParsedSubmission } from '../answer/reader.ts';
import { fileDefining, soleTarget } from '../answer/target.ts';
import { Rejection } from '../rejection.ts';
import { neededNames, wordsOfChecks } from './names.ts';
import { type Edit, type Question, readReply } from './reply.ts';
import { isWholeFile, splice } from './splice.ts';

/**
 * Takes an answer whole or rejects it whole. None of its code runs. On a correction, `base` is the previous
 * proposal's files: those that the answer does not mention stay as they were proposed.
 */
export async function readProposal(
  task: Task,
  answer: Answer,
  outline: Outliner,
  base: Files = {},
): Promise<ParsedSubmission> {
  try {
    const edit = await toEdit(task, answer, outline, base);
    if (edit.kind === 'question') return edit;
    const proposal = await admit(task, edit, outline, base);
    return { kind: 'patch', proposal, ...(edit.summary && { summary: edit.summary }) };
  } catch (error) {
    if (error instanceof Rejection) return { kind: 'rejected', reason: error.reason, detail: error.message };
    throw error;
  }
}

async function toEdit(task: Task, answer: Answer, outline: Outliner, base: Files): Promise<Edit | Question> {
  if ('reply' in answer) return readReply(task, answer.reply, base);
  if ('files' in answer) return { kind: 'edit', rule: 'files', files: answer.files };
  const path = soleTarget(task.terms);
  if (!path) throw new Rejection('ambiguous', 'Several files are editable, and the answer names none.');
  if ('source' in answer) return { kind: 'edit', rule: 'source', files: { [path]: toPlainText(answer.source) } };
  const header = await headerOf(task, path, outline);
  return { kind: 'edit', rule: 'completion', files: { [path]: header + toPlainText(answer.completion) } };
}

/** The starting file up to the body of the function that a completion continues. */
async function headerOf(task: Task, path: string, outline: Outliner): Promise<string> {
  const [start] = await outline([task.terms.files[path] ?? '']);
  const needed = neededNames(task, path);
  const end = start?.statements.findLast(
    ({ names, signature }) => signature && needed.includes(names[0] ?? ''),
  )?.headerEnd;
  if (!start || !end) throw new Rejection('ambiguous', `${path} has no function that a completion could continue.`);
  return `${start.text.split('\n').slice(0, end).join('\n')}\n`;
}

async function admit(task: Task, edit: Edit, outline: Outliner, base: Files): Promise<Proposal> {
  const { terms } = task;
  const files = admitFiles(terms, edit.files);
  const sources = Object.entries(files).filter(([path, text]) => path.endsWith('.py') && text !== terms.files[path]);
  const name = terms.function ?? '';
  const home = sources.find(([path]) => path === fileDefining(terms, name))?.[0];
  // Earlier proposals kept the signature, so the file as it now stands serves for the signature and for the splice.
  const texts = [...sources.map(([, text]) => text), ...(home ? [base[home] ?? terms.files[home] ?? ''] : [])];
  const outlines = await outline(texts);
  const current = outlines[sources.length];
  let rule: string = edit.rule;
  for (const [index, changed] of outlines.slice(0, sources.length).entries()) {
    const path = sources[index]?.[0] ?? '';
    assertSyntax(path, changed);
    if (path !== home || !current) continue;
    assertSignature(name, current, changed);
    const target = definitionOf(current, name);
    const mayBePart = edit.rule === 'fenced-block' || edit.rule === 'json';
    if (mayBePart && target && !isWholeFile(current, changed, wordsOfChecks(task))) {
      files[path] = splice(current, changed, target);
      rule = `${edit.rule}-function`;
    }
  }
  const all = Object.entries({ ...base, ...files });
  return { files: Object.fromEntries(all.filter(([path, text]) => text !== terms.files[path])), rule };
}

function assertSyntax(path: string, { error }: Outline): void {
  if (error) throw new Rejection('bad-syntax', `${path}${error.line ? `, line ${error.line}` : ''}: ${error.message}`);
}

function assertSignature(name: string, start: Outline, changed: Outline): void {
  const [before, after] = [start, changed].map((outline) => definitionOf(outline, name));
  if (!after) throw new Rejection('signature-changed', `The function ${name} is no longer defined.`);
  if (before?.signature && before.signature !== after.signature) {
    throw new Rejection(
      'signature-changed',
      `The signature ${before.signature} must stay, but it is ${after.signature ?? 'no longer a def'}.`,
    );
  }
}

import type { Files } from '../../formats/common.ts';
import type { Proposal } from '../../formats/run.ts';
import type { Task } from '../../formats/task.ts';
import { toPlainText } from '../../text.ts';
import { Rejection } from '../rejection.ts';
import { admitFiles, assertSignature, assertSyntax } from './admission.ts';
import { fileDefining, neededNames, soleTarget, wordsOfChecks } from './names.ts';
import { definitionOf, type Outliner } from './outline.ts';
import { type Edit, type Question, readReply } from './reply.ts';
import { isWholeFile, splice } from './splice.ts';

export type Submission = { reply: string } | { source: string } | { completion: string } | { files: Files };

export type ParsedSubmission =
  | { kind: 'patch'; proposal: Proposal; summary?: string }
  | Question
  | { kind: 'rejected'; reason: string; detail: string };

/**
 * Takes an answer whole or rejects it whole. None of its code runs. On a correction, `base` is the previous
 * proposal's files: those that the answer does not mention stay as they were proposed.
 */
export async function readProposal(
  task: Task,
  answer: Submission,
  outline: Outliner,
  base: Files = {},
): Promise<ParsedSubmission> {
  try {
    const edit = await toEdit(task, answer, outline, base);
    if (edit.kind === 'question') return edit;
    const proposal = await passGates(task, edit, outline, base);
    return { kind: 'patch', proposal, ...(edit.summary && { summary: edit.summary }) };
  } catch (error) {
    if (error instanceof Rejection) return { kind: 'rejected', reason: error.reason, detail: error.message };
    throw error;
  }
}

async function toEdit(task: Task, answer: Submission, outline: Outliner, base: Files): Promise<Edit | Question> {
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

async function passGates(task: Task, edit: Edit, outline: Outliner, base: Files): Promise<Proposal> {
  const { terms } = task;
  const files = admitFiles(terms, edit.files);
  const sources = Object.entries(files).filter(([path, text]) => path.endsWith('.py') && text !== terms.files[path]);
  const name = terms.function ?? '';
  const home = sources.find(([path]) => path === fileDefining(terms, name))?.[0];
  // Earlier proposals kept the signature, so the file as it now stands serves both gates.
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

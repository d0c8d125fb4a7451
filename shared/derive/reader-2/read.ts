import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { toPlainText } from '../../text.ts';
import { admitFiles } from '../answer/admission.ts';
import type { Answer, ParsedSubmission } from '../answer/reader.ts';
import { fileDefining, soleTarget } from '../answer/target.ts';
import { Rejection } from '../rejection.ts';
import { publicWords } from './names.ts';
import { bodyOf, linesOf, parse, type Statement, signatureOf, splitHeader, toText } from './python.ts';
import { type Edit, type Question, readReply } from './reply.ts';

/** Takes an answer whole or rejects it whole, from the public terms alone. `base` is the proposal that it corrects. */
export function readSubmission(terms: Terms, answer: Answer, base: Files = {}): ParsedSubmission {
  try {
    const edit = toEdit(terms, answer, base);
    if (edit.kind === 'question') return edit;
    const all = Object.entries({ ...base, ...admitFiles(terms, edit.files) });
    const files = Object.fromEntries(all.filter(([path, text]) => text !== terms.files[path]));
    assertSignature(terms, files);
    return { kind: 'patch', proposal: { files, rule: edit.rule }, ...(edit.summary && { summary: edit.summary }) };
  } catch (error) {
    if (error instanceof Rejection) return { kind: 'rejected', reason: error.reason, detail: error.message };
    throw error;
  }
}

function toEdit(terms: Terms, answer: Answer, base: Files): Edit | Question {
  if ('reply' in answer) return readReply(terms, answer.reply, base);
  if ('files' in answer) return { kind: 'edit', rule: 'files', files: answer.files };
  const path = soleTarget(terms);
  if (!path) throw new Rejection('ambiguous', 'Several files are editable, and the answer names none.');
  if ('source' in answer) return { kind: 'edit', rule: 'source', files: { [path]: toPlainText(answer.source) } };
  return { kind: 'edit', rule: 'completion', files: { [path]: complete(terms, path, toPlainText(answer.completion)) } };
}

/** The starting file with a new body under a function's header and docstring. */
function complete(terms: Terms, path: string, completion: string): string {
  const { statements } = parse(terms.files[path] ?? '');
  const functions = statements.filter(({ kind }) => kind === 'def');
  const called = terms.function ? new Set([terms.function]) : publicWords(terms);
  const target = functions.findLast(({ names }) => called.has(names[0] ?? '')) ?? functions.at(-1);
  if (!target) throw new Rejection('ambiguous', `${path} has no function that a completion could continue.`);
  const body = bodyOf(target).statements;
  const opening = body.findIndex(({ kind }) => kind !== 'import');
  const kept = body[opening]?.kind === 'string' ? linesOf({ statements: body.slice(0, opening + 1), tail: [] }) : [];
  const at = statements.indexOf(target);
  const head = toText([
    ...linesOf({ statements: statements.slice(0, at), tail: target.gap }),
    ...splitHeader(target).header,
    ...kept,
  ]);
  const given = new Set(
    parse(head + completion)
      .statements.slice(at + 1)
      .flatMap(({ names }) => names),
  );
  const rest = statements.slice(at + 1).filter(({ names }) => !names.some((name) => given.has(name)));
  return (
    head +
    (rest.length > 0 ? `${completion.trimEnd()}\n${toText(linesOf({ statements: rest, tail: [] }))}` : completion)
  );
}

function assertSignature(terms: Terms, files: Files): void {
  const name = terms.function ?? '';
  const path = fileDefining(terms, name) ?? '';
  const text = files[path];
  if (text === undefined || !path.endsWith('.py')) return;
  const definitionIn = (source: string): Statement | undefined =>
    parse(source).statements.findLast(({ names }) => names.includes(name));
  const [before, after] = [definitionIn(terms.files[path] ?? ''), definitionIn(text)];
  if (!after) {
    // A header that is there and was not found is hidden by an error above it, which is CPython's to name.
    if (text.includes(`def ${name}(`) && hasOpenEnd(text)) return;
    throw new Rejection('signature-changed', `The function ${name} is no longer defined.`);
  }
  const expected = before?.kind === 'def' ? signatureOf(before) : null;
  const given = after.kind === 'def' ? signatureOf(after) : 'no longer a def';
  if (expected && given && expected !== given)
    throw new Rejection('signature-changed', `The signature ${expected} must stay, but it is ${given}.`);
}

/** Whether a string or a bracket is still open where the text ends. */
function hasOpenEnd(text: string): boolean {
  return linesOf(parse(`${text}\npass`)).at(-1)?.isContinued ?? false;
}

import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { admitFiles } from '../reader-1/gates.ts';
import type { ParsedSubmission, Submission } from '../reader-1/read.ts';
import { Rejection } from '../reader-1/rejection.ts';
import { readReply } from '../reader-1/reply.ts';

/** Takes an answer whole or rejects it whole, from the public terms alone. `base` is the proposal that it corrects. */
export function readSubmission(terms: Terms, answer: Submission, base: Files = {}): ParsedSubmission {
  try {
    if (!('reply' in answer || 'files' in answer)) throw new Rejection('no-code', 'Give a reply or files.');
    const task = { id: '', tags: [], private: false, contract: '', terms };
    const edit =
      'reply' in answer ? readReply(task, answer.reply, base) : { kind: 'edit' as const, rule: 'files', ...answer };
    if (edit.kind === 'question') return edit;
    const all = Object.entries({ ...base, ...admitFiles(terms, edit.files) });
    const files = Object.fromEntries(all.filter(([path, text]) => text !== terms.files[path]));
    return { kind: 'patch', proposal: { files, rule: edit.rule } };
  } catch (error) {
    if (error instanceof Rejection) return { kind: 'rejected', reason: error.reason, detail: error.message };
    throw error;
  }
}

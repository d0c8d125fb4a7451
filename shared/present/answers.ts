import type { RunState } from '../evidence/index/format.ts';
import { type Answer, isFinding, type Problem, type Question } from '../evidence/problems.ts';

export const STATE_LABELS: Record<RunState | 'unfinished' | 'missing', string> = {
  published: 'Published',
  sealed: 'Sealed',
  disclosed: 'Disclosed',
  retracted: 'Retracted',
  private: 'Private',
  'held-back': 'Held back',
  unpublished: 'Unpublished',
  unfinished: 'Unfinished',
  missing: 'Missing',
};

const SENTENCES: Record<Question, Partial<Record<Answer, string>>> = {
  intact: {
    yes: 'Every listed file is there with its digest, unless a signed note withholds it.',
    no: 'A file is changed, missing, unlisted or unreadable.',
    unknown: 'A file could not be loaded, or has a newer format. That does not mean it was changed.',
  },
  bound: {
    yes: 'The task, request, reply, patch and observations all belong to this run.',
    no: 'Parts of a record do not belong together.',
  },
  verdicts: {
    yes: 'Every status and outcome was recomputed from the checks and the observations.',
    partly: 'Public checks were recomputed. Hidden checks are withheld, so their verdicts are not recomputed.',
    no: 'A recorded verdict does not follow from the checks and the observations.',
  },
  signed: {
    yes: 'The signatures are good. A key proves who signed only when you have pinned it.',
    no: 'A signature is missing, wrong, or by another key.',
  },
  complete: {
    yes: 'The signed index accounts for it. That does not show that every campaign was published.',
    partly: 'Some planned runs have no result, and a signed entry says that they had not finished.',
    no: 'A run is missing or unlisted, or the history was rewritten.',
    unknown: 'Only the whole index can answer this.',
  },
};

export function describeAnswer(question: Question, answer: Answer, problems: Problem[] = []): string {
  // What a damaged index lists was never read, and that is no failed download.
  const isBlocked = question === 'intact' && answer === 'unknown' && problems.some(isFinding);
  return (!isBlocked && SENTENCES[question][answer]) || 'Not checked, because a file that it needs did not verify.';
}

import type { Question } from '../evidence/problems.ts';

export const QUESTION_LABELS: Record<Question, string> = {
  intact: 'Intact?',
  bound: 'Consistent?',
  verdicts: 'Do the verdicts follow?',
  signed: 'Signed?',
  complete: 'Complete?',
};

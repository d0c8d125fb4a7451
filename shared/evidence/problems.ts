export const QUESTIONS = ['intact', 'bound', 'verdicts', 'signed', 'complete'] as const;
export type Question = (typeof QUESTIONS)[number];

/**
 * `partly`: nothing is wrong, and a signed note says that something is not there (sealed checks, unfinished runs).
 * `unknown`: it could not be checked.
 */
export type Answer = 'yes' | 'partly' | 'unknown' | 'no';
export type Answers = Record<Question, Answer>;

export type ProblemCode =
  | 'changed'
  | 'line-ends'
  | 'missing'
  | 'unlisted'
  | 'not-loaded'
  | 'too-large'
  | 'not-a-file'
  | 'malformed'
  | 'newer-format'
  | 'unbound'
  | 'wrong-verdict'
  | 'wrong-summary'
  | 'off-plan'
  | 'wrong-attempts'
  | 'wrong-request'
  | 'wrong-proposal'
  | 'wrong-usage'
  | 'wrong-cost'
  | 'repeated-reply'
  | 'unwitnessed'
  | 'witness-differs'
  | 'unsigned'
  | 'bad-signature'
  | 'other-signer'
  | 'broken-chain'
  | 'rewritten'
  | 'conflict'
  | 'missing-run'
  | 'unplanned-run'
  | 'unlisted-bundle';

export interface Problem {
  question: Question;
  code: ProblemCode;
  /** The path in the source. */
  file: string;
  /** A sentence. It can quote the evidence, so it is untrusted text. */
  detail: string;
  /** On a changed file: the digest that was promised, and the digest of what is there. */
  expected?: string;
  found?: string;
}

/** Evidence that cannot be read at all. Nothing else is thrown for bad evidence. */
export class EvidenceError extends Error {
  constructor(
    readonly code: ProblemCode,
    readonly file: string,
    readonly detail: string,
    readonly digests?: { expected: string; found: string },
  ) {
    super(`${file}: ${detail}`);
  }
}

/** Converts an `EvidenceError` to a problem. Any other error is a bug, and is rethrown. */
export function toProblem(question: Question, error: unknown): Problem {
  if (!(error instanceof EvidenceError)) throw error;
  return { question, code: error.code, file: error.file, detail: error.detail, ...error.digests };
}

/** Whether it shows a fault in the evidence. A failed download or a newer format shows nothing either way. */
export function isFinding({ code }: Problem): boolean {
  return code !== 'not-loaded' && code !== 'newer-format';
}

const BEST_TO_WORST: Answer[] = ['yes', 'partly', 'unknown', 'no'];

export function worse(a: Answer, b: Answer): Answer {
  return BEST_TO_WORST.indexOf(a) > BEST_TO_WORST.indexOf(b) ? a : b;
}

/** The answers that are left of `atBest` once the problems are counted. */
export function toAnswers(problems: Problem[], atBest: Partial<Answers> = {}): Answers {
  const answers: Answers = { intact: 'yes', bound: 'yes', verdicts: 'yes', signed: 'yes', complete: 'yes', ...atBest };
  for (const problem of problems) {
    answers[problem.question] = worse(answers[problem.question], isFinding(problem) ? 'no' : 'unknown');
  }
  return answers;
}

/** Runs one step of a verification. If it refuses the evidence, adds the problem and returns `undefined`. */
export async function collectProblem<T>(
  question: Question,
  problems: Problem[],
  step: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    problems.push(toProblem(question, error));
    return undefined;
  }
}

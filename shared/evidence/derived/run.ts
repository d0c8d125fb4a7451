import { readerOf } from '../../derive/readers.ts';
import type { Run } from '../../formats/run.ts';
import { excerpt } from '../../text.ts';
import { RUN } from '../bundle/format.ts';
import type { Problem, ProblemCode, Question } from '../problems.ts';
import { deriveAttempt } from './attempt.ts';
import { contradicted, type Finding, type Part } from './findings.ts';
import { deriveAttempts, derivePlan, findKindMismatch, type Planning } from './plan.ts';
import { RepeatedReplies } from './replies.ts';

export interface RunContext extends Planning {
  /** The whole record of the run that it follows. */
  firstRun?: Run;
  /** The replies of the other runs that are verified with it. */
  replies?: RepeatedReplies;
}

const PROBLEMS: Record<Part, [Question, ProblemCode]> = {
  plan: ['bound', 'off-plan'],
  attempts: ['verdicts', 'wrong-attempts'],
  request: ['bound', 'wrong-request'],
  proposal: ['bound', 'wrong-proposal'],
  outcome: ['verdicts', 'wrong-verdict'],
  usage: ['verdicts', 'wrong-usage'],
  cost: ['verdicts', 'wrong-cost'],
  replies: ['bound', 'repeated-reply'],
};

/** Derives again all of a run that follows from its recorded bytes and its plan. It runs no code. */
export async function deriveRun(run: Run, context: RunContext): Promise<{ findings: Finding[]; problems: Problem[] }> {
  const { plan, firstRun, replies = new RepeatedReplies() } = context;
  const reader = readerOf(run.policy);
  const otherKind = findKindMismatch(run);
  const findings = [
    derivePlan(run, context),
    otherKind ? contradicted('attempts', otherKind) : deriveAttempts(run, run.policy, context),
  ];
  for (const [place, attempt] of run.attempts.entries()) {
    const original = firstRun?.attempts[place];
    const ofAttempt = await deriveAttempt(run, place, { reader, plan, original }).catch((error) => [
      // The runner reads a task strictly, but a forged one can hold anything.
      contradicted('request', `It cannot be derived (${excerpt(String(error), 200)}).`),
    ]);
    for (const finding of [...ofAttempt, ...(await replies.add(run, attempt))]) {
      findings.push(
        finding.answer === 'no' ? { ...finding, detail: `Attempt ${place + 1}: ${finding.detail}` } : finding,
      );
    }
  }
  return { findings, problems: toProblems(findings, RUN) };
}

export function toProblems(findings: Finding[], file: string): Problem[] {
  return findings.flatMap((finding) => {
    if (finding.answer !== 'no') return [];
    const [question, code] = PROBLEMS[finding.part];
    return { question, code, file, detail: excerpt(finding.detail, 400) };
  });
}

import type { Answer, ParsedSubmission, Reader, Recorded } from '../../derive/answer/reader.ts';
import { isSameJson } from '../../digest.ts';
import type { Files } from '../../formats/common.ts';
import type { Attempt, Run } from '../../formats/run.ts';
import { agreed, contradicted, type Finding, notDerived } from './findings.ts';

/** An attempt that had an answer to read. `base` holds the files of the proposal that it corrects. */
export interface Answered {
  run: Run;
  attempt: Attempt;
  base: Files;
  /** The one that the run's policy names. */
  reader: Reader;
}

const GIT_REJECTIONS = ['does-not-apply', 'link-outside', 'unsupported-change', 'too-large'];

/** Reads a model's words again, and compares the result with the attempt's proposal, question or rejection. */
export async function deriveFromReply(answered: Answered, reply: string): Promise<Finding> {
  const finding = await deriveFrom(answered, { reply });
  return finding.answer === 'no' && answered.reader.mayRestOnHiddenChecks(toRecorded(answered), reply)
    ? notDerived(finding.part, 'sealed')
    : finding;
}

/** A recorded answer is kept as text, without the field that it came in. `null` for one that came as files. */
export async function deriveFromRecorded(answered: Answered, text: string | null): Promise<Finding | null> {
  const { proposal } = answered.attempt;
  if (answered.run.task.terms.suite && text === null) return null;
  if (text === null) {
    if (proposal ? proposal.rule === 'files' : answered.attempt.outcome !== 'clarify') return null;
    return contradicted(partOf(answered), 'It has no reply to be read from.');
  }
  if (proposal?.rule === 'source') return deriveFrom(answered, { source: text });
  if (proposal?.rule === 'completion') return deriveFrom(answered, { completion: text });
  const asReply = await deriveFromReply(answered, text);
  if (proposal || asReply.answer !== 'no') return asReply;
  const others = [await deriveFrom(answered, { source: text }), await deriveFrom(answered, { completion: text })];
  return others.find(({ answer }) => answer !== 'no') ?? asReply;
}

function partOf({ attempt }: Answered): 'proposal' | 'outcome' {
  return attempt.proposal ? 'proposal' : 'outcome';
}

function toRecorded({ run, attempt, base }: Answered): Recorded {
  return { task: run.task, attempt, base };
}

async function deriveFrom(answered: Answered, answer: Answer): Promise<Finding> {
  const { run, attempt, base, reader } = answered;
  const part = partOf(answered);
  if (isReadByGit(answered)) return notDerived(part, 'needs-git');
  const read = await reader.reread(run.task, answer, base);
  if (read && isRecorded(read, attempt)) return agreed(part);
  if (reader.mayRestOnPython(toRecorded(answered), answer, read)) return notDerived(part, 'needs-python');
  if (!read) return contradicted(part, 'Its proposal does not continue the starting code with its answer.');
  const recorded = attempt.proposal ? 'a proposal' : `${attempt.outcome} (${attempt.reason})`;
  const given = read.kind === 'rejected' ? `rejected (${read.reason})` : `a different ${read.kind}`;
  return contradicted(part, `It is recorded with ${recorded}; its reply gives ${given}.`);
}

/** An imported answer to a suite task may be a patch. A model that is shown files is read like any other. */
function isReadByGit({ run, attempt: { proposal, reason } }: Answered): boolean {
  const { suite, editable } = run.task.terms;
  if (!suite) return false;
  const isOfGit = proposal ? proposal.rule === 'patch' : GIT_REJECTIONS.includes(reason);
  return editable.length === 0 || (isOfGit && (run.provider === null || !proposal));
}

function isRecorded(read: ParsedSubmission, { proposal, outcome, reason, exchange }: Attempt): boolean {
  if (read.kind === 'patch') {
    const hasSameWords = read.summary === exchange?.summary && exchange?.question === undefined;
    return hasSameWords && isSameJson(read.proposal, proposal && { ...proposal, change: undefined });
  }
  if (proposal) return false;
  if (read.kind === 'rejected') return outcome === 'rejected' && reason === read.reason;
  return outcome === 'clarify' && reason === 'asked' && read.question === exchange?.question;
}

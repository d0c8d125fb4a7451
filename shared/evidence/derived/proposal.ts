import { splitReply } from '../../derive/reader-1/fences.ts';
import { fileDefining, soleTarget } from '../../derive/reader-1/names.ts';
import { type ParsedSubmission, readAnswer, type Submission } from '../../derive/readers.ts';
import { isSameJson } from '../../digest.ts';
import type { Files } from '../../formats/common.ts';
import type { Attempt, Proposal, Run } from '../../formats/run.ts';
import { toPlainText } from '../../text.ts';
import { agreed, contradicted, type Finding, notDerived } from './findings.ts';

/** An attempt that had an answer to read. `base` holds the files of the proposal that it corrects. */
export interface Answered {
  run: Run;
  attempt: Attempt;
  base: Files;
}

/** Stands in for CPython, which verification never starts. With no outline, a reader skips the steps that need one. */
const NO_OUTLINES = async (): Promise<[]> => [];

const GIT_REJECTIONS = ['does-not-apply', 'link-outside', 'unsupported-change', 'too-large'];

/** Reads a model's words again, and compares the result with the attempt's proposal, question or rejection. */
export async function deriveFromReply(answered: Answered, reply: string): Promise<Finding> {
  const finding = await deriveFrom(answered, { reply });
  return finding.answer === 'no' && mayRestOnHiddenChecks(answered, reply)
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

async function deriveFrom(answered: Answered, answer: Submission): Promise<Finding> {
  const { run, attempt, base } = answered;
  const part = partOf(answered);
  if (isReadByGit(answered)) return notDerived(part, 'needs-git');
  if (isReader1(run) && 'completion' in answer) return deriveFromCompletion(answered, answer.completion);
  const read = await readAnswer(run.policy, run.task, answer, NO_OUTLINES, base);
  if (isRecorded(read, attempt)) return agreed(part);
  if (read.kind === 'patch' && needsPython(answered, read.proposal)) return notDerived(part, 'needs-python');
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

function isReader1({ policy }: Run): boolean {
  return (policy.reader ?? 1) === 1;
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

/** Whether the record can be what CPython's outline made of this patch: a rejection, or a function laid into its file. */
function needsPython({ run, attempt: { proposal, outcome, reason }, base }: Answered, read: Proposal): boolean {
  const { terms } = run.task;
  const home = isReader1(run) && terms.function ? fileDefining(terms, terms.function) : undefined;
  if (!proposal) {
    const hasPython = Object.keys(read.files).some((path) => path.endsWith('.py'));
    return (
      outcome === 'rejected' && hasPython && (reason === 'bad-syntax' || (!!home && reason === 'signature-changed'))
    );
  }
  if (!home || proposal.rule !== `${read.rule}-function`) return false;
  const { [home]: block = '', ...others } = read.files;
  const { [home]: spliced = '', ...recorded } = proposal.files;
  const known = new Set(`${block}\n${base[home] ?? terms.files[home]}\n`.split('\n'));
  return isSameJson(others, recorded) && spliced.split('\n').every((line) => known.has(line));
}

/** Reader 1 asks CPython where a function's header ends. All else of the file is the starting code or the answer. */
function deriveFromCompletion(answered: Answered, completion: string): Finding {
  const { proposal, outcome, reason } = answered.attempt;
  const { terms } = answered.run.task;
  const path = soleTarget(terms) ?? '';
  const [start = '', body] = [terms.files[path], toPlainText(completion)];
  const text = proposal?.files[path] ?? start;
  const fits = proposal
    ? text.endsWith(body) && `${start}\n`.startsWith(text.slice(0, text.length - body.length))
    : outcome === 'rejected' && ['ambiguous', 'too-large', 'bad-syntax', 'signature-changed'].includes(reason);
  const part = partOf(answered);
  return fits
    ? notDerived(part, 'needs-python')
    : contradicted(part, 'Its proposal does not continue the starting code with its answer.');
}

/** Reader 1 chooses among a reply's blocks by the names that the checks use, unless the task names its function. */
function mayRestOnHiddenChecks({ run, attempt: { proposal }, base }: Answered, reply: string): boolean {
  const { terms, hidden } = run.task;
  if (hidden || !isReader1(run) || terms.outline.every((check) => check.public)) return false;
  if (terms.editable.length === 1 && terms.function && fileDefining(terms, terms.function)) return false;
  if (proposal?.rule !== 'fenced-block') return true;
  const blocks = new Set(splitReply(toPlainText(reply)).blocks.map(({ text }) => text));
  return Object.entries(proposal.files).every(([path, text]) => blocks.has(text) || base[path] === text);
}

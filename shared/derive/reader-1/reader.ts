// The reader of runs whose policy names no other. Stored runs are verified and resumed by it, so it never changes.
import { isSameJson } from '../../digest.ts';
import type { Proposal } from '../../formats/run.ts';
import { toPlainText } from '../../text.ts';
import type { Reader, Recorded } from '../answer/reader.ts';
import { fileDefining, soleTarget } from '../answer/target.ts';
import { splitReply } from './fences.ts';
import { readProposal } from './read.ts';

/** Stands in for CPython. With no outline, the steps that need one are skipped. */
const NO_OUTLINES = async (): Promise<[]> => [];

export const reader1: Reader = {
  read: readProposal,
  reread: async (task, answer, base) => ('completion' in answer ? null : readProposal(task, answer, NO_OUTLINES, base)),
  mayRestOnPython(recorded, answer, reread) {
    if ('completion' in answer) return continuesStart(recorded, answer.completion);
    return reread?.kind === 'patch' && mayFollowFromOutline(recorded, reread.proposal);
  },
  mayRestOnHiddenChecks,
};

/** Whether the record can be what CPython's outline made of this patch: a rejection, or a function laid into its file. */
function mayFollowFromOutline({ task: { terms }, attempt, base }: Recorded, read: Proposal): boolean {
  const { proposal, outcome, reason } = attempt;
  const home = terms.function ? fileDefining(terms, terms.function) : undefined;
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

/** CPython says where a function's header ends. All else of the file is the starting code or the answer. */
function continuesStart(
  { task: { terms }, attempt: { proposal, outcome, reason } }: Recorded,
  completion: string,
): boolean {
  const path = soleTarget(terms) ?? '';
  const [start = '', body] = [terms.files[path], toPlainText(completion)];
  const text = proposal?.files[path] ?? start;
  return proposal
    ? text.endsWith(body) && `${start}\n`.startsWith(text.slice(0, text.length - body.length))
    : outcome === 'rejected' && ['ambiguous', 'too-large', 'bad-syntax', 'signature-changed'].includes(reason);
}

/** A reply's blocks are chosen by the names that the checks use, unless the task names its function. */
function mayRestOnHiddenChecks(
  { task: { terms, hidden }, attempt: { proposal }, base }: Recorded,
  reply: string,
): boolean {
  if (hidden || terms.outline.every((check) => check.public)) return false;
  if (terms.editable.length === 1 && terms.function && fileDefining(terms, terms.function)) return false;
  if (proposal?.rule !== 'fenced-block') return true;
  const blocks = new Set(splitReply(toPlainText(reply)).blocks.map(({ text }) => text));
  return Object.entries(proposal.files).every(([path, text]) => blocks.has(text) || base[path] === text);
}

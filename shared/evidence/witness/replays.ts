import { groupBy } from '../../collections.ts';
import { canonicalJson } from '../../digest.ts';
import type { Receipt } from '../../formats/receipt.ts';
import type { EvidenceIndex } from '../index/open.ts';
import { collectProblem, type Problem } from '../problems.ts';
import { openReceipt, type SignedReceipt } from './receipt.ts';

/** One key's word on one replay of a run. */
export interface Replay {
  receipt: Receipt;
  where?: string;
  signer: string;
  /** The key signed a head, a bundle or an entry of this evidence, so it is no witness. */
  isPublisher: boolean;
}

const WORST_FIRST: Receipt['result'][] = ['differs', 'inconclusive', 'agrees'];

/** The keys that sign an index. A chain's head vouches for each entry in it, a receipt's or a plan's too. */
export function publishersOf(index: EvidenceIndex | undefined): Set<string> {
  return new Set(index?.chains.flatMap(({ signers }) => signers));
}

/** The receipts of an index, and those that a reader has brought, by bundle. */
export class Replays {
  private readonly listed;
  private readonly witnessed;
  private readonly brought;
  private readonly publishers: Set<string>;

  /** `others` are the keys that signed the other bundles of the evidence, where those have been read. */
  constructor(index: EvidenceIndex | undefined, brought: readonly SignedReceipt[] = [], others: string[] = []) {
    this.publishers = new Set([...publishersOf(index), ...others]);
    this.listed = groupBy(index?.receipts ?? [], ({ receipt }) => receipt.bundle);
    this.witnessed = groupBy(index?.witnesses ?? [], ({ bundle }) => bundle);
    this.brought = groupBy([...brought], ({ receipt }) => receipt.bundle);
  }

  async of(report: { bundle: string | null; signers: string[] }): Promise<{ replays: Replay[]; problems: Problem[] }> {
    const bundle = report.bundle ?? '';
    const problems: Problem[] = [];
    const signed: SignedReceipt[] = [...(this.brought.get(bundle) ?? [])];
    for (const { envelope } of this.witnessed.get(bundle) ?? []) {
      const opened = await collectProblem('signed', problems, () => openReceipt(envelope, 'index'));
      if (opened?.receipt.bundle === bundle) signed.push(opened);
      else if (opened) problems.push(misfiled(bundle));
    }
    const isPublisher = (key: string): boolean => this.publishers.has(key) || report.signers.includes(key);
    const listed = (this.listed.get(bundle) ?? []).map(({ receipt, signer }) => ({ receipt, signers: [signer] }));
    return { replays: toReplays([...listed, ...signed], isPublisher), problems };
  }
}

/** One replay for each key of each receipt. Those that disagree come first, then those of other keys than the publisher's. */
export function toReplays(
  receipts: Omit<SignedReceipt, 'envelope'>[],
  isPublisher: (key: string) => boolean,
): Replay[] {
  const all = receipts.flatMap(({ receipt, where, signers }) =>
    signers.map((signer): Replay => ({ receipt, where, signer, isPublisher: isPublisher(signer) })),
  );
  const distinct = new Map(all.map((each) => [each.signer + canonicalJson(each.receipt), each]));
  const rank = (replay: Replay): number => 2 * WORST_FIRST.indexOf(replay.receipt.result) + Number(replay.isPublisher);
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b));
}

function misfiled(bundle: string): Problem {
  const detail = `A receipt that it lists for bundle ${bundle} is of another bundle.`;
  return { question: 'signed', code: 'bad-signature', file: 'index', detail };
}

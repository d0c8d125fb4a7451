import { groupBy } from '../../collections.ts';
import type { Problem } from '../problems.ts';
import type { Replay } from './replays.ts';

/** How many runs one key has replayed. A run counts once, by the worst of that key's receipts for it. */
export interface Witness {
  fingerprint: string;
  /** The key is the publisher's own. */
  isPublisher: boolean;
  agrees: number;
  differs: number;
  inconclusive: number;
  /** The agreeing runs of which it could execute the public checks only. */
  sealed: number;
  /** The ids of the runs on which it differs. */
  disputed: string[];
}

/** Adds one run's replays, which come worst first. Keys that disagree stay at the front. */
export function countWitnesses(witnesses: Witness[], replays: Replay[]): void {
  for (const [fingerprint, [{ receipt, isPublisher }]] of groupBy(replays, ({ signer }) => signer)) {
    let witness = witnesses.find((each) => each.fingerprint === fingerprint && each.isPublisher === isPublisher);
    if (!witness) {
      witness = { fingerprint, isPublisher, agrees: 0, differs: 0, inconclusive: 0, sealed: 0, disputed: [] };
      witnesses.push(witness);
    }
    witness[receipt.result]++;
    if (receipt.result === 'differs') witness.disputed.push(receipt.run);
    if (receipt.result === 'agrees' && receipt.withheld > 0) witness.sealed++;
  }
  witnesses.sort((a, b) => b.differs - a.differs || Number(a.isPublisher) - Number(b.isPublisher));
}

/** Each required key must have replayed the run and agreed, must never have disagreed, and must not be its publisher. */
export function requireWitnesses(keys: readonly string[], replays: Replay[], file: string): Problem[] {
  return keys.flatMap((key): Problem[] => {
    const own = replays.filter(({ signer }) => signer === key);
    const has = (result: string): boolean => own.some(({ receipt }) => receipt.result === result);
    const problem = (code: Problem['code'], detail: string): Problem[] => [{ question: 'signed', code, file, detail }];
    if (has('differs')) return problem('witness-differs', `${key} replayed this run, and got other statuses.`);
    if (own[0]?.isPublisher)
      return problem('unwitnessed', `${key} is a publisher of this evidence, so it is no witness.`);
    return has('agrees') ? [] : problem('unwitnessed', `No receipt by ${key} agrees with this run.`);
  });
}

import type { Answers, Problem } from '../../shared/evidence/problems.ts';
import { PersistentMap } from './storage.ts';

/** When each key was pinned, by its fingerprint. Only the reader's own act puts one here, never a link. */
export const pins = new PersistentMap<string>('pins');

/** Reads a fingerprint as people paste it. Returns `null` for anything else. */
export function toFingerprint(text: string): string | null {
  const bare = text.toLowerCase().replace(/^\s*sha256:|[\s:]/g, '');
  return /^[0-9a-f]{64}$/.test(bare) ? bare : null;
}

/** Once the reader has pinned a key, a signature by any other is a finding, as it is for `verify --key`. */
export function applyPins<T extends { answers: Answers; problems: Problem[] }>(
  report: T,
  signers: string[],
  pinned: string[],
): T {
  const unpinned = pinned.length === 0 ? [] : signers.filter((signer) => !pinned.includes(signer));
  if (unpinned.length === 0) return report;
  const problems = unpinned.map(
    (signer): Problem => ({
      question: 'signed',
      code: 'other-signer',
      file: 'manifest.dsse.json',
      detail: `It is signed by ${signer}, which is not a key that you pinned.`,
    }),
  );
  return { ...report, answers: { ...report.answers, signed: 'no' }, problems: [...report.problems, ...problems] };
}

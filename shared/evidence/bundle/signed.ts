import { sha256 } from '../../digest.ts';
import { SignatureFile } from '../../formats/envelope.ts';
import type { Listed } from '../index/format.ts';
import { readJson } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError, type Problem, toProblem } from '../problems.ts';
import { openEnvelope } from '../signature.ts';
import type { Source } from '../sources/source.ts';
import { readFile } from '../sources/source.ts';
import { MANIFEST_TYPE, SEAL_TYPE, Seal, SIGNATURE } from './format.ts';
import { type CheckedFile, refused, verified } from './intact.ts';

interface Signature {
  file: CheckedFile;
  /** Empty when the signature is missing or does not verify. */
  signers: string[];
  /** One of those keys has signed a statement that the hidden file is withheld. */
  hasSeal: boolean;
}

export async function checkSignature(source: Source, bundle: string): Promise<Signature> {
  try {
    return await readFile(source, SIGNATURE, LIMITS.smallFileBytes, (bytes) => openSignature(bytes, bundle));
  } catch (error) {
    const problem = toProblem('signed', error);
    const unsigned: Problem = { ...problem, code: 'unsigned', detail: 'The signature is missing.' };
    return { file: refused(problem.code === 'missing' ? unsigned : problem), signers: [], hasSeal: false };
  }
}

async function openSignature(bytes: Uint8Array, bundle: string): Promise<Signature> {
  const envelope = readJson(SignatureFile, bytes, SIGNATURE);
  const { payload, signers } = await openEnvelope(envelope, MANIFEST_TYPE, SIGNATURE);
  const found = await sha256(payload);
  if (found !== bundle) {
    throw new EvidenceError('bad-signature', SIGNATURE, 'It signs another manifest.', { expected: bundle, found });
  }
  const file = verified(SIGNATURE, null, bytes);
  if (!envelope.seal) return { file, signers, hasSeal: false };
  const seal = await openEnvelope(envelope.seal, SEAL_TYPE, SIGNATURE);
  if (seal.signers.some((each) => signers.includes(each)) && readJson(Seal, seal.payload, SIGNATURE).bundle === bundle)
    return { file, signers, hasSeal: true };
  throw new EvidenceError('bad-signature', SIGNATURE, 'Its seal is for another bundle, or by another key.');
}

/** Checks that the signature agrees with the bundle's entry in the index. */
export function checkListing({ signers, hasSeal }: Signature, listed?: Listed): Problem[] {
  if (signers.length === 0 || !listed) return [];
  const problems: Problem[] = [];
  // Whoever holds the hidden file can disclose it, also after the first key was lost.
  if (!signers.includes(listed.signer) && listed.state !== 'disclosed') {
    const detail = `It is signed by ${signers.join(', ')}, and listed in the index by ${listed.signer}.`;
    problems.push({ question: 'signed', code: 'other-signer', file: SIGNATURE, detail });
  }
  if (listed.state === 'sealed' && !hasSeal) {
    const detail = 'The index lists the bundle as sealed, and its signed seal is missing.';
    problems.push({ question: 'signed', code: 'unsigned', file: SIGNATURE, detail });
  }
  return problems;
}

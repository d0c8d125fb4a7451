import { sha256 } from '../../digest.ts';
import { Seal, SignatureFile } from '../../formats/v1/bundle.ts';
import type { ListedRun } from '../index/format.ts';
import { readJson } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError, type Problem, toProblem } from '../problems.ts';
import { openEnvelope } from '../signature.ts';
import type { Source } from '../sources/source.ts';
import { readFile } from '../sources/source.ts';
import { MANIFEST_TYPE, SEAL_TYPE, SIGNATURE } from './format.ts';
import { type CheckedFile, refused, verified } from './intact.ts';

interface Signature {
  file: CheckedFile;
  /** `null` when the signature is missing or does not verify. */
  signer: string | null;
  /** The same key has signed a statement that the hidden file is withheld. */
  hasSeal: boolean;
}

export async function checkSignature(source: Source, bundle: string): Promise<Signature> {
  try {
    return await readFile(source, SIGNATURE, LIMITS.smallFileBytes, (bytes) => openSignature(bytes, bundle));
  } catch (error) {
    const problem = toProblem('signed', error);
    const unsigned: Problem = { ...problem, code: 'unsigned', detail: 'The signature is missing.' };
    return { file: refused(problem.code === 'missing' ? unsigned : problem), signer: null, hasSeal: false };
  }
}

async function openSignature(bytes: Uint8Array, bundle: string): Promise<Signature> {
  const envelope = readJson(SignatureFile, bytes, SIGNATURE);
  const { payload, signer } = await openEnvelope(envelope, MANIFEST_TYPE, SIGNATURE);
  const found = await sha256(payload);
  if (found !== bundle) {
    throw new EvidenceError('bad-signature', SIGNATURE, 'It signs another manifest.', { expected: bundle, found });
  }
  const file = verified(SIGNATURE, null, bytes);
  if (!envelope.seal) return { file, signer, hasSeal: false };
  const seal = await openEnvelope(envelope.seal, SEAL_TYPE, SIGNATURE);
  if (seal.signer === signer && readJson(Seal, seal.payload, SIGNATURE).bundle === bundle)
    return { file, signer, hasSeal: true };
  throw new EvidenceError('bad-signature', SIGNATURE, 'Its seal is for another bundle, or by another key.');
}

/** Checks that the signature agrees with the bundle's entry in the index. */
export function checkListing({ signer, hasSeal }: Signature, listed?: ListedRun): Problem[] {
  if (!signer || !listed) return [];
  const problems: Problem[] = [];
  // Whoever holds the hidden file can disclose it, also after the first key was lost.
  if (signer !== listed.signer && listed.state !== 'disclosed') {
    const detail = `It is signed by ${signer}, and listed in the index by ${listed.signer}.`;
    problems.push({ question: 'signed', code: 'other-signer', file: SIGNATURE, detail });
  }
  if (listed.state === 'sealed' && !hasSeal) {
    const detail = 'The index lists the bundle as sealed, and its signed seal is missing.';
    problems.push({ question: 'signed', code: 'unsigned', file: SIGNATURE, detail });
  }
  return problems;
}

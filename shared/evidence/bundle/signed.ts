import { sha256 } from '../../digest.ts';
import { readJson } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError, toProblem } from '../problems.ts';
import { openEnvelope } from '../signature.ts';
import { readFile } from '../sources/read.ts';
import type { Source } from '../sources/source.ts';
import { MANIFEST_TYPE, SEAL_TYPE, Seal, SIGNATURE, SignatureFile } from './format.ts';
import { accept, type Inventory, refuse } from './intact.ts';

export interface Signing {
  signer: string;
  /** The same key has signed a note that the hidden file is withheld. */
  hasSeal: boolean;
}

export async function readSignature(source: Source, bundle: string, inventory: Inventory): Promise<Signing | null> {
  try {
    return await readFile(source, SIGNATURE, LIMITS.smallFileBytes, async (bytes) => {
      const signing = await openSignature(bytes, bundle);
      accept(inventory, SIGNATURE, null, bytes);
      return signing;
    });
  } catch (error) {
    const problem = toProblem('signed', error);
    const isAbsent = problem.code === 'missing';
    refuse(inventory, isAbsent ? { ...problem, code: 'unsigned', detail: 'The signature is missing.' } : problem);
    return null;
  }
}

async function openSignature(bytes: Uint8Array, bundle: string): Promise<Signing> {
  const envelope = readJson(SignatureFile, bytes, SIGNATURE);
  const { payload, signer } = await openEnvelope(envelope, MANIFEST_TYPE, SIGNATURE);
  const found = await sha256(payload);
  if (found !== bundle) {
    throw new EvidenceError('bad-signature', SIGNATURE, 'It signs another manifest.', { expected: bundle, found });
  }
  if (!envelope.seal) return { signer, hasSeal: false };
  const seal = await openEnvelope(envelope.seal, SEAL_TYPE, SIGNATURE);
  if (seal.signer === signer && readJson(Seal, seal.payload, SIGNATURE).bundle === bundle)
    return { signer, hasSeal: true };
  throw new EvidenceError('bad-signature', SIGNATURE, 'Its seal is for another bundle, or by another key.');
}

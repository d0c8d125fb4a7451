// Plugs faster routines into the shared verifier. A page under a strict CSP cannot use them.
import '../system/native-hash.ts';
import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import { promisify } from 'node:util';
import { compile } from 'zod';
import { useCompiler } from '../../../shared/evidence/json.ts';
import { useVerifier } from '../../../shared/evidence/signature.ts';

/** A fifth of verification is Ed25519, which can run on another core beside the next bundles. */
const verifyOnThreadPool = promisify(verify);

const SPKI_PREFIX = '302a300506032b6570032100';

/** Importing a key costs more than a verification, and thousands of bundles in a row have one signer. */
let last: { hex: string; key: KeyObject } | undefined;

useVerifier((hex, message, signature) => {
  if (last?.hex !== hex) {
    last = { hex, key: createPublicKey({ key: Buffer.from(SPKI_PREFIX + hex, 'hex'), format: 'der', type: 'spki' }) };
  }
  return verifyOnThreadPool(null, message, last.key, signature);
});

useCompiler(compile);

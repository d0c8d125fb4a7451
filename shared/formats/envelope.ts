import * as z from 'zod/mini';
import { Digest } from './common.ts';

const MOST_SIGNATURES = 16;

/** `publicKey` is the raw Ed25519 key in hex, and `keyid` is its SHA-256. */
const Signature = z.strictObject({ keyid: Digest, publicKey: Digest, sig: z.string() });

/** Another tool's signature, which names no Ed25519 key. It is carried along, and never counts. */
const ForeignSignature = z.looseObject({ sig: z.string(), publicKey: z.optional(z.never()) });

/** A DSSE envelope. Others may add their signatures to it, since no digest covers them. */
export const Envelope = z.strictObject({
  payloadType: z.string(),
  payload: z.string(),
  signatures: z.array(z.union([Signature, ForeignSignature])).check(z.minLength(1), z.maxLength(MOST_SIGNATURES)),
});
export type Envelope = z.infer<typeof Envelope>;

/** The seal is stored in the signature's file, so that a reader need not request a file that may not exist. */
export const SignatureFile = z.extend(Envelope, { seal: z.optional(Envelope) });

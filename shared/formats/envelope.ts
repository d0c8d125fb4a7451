import * as z from 'zod/mini';
import * as v1 from './v1/bundle.ts';

const MOST_SIGNATURES = 16;

/** Another tool's signature, which names no Ed25519 key. It is carried along, and never counts. */
const ForeignSignature = z.looseObject({ sig: z.string(), publicKey: z.optional(z.never()) });

/** A DSSE envelope. Others may add their signatures to it, since no digest covers them. */
export const Envelope = z.extend(v1.Envelope, {
  signatures: z
    .array(z.union([v1.Envelope.shape.signatures.def.items[0], ForeignSignature]))
    .check(z.minLength(1), z.maxLength(MOST_SIGNATURES)),
});
export type Envelope = z.infer<typeof Envelope>;

export const SignatureFile = z.extend(Envelope, { seal: z.optional(Envelope) });

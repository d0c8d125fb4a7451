import { sha256, toHex, utf8 } from '../digest.ts';
import type { Envelope } from '../formats/envelope.ts';
import { EvidenceError } from './problems.ts';

export interface Signer {
  fingerprint: string;
  /** The raw key in hex. */
  publicKey: string;
  sign(message: Uint8Array): Uint8Array;
}

type Bytes = Uint8Array<ArrayBuffer>;
export type Verifier = (publicKey: string, message: Bytes, signature: Bytes) => boolean | Promise<boolean>;

let verifier: Verifier = async (publicKey, message, signature) => {
  try {
    const key = await crypto.subtle.importKey('raw', fromHex(publicKey), 'Ed25519', false, ['verify']);
    return await crypto.subtle.verify('Ed25519', key, signature, message);
  } catch {
    // There is no crypto.subtle on plain HTTP off localhost, and no Ed25519 in older browsers.
    const { verifyWithLibrary } = await import('./signature-library.ts');
    return verifyWithLibrary(fromHex(publicKey), message, signature);
  }
};

/** Lets the runner supply its own Ed25519, as `useHasher` does for SHA-256. */
export function useVerifier(replacement: Verifier): void {
  verifier = replacement;
}

export function toEnvelope(signer: Signer, payloadType: string, payload: Uint8Array): Envelope {
  const sig = toBase64(signer.sign(toSignedBytes(payloadType, payload)));
  return {
    payloadType,
    payload: toBase64(payload),
    signatures: [{ keyid: signer.fingerprint, publicKey: signer.publicKey, sig }],
  };
}

/** Returns the exact bytes that are signed, and the fingerprint of each key. Every Ed25519 signature must verify. */
export async function openEnvelope(
  envelope: Envelope,
  payloadType: string,
  file: string,
): Promise<{ payload: Uint8Array; signers: string[] }> {
  const refuse = (detail: string): EvidenceError => new EvidenceError('bad-signature', file, detail);
  const payload = fromBase64(envelope.payload);
  if (envelope.payloadType !== payloadType) throw refuse(`It does not sign the type ${payloadType}.`);
  const signers = new Set<string>();
  for (const each of envelope.signatures) {
    if (each.publicKey === undefined) continue;
    const signature = fromBase64(each.sig);
    if (!payload || signature?.length !== 64) throw refuse('Its payload or signature is not well-formed base64.');
    if (each.keyid !== (await sha256(fromHex(each.publicKey))))
      throw refuse('Its key id is not the fingerprint of its key.');
    if (!(await verifier(each.publicKey, toSignedBytes(payloadType, payload), signature))) {
      throw refuse('The signature does not match what it signs.');
    }
    signers.add(each.keyid);
  }
  if (!payload || signers.size === 0) throw refuse('It has no Ed25519 signature.');
  return { payload, signers: [...signers] };
}

/** DSSE's pre-authentication encoding. Both lengths count bytes. */
function toSignedBytes(payloadType: string, payload: Uint8Array): Bytes {
  const prefix = utf8(`DSSEv1 ${utf8(payloadType).length} ${payloadType} ${payload.length} `);
  const bytes = new Uint8Array(prefix.length + payload.length);
  bytes.set(prefix);
  bytes.set(payload, prefix.length);
  return bytes;
}

function fromHex(hex: string): Bytes {
  const bytes = new Uint8Array(hex.length / 2);
  for (let at = 0; at < bytes.length; at++) bytes[at] = Number.parseInt(hex.slice(at * 2, at * 2 + 2), 16);
  return bytes;
}

export function randomHex(bytes: number): string {
  return toHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 4096) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096));
  }
  return btoa(binary);
}

/** Accepts standard and URL-safe base64, padded or not. Unused bits must be zero, so that no change goes unnoticed. */
function fromBase64(text: string): Bytes | null {
  const standard = text.replaceAll('-', '+').replaceAll('_', '/');
  try {
    const binary = atob(standard);
    if (btoa(binary) !== standard.padEnd(Math.ceil(standard.length / 4) * 4, '=')) return null;
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return bytes;
  } catch {
    return null;
  }
}

import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, type KeyObject, sign } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import type { Signer } from '../../../shared/evidence/signature.ts';
import { messageOf } from '../../../shared/text.ts';
import { createOnce } from '../system/atomic.ts';
import { codeOf, InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';

const VARIABLE = 'PATCHDESK_SIGNING_KEY';
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function keyPath(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  const usual: Partial<Record<NodeJS.Platform, string>> = {
    win32: APPDATA,
    darwin: join(homedir(), 'Library', 'Application Support'),
  };
  const folder = XDG_CONFIG_HOME && isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : usual[process.platform];
  return join(folder ?? join(homedir(), '.config'), 'patchdesk', 'signing-key.pem');
}

export function hasKey(): boolean {
  return Boolean(process.env[VARIABLE]) || existsSync(keyPath());
}

/** Loads the operator's key: from the environment, or from a file outside the project that is made on first use. */
export function loadSigner(): Signer {
  const fromEnvironment = process.env[VARIABLE];
  if (fromEnvironment) return parseSigner(fromEnvironment, VARIABLE);
  const path = keyPath();
  if (!existsSync(path)) createKey(path);
  if (process.platform !== 'win32' && statSync(path).mode & 0o077) {
    throw new InputError(`${path}: other users can read this signing key. Run chmod 600 on it, or replace it.`);
  }
  return parseSigner(readFileSync(path, 'utf8'), path);
}

/** Makes a key that is never stored. */
export function disposableSigner(): Signer {
  return toSigner(generateKeyPairSync('ed25519').privateKey);
}

/** Takes PEM, also with its line ends written as `\n`, or the 32-byte seed in hex or base64. */
export function parseSigner(text: string, place: string): Signer {
  const written = text.trim().replaceAll('\\n', '\n');
  const seed = Buffer.from(written, /^[0-9a-f]{64}$/i.test(written) ? 'hex' : 'base64');
  const isSeed = seed.length === 32 && /^[\w+/=-]+$/.test(written);
  try {
    const key = createPrivateKey(
      isSeed ? { key: Buffer.concat([PKCS8_PREFIX, seed]), format: 'der', type: 'pkcs8' } : written,
    );
    if (key.asymmetricKeyType === 'ed25519') return toSigner(key);
  } catch {
    // OpenSSL's message would not help, and the key's text must not be shown.
  }
  throw new InputError(
    `${place} is not an Ed25519 private key. Give it as unencrypted PEM (openssl genpkey -algorithm ed25519) or as 64 hex digits.`,
  );
}

function createKey(path: string): void {
  const pem = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' }).toString();
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (createOnce(path, pem, 0o600)) notify(`Made a signing key at ${path}. Keep it private, and keep a copy.`);
  } catch (error) {
    const cause = codeOf(error) ?? messageOf(error);
    throw new InputError(`${path}: a signing key cannot be made here (${cause}). Set XDG_CONFIG_HOME or ${VARIABLE}.`);
  }
}

function toSigner(key: KeyObject): Signer {
  const raw = createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(-32);
  return {
    fingerprint: hash('sha256', raw),
    publicKey: raw.toString('hex'),
    sign: (message) => sign(null, message, key),
  };
}

import { spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { keyPath, loadSigner, parseSigner } from '../../../runner/src/publish/keys.ts';
import { utf8 } from '../../../shared/digest.ts';
import { toEnvelope } from '../../../shared/evidence/signature.ts';
import { scratch } from '../../support/cli.ts';
import { newWorkspace, operator, publishRuns } from '../../support/evidence.ts';
import { sampleRun } from '../../support/sample-runs.ts';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

describe.each(['Node', 'WebCrypto', 'the library'])('an envelope, opened by %s', (engine) => {
  async function load() {
    vi.resetModules();
    if (engine === 'Node') await import('../../../runner/src/publish/native.ts');
    const { openEnvelope } = await import('../../../shared/evidence/signature.ts');
    if (engine === 'the library') vi.stubGlobal('crypto', {});
    return openEnvelope;
  }
  const payload = utf8('naïve ✓ ???>>>~~~');
  const envelope = toEnvelope(operator, 'typé', payload);

  test('verifies with text outside ASCII, in either base64 alphabet', async () => {
    const open = await load();
    const urlSafe = (text: string) => Buffer.from(text, 'base64').toString('base64url');
    const [signature] = envelope.signatures;
    const other = {
      ...envelope,
      payload: urlSafe(envelope.payload),
      signatures: [{ ...signature, sig: urlSafe(signature.sig) }],
    };
    expect(other.payload).toMatch(/[-_]/);
    for (const each of [envelope, other as typeof envelope]) {
      expect(await open(each, 'typé', 'file')).toEqual({ payload, signers: [operator.fingerprint] });
    }
  });

  test('fails with another payload, type or key id', async () => {
    const open = await load();
    await expect(open({ ...envelope, payload: btoa('other') }, 'typé', 'file')).rejects.toThrow(/does not match/);
    await expect(open({ ...envelope, payloadType: 'other' }, 'other', 'file')).rejects.toThrow(/does not match/);
    const renamed = { ...envelope.signatures[0], keyid: 'a'.repeat(64) };
    await expect(open({ ...envelope, signatures: [renamed] }, 'typé', 'file')).rejects.toThrow(/key id/);
  });
});

describe('the signing key', () => {
  test.skipIf(process.platform === 'win32')(
    'is made once, for its owner alone, and refused when others can read it',
    () => {
      vi.stubEnv('XDG_CONFIG_HOME', scratch()).stubEnv('PATCHDESK_SIGNING_KEY', '');
      expect(loadSigner().fingerprint).toBe(loadSigner().fingerprint);
      expect(statSync(keyPath()).mode & 0o777).toBe(0o600);
      chmodSync(keyPath(), 0o644);
      expect(loadSigner).toThrow(/chmod 600/);
    },
  );

  test('comes from the environment in any of its forms, and then no file is made', () => {
    const folder = scratch();
    const { privateKey } = generateKeyPairSync('ed25519');
    const pem = privateKey.export({ format: 'pem', type: 'pkcs8' }).toString();
    const seed = privateKey.export({ format: 'der', type: 'pkcs8' }).subarray(-32);
    const fingerprints = [pem, pem.replaceAll('\n', '\\n'), seed.toString('hex'), seed.toString('base64')].map(
      (text) => {
        vi.stubEnv('XDG_CONFIG_HOME', folder).stubEnv('PATCHDESK_SIGNING_KEY', text);
        return loadSigner().fingerprint;
      },
    );
    expect([new Set(fingerprints).size, readdirSync(folder)]).toEqual([1, []]);
    expect(() => parseSigner('do-not-echo', 'THE_KEY')).toThrow(
      /^THE_KEY is not an Ed25519 private key(?!.*do-not-echo)/,
    );
  });
});

const PYTHON = process.env.PATCHDESK_TEST_PYTHON;
const VERIFY_WITH_SECURESYSTEMSLIB = `
import json, sys
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

def verifies(document, change=b""):
    signature = document["signatures"][0]
    key = SSlibKey(signature["keyid"], "ed25519", "ed25519", {"public": signature["publicKey"]})
    envelope = Envelope.from_dict(json.loads(json.dumps(document)))
    envelope.payload += change
    try:
        return list(envelope.verify([key], 1))
    except VerificationError:
        return None

bundle, head = (json.load(open(path)) for path in sys.argv[1:])
print(json.dumps([verifies(bundle), verifies(bundle["seal"]), verifies(head), verifies(bundle, b" ")]))
`;

test('securesystemslib verifies our envelopes', async ({ skip }) => {
  if (!PYTHON) return skip('PATCHDESK_TEST_PYTHON does not name a Python with securesystemslib[crypto].');
  const workspace = newWorkspace();
  const { bundles, heads } = await publishRuns(workspace, [await sampleRun('one')], { seal: true });
  const files = [`${bundles[0]}/manifest.dsse.json`, `index/heads/${heads[0]}.json`];
  const { stdout, stderr } = spawnSync(PYTHON, ['-c', VERIFY_WITH_SECURESYSTEMSLIB, ...files], {
    cwd: workspace.evidence,
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual([[operator.fingerprint], [operator.fingerprint], [operator.fingerprint], null]);
});

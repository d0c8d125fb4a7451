import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { disposableSigner, parseSigner } from '../../../runner/src/publish/keys.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { acceptReceipts } from '../../../runner/src/publish/receipts.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { headPath } from '../../../shared/evidence/index/format.ts';
import { type Signer, toEnvelope } from '../../../shared/evidence/signature.ts';
import { signReceipts } from '../../../shared/evidence/witness/receipt.ts';
import type { Receipt } from '../../../shared/formats/receipt.ts';
import { CLI, patchdesk, REPOSITORY, scratch } from '../../support/cli.ts';
import { newWorkspace, operator, publishRuns } from '../../support/evidence.ts';
import { forgeRun, inventObservations, rewriteIndex } from '../../support/forge.ts';
import { sampleReceipt, sampleRun } from '../../support/sample-runs.ts';

const witness = disposableSigner();
const witnesses = [witness.fingerprint];
const codesOf = ({ problems }: { problems: { code: string }[] }) => problems.map(({ code }) => code);

async function published() {
  const workspace = newWorkspace();
  const runs = [await sampleRun('good'), await sampleRun('bad', { tries: ['*'] })];
  const { bundles, heads } = await publishRuns(workspace, runs);
  const receipts = runs.map(({ id }, place) => sampleReceipt(id, bundles[place] ?? '')) as [Receipt, Receipt];
  return { workspace, evidence: workspace.evidence, receipts, heads };
}

const toFile = (text: string) => join(scratch({ 'receipts.jsonl': text }), 'receipts.jsonl');
const signed = (receipts: Receipt[], signer = witness) => toFile(signReceipts(receipts, signer));

test("the fork's workflow signs a replay that exposes invented observations, and the publisher can list it", async () => {
  const { workspace, evidence, receipts } = await published();
  const forged = await forgeRun(evidence, receipts[1].bundle, inventObservations, operator);
  const workflow = readFileSync(join(REPOSITORY, '.github/workflows/witness.yml'), 'utf8');
  const script = (/run: \|\n((?: {10}.*\n)+)/.exec(workflow)?.[1] ?? '')
    .replace('runner/dist/cli.js', '"$CLI"')
    .replace('--sandbox docker', '--sandbox wasm --jobs 1');
  const key = '7'.repeat(64);
  const github = { GITHUB_SERVER_URL: 'https://ci.example', GITHUB_REPOSITORY: 'a/fork', GITHUB_RUN_ID: '5' };
  const env = { ...process.env, ...github, CLI, SITE: evidence, PATCHDESK_SIGNING_KEY: key };
  const cwd = scratch();
  const job = spawnSync('bash', ['-ec', script], { cwd, env, encoding: 'utf8' });
  const { fingerprint } = parseSigner(key, 'the key');
  expect([job.status, job.stderr]).toEqual([1, expect.stringContaining(`receipts.jsonl, signed by ${fingerprint}`)]);

  await acceptReceipts(workspace, [join(cwd, 'receipts.jsonl')]);
  await publish(workspace, { signer: operator });
  const { code, stdout } = await patchdesk(['verify', evidence, '--witness', fingerprint]);
  expect(stdout).toContain(`${forged}: ${fingerprint} replayed this run, and got other statuses. [witness-differs]`);
  expect(stdout).toContain('Its replay disagrees on 1 run (bad), agrees on 1 run.');
  expect(code).toBe(1);
});

test('a required witness must have agreed with every run', async () => {
  const { evidence, receipts } = await published();
  const verify = async (files: string[], place = evidence) =>
    codesOf(await verifyPlace(place, { witnesses, receipts: files }));
  expect(await verify([signed(receipts)])).toEqual([]);
  expect(await verify([])).toEqual(['unwitnessed', 'unwitnessed']);
  expect(await verify([signed(receipts, disposableSigner())])).toEqual(['unwitnessed', 'unwitnessed']);
  expect(await verify([signed([receipts[0], { ...receipts[1], result: 'inconclusive' }])])).toEqual(['unwitnessed']);
  expect(await verify([signed([receipts[0], { ...receipts[1], bundle: '0'.repeat(64) }])])).toEqual(['unwitnessed']);
  expect(await verify([signed(receipts), signed([{ ...receipts[1], result: 'differs' }])])).toEqual([
    'witness-differs',
  ]);
  expect(await verify([signed([receipts[0]])], join(evidence, receipts[0].bundle))).toEqual([]);
  expect(await verify([signed([receipts[0]])], join(evidence, receipts[1].bundle))).toEqual(['unwitnessed']);
});

test("the publisher's own receipts are never a witness's, and a key that disagrees comes first", async () => {
  const { workspace, evidence, receipts } = await published();
  const doubter = disposableSigner();
  await openOutbox(workspace).addReceipt(receipts[0]);
  const files = [
    signed([receipts[1]], operator),
    signed(receipts),
    signed([{ ...receipts[1], result: 'differs' }], doubter),
  ];
  await acceptReceipts(workspace, files);
  await publish(workspace, { signer: operator });
  await acceptReceipts(workspace, files);
  expect((await publish(workspace, { signer: operator })).entries).toEqual([]);
  expect(await verifyPlace(evidence, { witnesses })).toMatchObject({
    problems: [],
    witnesses: [
      { fingerprint: doubter.fingerprint, isPublisher: false, disputed: ['bad'] },
      { fingerprint: witness.fingerprint, isPublisher: false, agrees: 2 },
      { fingerprint: operator.fingerprint, isPublisher: true, agrees: 2 },
    ],
  });
  expect(codesOf(await verifyPlace(evidence, { witnesses: [operator.fingerprint] }))).toEqual([
    'unwitnessed',
    'unwitnessed',
  ]);
});

test('a second key that publishes only its replays is no witness', async () => {
  const { workspace, evidence, receipts } = await published();
  for (const receipt of receipts) await openOutbox(workspace).addReceipt(receipt);
  await publish(workspace, { signer: witness });
  const report = await verifyPlace(evidence, { witnesses });
  expect(codesOf(report)).toEqual(['unwitnessed', 'unwitnessed']);
  expect(report.witnesses).toMatchObject([{ fingerprint: witness.fingerprint, isPublisher: true, agrees: 2 }]);
  expect(codesOf(await verifyPlace(join(evidence, receipts[0].bundle), { witnesses }))).toEqual(['unwitnessed']);
});

test("a publisher can neither move a witness's receipt to another run nor alter it", async () => {
  const { evidence, receipts } = await published();
  const envelopeOf = (receipt: Receipt) => JSON.parse(signReceipts([receipt], witness));
  const { at, bundle } = receipts[1];
  const altered = { ...envelopeOf({ ...receipts[1], result: 'differs' }), payload: envelopeOf(receipts[1]).payload };
  const added = [envelopeOf(receipts[0]), altered].map((envelope) => ({
    kind: 'witness' as const,
    at,
    bundle,
    envelope,
  }));
  await rewriteIndex(evidence, (entries) => [...entries, ...added], operator);
  const report = await verifyPlace(evidence);
  expect([codesOf(report), report.witnesses]).toEqual([['bad-signature', 'bad-signature'], []]);
});

describe('a file of receipts', () => {
  const indented = (text: string) => text.replace(/.+/g, (line) => JSON.stringify(JSON.parse(line), null, 2));

  test('is read as editors and tools save it', async () => {
    const { evidence, receipts } = await published();
    const text = signReceipts(receipts, witness);
    for (const saved of [`\ufeff${text.replaceAll('\n', '\r\n\r\n')}`, text.trim(), indented(text)]) {
      expect(codesOf(await verifyPlace(evidence, { witnesses, receipts: [toFile(saved)] }))).toEqual([]);
    }
  });

  test('is refused by name when it is empty, cut, absent or of other evidence', async () => {
    const { workspace, receipts } = await published();
    const accept = (file: string) => expect(acceptReceipts(workspace, [file])).rejects;
    await accept(toFile('')).toThrow(/receipts.jsonl: It holds no signed receipt/);
    await accept(toFile(signReceipts(receipts, witness).slice(0, -20))).toThrow(/receipts.jsonl: It is not JSON/);
    await accept(join(scratch(), 'none.jsonl')).toThrow(/none.jsonl: there is no such file/);
    await accept(signed([sampleReceipt('other', '0'.repeat(64))])).toThrow(/no receipt is of a run in/);
  });
});

describe('an envelope with several signatures', () => {
  function addSignature(file: string, by: Signer, change = (signature: object) => signature) {
    const envelope = JSON.parse(readFileSync(file, 'utf8'));
    const [signature] = toEnvelope(by, envelope.payloadType, Buffer.from(envelope.payload, 'base64')).signatures;
    envelope.signatures.unshift({ keyid: 'another tool', sig: 'AAAA' }, change(signature as object));
    writeFileSync(file, JSON.stringify(envelope));
  }

  test("verifies under the publisher's key, and a bundle alone under either", async () => {
    const { evidence, receipts, heads } = await published();
    const bundle = join(evidence, receipts[0].bundle);
    addSignature(join(bundle, 'manifest.dsse.json'), witness);
    addSignature(join(evidence, headPath(heads[0] ?? '')), witness);
    expect(codesOf(await verifyPlace(evidence, { keys: [operator.fingerprint] }))).toEqual([]);
    const alone = join(scratch(), 'alone');
    cpSync(bundle, alone, { recursive: true });
    for (const { fingerprint } of [operator, witness]) {
      expect(await verifyPlace(alone, { keys: [fingerprint] })).toMatchObject({
        problems: [],
        signers: [{ fingerprint }],
      });
    }
  });

  test('fails when one of them is wrong', async () => {
    const { evidence, receipts } = await published();
    const { publicKey, fingerprint: keyid } = disposableSigner();
    addSignature(join(evidence, receipts[0].bundle, 'manifest.dsse.json'), witness, (each) => ({
      ...each,
      publicKey,
      keyid,
    }));
    expect(codesOf(await verifyPlace(evidence))).toEqual(['bad-signature']);
  });

  test.each(['a head', 'one bundle'])('on %s makes none of its keys a witness of any run', async (place) => {
    const { evidence, receipts, heads } = await published();
    const file = place === 'a head' ? headPath(heads[0] ?? '') : `${receipts[0].bundle}/manifest.dsse.json`;
    addSignature(join(evidence, file), witness);
    const report = await verifyPlace(evidence, { witnesses, receipts: [signed(receipts)] });
    expect(codesOf(report)).toEqual(['unwitnessed', 'unwitnessed']);
  });

  test('counts each key of a receipt', async () => {
    const { evidence, receipts } = await published();
    const file = signed([receipts[0]], operator);
    addSignature(file, witness);
    const report = await verifyPlace(join(evidence, receipts[0].bundle), { witnesses, receipts: [file] });
    expect(report).toMatchObject({ problems: [], witnesses: [{ isPublisher: false }, { isPublisher: true }] });
  });
});

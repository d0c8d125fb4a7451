import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { retract } from '../../../runner/src/publish/amend.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { verifyFiles } from '../../../runner/src/publish/packed.ts';
import { utf8 } from '../../../shared/digest.ts';
import { addManifest, packRun, signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { zipFiles } from '../../../shared/evidence/bundle/zip.ts';
import { appendEntries } from '../../../shared/evidence/index/append.ts';
import { type Entry, HEADS_LIST } from '../../../shared/evidence/index/format.ts';
import { parseJson } from '../../../shared/evidence/json.ts';
import { locate } from '../../../shared/evidence/locate.ts';
import { EvidenceError } from '../../../shared/evidence/problems.ts';
import { memorySource } from '../../../shared/evidence/sources/memory.ts';
import { zipSource } from '../../../shared/evidence/sources/zip.ts';
import { verifyEvidence } from '../../../shared/evidence/verify.ts';
import { newWorkspace, operator, publishRuns, readTree } from '../../support/evidence.ts';
import { mangled } from '../../support/mangled.ts';
import { sampleRun, sampleTask, sampleValidation } from '../../support/sample-runs.ts';
import { soakRuns } from '../../support/soak.ts';

type Tree = Map<string, Uint8Array>;

const SEED = 20260101;
let published: Tree;
let entries: Entry[];

beforeAll(async () => {
  const workspace = newWorkspace();
  await openOutbox(workspace).addValidation(sampleValidation(await sampleTask()));
  await publishRuns(workspace, [await sampleRun('open', { tries: ['*'] }), await sampleRun('gone')]);
  await retract(workspace, ['gone'], 'A reason.', operator);
  await publishRuns(workspace, [await sampleRun('sealed', { campaign: 'second' })], { seal: true });
  published = readTree(workspace.evidence);
  const segment = [...published].find(([path]) => path.includes('segments'))?.[1];
  entries = new TextDecoder()
    .decode(segment)
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line));
});

const join = (...parts: Uint8Array[]) => Buffer.concat(parts);

/** Each change takes a file, another file, and two numbers to choose places and bytes by. */
const CHANGES: Record<string, (tree: Tree, path: string, other: string, a: number, b: number) => unknown> = {
  flip: (tree, path, _, a, b) =>
    edit(tree, path, a, (before, rest) => [before, Uint8Array.of((rest[0] ?? 0) ^ (1 << (b % 8))), rest.subarray(1)]),
  insert: (tree, path, _, a, b) => edit(tree, path, a, (before, rest) => [before, Uint8Array.of(b % 256), rest]),
  cut: (tree, path, _, a, b) => edit(tree, path, a, (before, rest) => [before, rest.subarray(1 + (b % 40))]),
  truncate: (tree, path, _, a) => edit(tree, path, a, (before) => [before]),
  delete: (tree, path) => tree.delete(path),
  add: (tree, path, other, a) => tree.set(`${path.replace(/[^/]*$/, '')}added-${a}.json`, bytesOf(other)),
  swap: (tree, path, other) => tree.set(path, bytesOf(other)).set(other, bytesOf(path)),
  reorder(tree, path, _, a, b) {
    const lines = Buffer.from(bytesOf(path)).toString().split('\n');
    lines.splice(b % lines.length, 0, ...lines.splice(a % lines.length, 1));
    tree.set(path, utf8(lines.join('\n')));
  },
};

function bytesOf(path: string) {
  return published.get(path) as Uint8Array;
}

function edit(tree: Tree, path: string, at: number, change: (before: Uint8Array, rest: Uint8Array) => Uint8Array[]) {
  const bytes = bytesOf(path);
  tree.set(path, join(...change(bytes.subarray(0, at % bytes.length), bytes.subarray(at % bytes.length))));
}

/** What a signature's file says, whatever its white space, the order of its keys and its base64 alphabet. */
function meaningOf(path: string, bytes: Uint8Array | undefined) {
  if (!bytes || !/dsse|heads\//.test(path)) return bytes && Buffer.from(bytes).toString('latin1');
  const decode = (key: string, value: string) =>
    ['payload', 'sig'].includes(key) ? Buffer.from(value, 'base64').toString('hex') : value;
  return JSON.parse(Buffer.from(bytes).toString(), decode);
}

const CHANGE_COUNT = soakRuns(10_000);

test(`of ${CHANGE_COUNT} changes to published evidence, each that alters what any file says is caught`, async () => {
  const verify = async (tree: Tree) => (await verifyEvidence(memorySource(tree))).problems;
  expect(await verify(published)).toEqual([]);
  // Git alone reads .gitattributes.
  const paths = fc.constantFrom(...[...published.keys()].filter((path) => path !== '.gitattributes'));
  const change = fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), paths, paths, fc.nat(), fc.nat());
  let caught = 0;
  await fc.assert(
    fc.asyncProperty(change, async ([kind, path, other, a, b]) => {
      const tree = new Map(published);
      CHANGES[kind]?.(tree, path, other, a, b);
      if ((await verify(tree)).length > 0) return void caught++;
      expect(tree.size).toBe(published.size);
      const read = (from: Tree) =>
        path === HEADS_LIST ? meaningOf(path, from.get(path)).replace('\r', '') : meaningOf(path, from.get(path));
      expect(read(tree)).toEqual(read(published));
    }),
    { seed: SEED, numRuns: CHANGE_COUNT, unbiased: true },
  );
  expect(caught).toBeGreaterThan(0.9 * CHANGE_COUNT);
});

const ODD_VALUES = [null, 0, -1, 2, 1e308, '', '__proto__', 'a'.repeat(64), '[[[', true, [], [[]], {}, undefined];

/** A copy of a JSON value with the part at some depth replaced by an odd value, or by another of its parts. */
function mutate(value: unknown, place: number, choice: number) {
  const copy = { root: structuredClone(value) };
  const slots: [Record<string, unknown>, string][] = [];
  const visit = (holder: Record<string, unknown>) => {
    for (const [key, item] of Object.entries(holder)) {
      slots.push([holder, key]);
      if (typeof item === 'object' && item) visit(item as Record<string, unknown>);
    }
  };
  visit(copy);
  const slot = (number: number) => slots[number % slots.length] as (typeof slots)[number];
  const [holder, key] = slot(place);
  const [donor, donorKey] = slot(choice >> 1);
  holder[key] = structuredClone(choice % 2 ? ODD_VALUES[(choice >> 1) % ODD_VALUES.length] : donor[donorKey]);
  return copy.root ?? null;
}

test('well-signed nonsense in any file of a bundle gives a report, never an exception', async () => {
  const run = await sampleRun('one', { tries: ['*', '+'] });
  const { 'manifest.json': manifest, SHA256SUMS: _sums, ...files } = (await packRun(run)).files;
  const reached = new Set<string>();
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('task.json', 'run.json', 'hidden.json'),
      fc.nat(),
      fc.nat(),
      async (name, a, b) => {
        const text = JSON.stringify(mutate(JSON.parse(files[name] ?? ''), a, b));
        const packed = await addManifest(JSON.parse(manifest), { ...files, [name]: text });
        for (const { code } of (await verifyFiles(packed.bundle, signBundle(packed, operator))).problems)
          reached.add(code);
      },
    ),
    { seed: SEED, numRuns: 1200, unbiased: true },
  );
  expect([...reached]).toEqual(expect.arrayContaining(['malformed', 'unbound', 'wrong-verdict']));
});

test('well-signed nonsense in the index gives a report, never an exception', async () => {
  const bundles = [...published].filter(([path]) => !/heads|segments/.test(path));
  const reached = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.nat(entries.length - 1), fc.nat(), fc.nat(), async (place, a, b) => {
      // The writer counts the true entry, and the file holds the changed one.
      const changed = { ...entries[place], toJSON: () => mutate(entries[place], a, b) } as unknown as Entry;
      const id = operator.fingerprint.slice(0, 16);
      const { chain, files } = await appendEntries(
        { id },
        entries.with(place, changed),
        operator,
        entries[0]?.at ?? '',
      );
      const index = [...files, [HEADS_LIST, `${chain.name}\n`]].map(
        ([path = '', text = '']) => [path, utf8(text)] as const,
      );
      for (const { code } of (await verifyEvidence(memorySource(new Map([...bundles, ...index])))).problems)
        reached.add(code);
    }),
    { seed: SEED, numRuns: 500, unbiased: true },
  );
  expect([...reached]).toEqual(expect.arrayContaining(['malformed', 'unplanned-run', 'wrong-summary']));
});

test('a damaged zip gives a report or a typed error', async () => {
  const zip = zipFiles(published);
  let refused = 0;
  // Most of a zip is compressed data, so half the edits aim at the directory at its end.
  const place = fc.oneof(
    fc.nat(zip.length - 1),
    fc.nat(2500).map((back) => zip.length - 1 - back),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 4 }), async (edits) => {
      const bytes = zip.slice();
      for (const [at, byte] of edits) bytes[at] = byte;
      try {
        const found = await locate(await zipSource(bytes));
        if (found) await verifyEvidence(found.source);
      } catch (error) {
        expect(error).toBeInstanceOf(EvidenceError);
        refused++;
      }
    }),
    { seed: SEED, numRuns: 600, unbiased: true },
  );
  expect(refused).toBeGreaterThan(50);
});

test('mangled JSON is read as JSON.parse reads it, or refused with a typed error', () => {
  const samples = ['{"a":{"b":[1,"x:\\"{",null]},"c\\\\":"\\\\"}', '[{"a":1,"b":2},{"a":":"}]'];
  fc.assert(
    fc.property(mangled(samples, ['"', '\\', ':', '{', '}', ',', '"a":1,', '\\u0061']), (text) => {
      try {
        expect(parseJson(text, 'file')).toEqual(JSON.parse(text));
      } catch (error) {
        expect(error).toBeInstanceOf(EvidenceError);
      }
    }),
    { seed: SEED, numRuns: 5000 },
  );
  for (const sample of samples) expect(parseJson(sample, 'file')).toEqual(JSON.parse(sample));
});

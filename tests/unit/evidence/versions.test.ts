import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import * as z from 'zod/mini';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { disposableSigner } from '../../../runner/src/publish/keys.ts';
import { toContract } from '../../../shared/contract.ts';
import { digestOf, utf8 } from '../../../shared/digest.ts';
import { addManifest, packRun, signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { appendEntries } from '../../../shared/evidence/index/append.ts';
import { checkHistory } from '../../../shared/evidence/index/history.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { memorySource } from '../../../shared/evidence/sources/memory.ts';
import { Run } from '../../../shared/formats/run.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import { REPOSITORY } from '../../support/cli.ts';

// Adds a field as a later change would, to the model alone.
vi.mock('../../../shared/formats/observation.ts', async (original) => {
  const model = await original();
  const { extend, optional, string } = await import('zod/mini');
  const later = { later: optional(string()) };
  return { ...model, Runtime: extend(model.Runtime, later), Observation: extend(model.Observation, later) };
});

const FROZEN = join(REPOSITORY, 'tests/frozen/evidence-v1');
const BUNDLE = '766ead494ff3d873634f425176953259d5354523e31e59b734c5b2414336e43b';
const signer = disposableSigner();

const schemasOf = (modules) =>
  Object.values(modules).flatMap((each) => Object.entries(each).filter(([, value]) => value?._zod));
const frozen = Object.fromEntries(schemasOf(import.meta.glob('../../../shared/formats/v1/*.ts', { eager: true })));
const model = schemasOf(
  import.meta.glob(['../../../shared/formats/*.ts', '../../../shared/evidence/*/format.ts'], { eager: true }),
);

const sourceOf = (files) => memorySource(new Map([...files].map(([name, text]) => [name, utf8(text)])));
const verify = (packed) => verifyBundle(sourceOf(Object.entries(signBundle(packed, signer))), null);
const frozenRun = async () => Run.parse((await verifyBundle(folderSource(FROZEN), BUNDLE)).run);
const formatsOf = ({ files }) => [
  JSON.parse(files['manifest.json']).predicate.format,
  ...['task.json', 'run.json', 'hidden.json'].map((name) => JSON.parse(files[name]).format),
];

test('the schemas of format 1 never change', async () => {
  const described = Object.entries(frozen).map(([name, schema]) => [name, z.toJSONSchema(schema)]);
  expect(await digestOf(Object.fromEntries(described))).toBe(
    'a124a43e15a6aaa84c8a7aad7f5cb9e9cf1ee286820dd98a961d5f7303295d05',
  );
  // JSON Schema cannot express this rule.
  const accepts = (path) => frozen.ProjectPath.safeParse(path).success;
  expect(['a/b.py', 'é .py', '.x', 'x'.repeat(240)].every(accepts)).toBe(true);
  expect(['', '/a', 'a/../b', './a', 'a\\b', 'c:a', 'a\n', '__proto__', 'x'.repeat(241)].some(accepts)).toBe(false);
});

test('the model adds only optional fields, so a format 1 record is a record of the model', () => {
  const fieldsOf = (schema) => schema?.shape ?? schema?.def.options?.[1]?.shape ?? {};
  const required = model.flatMap(([name, schema]) =>
    Object.entries(frozen[name] ? fieldsOf(schema) : {})
      .filter(([key, field]) => !(key in (frozen[name].shape ?? fieldsOf(frozen[name]))) && !field._zod.optout)
      .map(([key]) => `${name}.${key}`),
  );
  expect(required).toEqual([]);
});

test('a schema of the model nests the model’s schemas, so an added field reaches every record', () => {
  const replaced = new Map(
    model.filter(([name, schema]) => frozen[name] !== schema).map(([name]) => [frozen[name], name]),
  );
  const findFrozen = (schema, path) => {
    if (replaced.has(schema)) return [`${path} is v1.${replaced.get(schema)}`];
    const { shape, options, discriminator, innerType, element, keyType, valueType } = schema.def;
    const parts = shape ??
      (discriminator === 'format' ? [options[1]] : options) ?? { innerType, element, keyType, valueType };
    return Object.entries(parts).flatMap(([key, part]) => (part ? findFrozen(part, `${path}.${key}`) : []));
  };
  expect(model.flatMap(([name, schema]) => findFrozen(schema, name))).toEqual([]);
});

test('a run that format 1 can hold is written as it was released', async () => {
  const run = await frozenRun();
  run.start.runtime.later = undefined;
  const packed = await packRun(run);
  expect(formatsOf(packed)).toEqual([1, 1, 1, 1]);
  const withoutNonce = (text) => text.replace(/"nonce": "\w+"/, '');
  for (const name of ['task.json', 'run.json', 'hidden.json']) {
    expect(withoutNonce(packed.files[name])).toBe(withoutNonce(readFileSync(join(FROZEN, BUNDLE, name), 'utf8')));
  }
});

test('a later field makes its file and the manifest format 2, and is read back', async () => {
  const run = await frozenRun();
  run.start.results.find(({ id }) => id === run.task.hidden.checks[0].id).observation.later = 'hidden';
  expect(formatsOf(await packRun(run))).toEqual([2, 1, 1, 2]);
  run.start.runtime.later = 'public';
  const packed = await packRun(run);
  expect(formatsOf(packed)).toEqual([2, 1, 2, 2]);
  expect(await verify(packed)).toMatchObject({ problems: [], run });
});

test.each([
  [1, 2, 'malformed', /Unrecognized key: "later"/],
  [2, 1, 'malformed', /lists a file of a later format/],
  [3, 2, 'newer-format', /format 3, from a newer version/],
])(
  'a later field in a file of format %i, in a manifest of format %i, is %s',
  async (inFile, inManifest, code, detail) => {
    const run = await frozenRun();
    run.start.runtime.later = 'public';
    const { 'manifest.json': _manifest, SHA256SUMS: _sums, ...files } = (await packRun(run)).files;
    files['run.json'] = files['run.json'].replace('"format": 2', `"format": ${inFile}`);
    const { problems } = await verify(await addManifest(run.id, run.task.contract, files, inManifest));
    expect(problems).toMatchObject([{ code, detail: expect.stringMatching(detail) }]);
  },
);

test('a task keeps its contract until a check, even a hidden one, needs format 2', async () => {
  const { task } = await frozenRun();
  const { format: _format, outline: _outline, examples: _examples, hidden: _hidden, ...rest } = task.terms;
  const draft = { ...rest, salt: task.hidden.salt, checks: knownChecks(task) };
  expect((await toContract(draft)).contract).toBe(task.contract);
  task.hidden.checks[0].later = 'hidden';
  expect((await toContract(draft)).terms.format).toBe(2);
});

test('an entry of format 2 starts a new segment, and the index still extends its earlier heads', async () => {
  const { finishedAt: at, start } = await frozenRun();
  const entry = (runner, later) => ({
    kind: 'probes',
    at,
    probes: { at, runner, runtime: { ...start.runtime, later }, probes: [] },
  });
  const first = await appendEntries({ id: signer.fingerprint.slice(0, 16) }, [entry('a')], signer, at);
  const existing = { chain: first.chain, source: sourceOf(first.files) };
  const second = await appendEntries(existing, [entry('b'), entry('c', 'x'), entry('d')], signer, at);
  const segments = [...second.files.values()].slice(0, -1).map((text) => JSON.parse(text.split('\n')[0]).format);
  expect([segments, second.chain.head.segments.map(({ entries }) => entries)]).toEqual([
    [1, 2],
    [2, 2],
  ]);
  const source = sourceOf([...second.files, ['index/heads.txt', `${second.chain.name}\n`]]);
  const index = await (await openIndex(source)).loadAll();
  expect([index.problems, index.probes.length]).toEqual([[], 4]);
  expect(await checkHistory(source, index, [first.chain.name])).toEqual([]);
});

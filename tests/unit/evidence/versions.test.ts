import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { verifyFiles } from '../../../runner/src/publish/packed.ts';
import { toContract } from '../../../shared/contract.ts';
import { digestOf, utf8 } from '../../../shared/digest.ts';
import { addManifest, packRun, signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { appendEntries } from '../../../shared/evidence/index/append.ts';
import { readSegmentLines } from '../../../shared/evidence/index/chain.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { memorySource } from '../../../shared/evidence/sources/memory.ts';
import { Run } from '../../../shared/formats/run.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import * as v1 from '../../../shared/formats/v1/task.ts';
import { REPOSITORY } from '../../support/cli.ts';
import { operator } from '../../support/evidence.ts';

const FROZEN = join(REPOSITORY, 'tests/frozen/evidence-v1');
const BUNDLE = '766ead494ff3d873634f425176953259d5354523e31e59b734c5b2414336e43b';

const verify = (packed) => verifyFiles(packed.bundle, signBundle(packed, operator));
const frozenRun = async () => Run.parse((await verifyBundle(folderSource(FROZEN), BUNDLE)).run);

test('the terms of format 1 never change, as they decide which contract a task has', async () => {
  expect(await digestOf([v1.Terms, v1.Hidden].map((schema) => z.toJSONSchema(schema)))).toBe(
    '9b515d60e5daaee603d15fa113b858d991ce9daf9144c715204ca90e01d69533',
  );
  // JSON Schema cannot express this rule.
  const accepts = (path) => v1.Terms.shape.editable.safeParse([path]).success;
  expect(['a/b.py', 'é .py', '.x', 'x'.repeat(240)].every(accepts)).toBe(true);
  expect(['', '/a', 'a/../b', './a', 'a\\b', 'c:a', 'a\n', '__proto__', 'x'.repeat(241)].some(accepts)).toBe(false);
});

test('a task keeps its contract until a check, even a hidden one, needs format 2', async () => {
  const { task } = await frozenRun();
  const { format: _format, outline: _outline, examples: _examples, hidden: _hidden, ...rest } = task.terms;
  const draft = { ...rest, salt: task.hidden.salt, checks: knownChecks(task) };
  expect((await toContract(draft)).contract).toBe(task.contract);
  task.hidden.checks[0].clock = 'real';
  expect((await toContract(draft)).terms.format).toBe(2);
});

test('a run is written in format 3, with the terms that its contract names, and is read back', async () => {
  const run = await frozenRun();
  run.attempts[0].calls[0].protocol = 'messages';
  const packed = await packRun(run);
  const [manifest, ...files] = ['manifest', 'task', 'run', 'hidden'].map((name) =>
    JSON.parse(packed.files[`${name}.json`]),
  );
  expect([manifest.predicate, ...files, files[0].terms].map(({ format }) => format)).toEqual([3, 3, 3, 3, 1]);
  expect(await verify(packed)).toMatchObject({ problems: [], run });
});

test.each([
  [3, 'malformed', /Unrecognized key: "later"/],
  [4, 'newer-format', /format 4, from a newer version/],
])('an unknown field in a file of format %i is %s', async (format, code, detail) => {
  const { 'manifest.json': manifest, SHA256SUMS: _sums, ...files } = (await packRun(await frozenRun())).files;
  files['run.json'] = JSON.stringify({ ...JSON.parse(files['run.json']), format, later: true });
  const { problems } = await verify(await addManifest(JSON.parse(manifest), files));
  expect(problems).toMatchObject([{ code, detail: expect.stringMatching(detail) }]);
});

test('new entries leave a segment of an earlier format as it is, and follow it in one of format 3', async () => {
  const source = folderSource(FROZEN);
  const { chains, probes } = await (await openIndex(source)).loadAll();
  const { segments, at } = chains[0].head;
  const entries = [{ kind: 'probes', at, probes: probes[0] }];
  const { chain, files } = await appendEntries({ chain: chains[0], source }, entries, operator, at);
  expect([chain.head.format, chain.head.segments.slice(0, -1)]).toEqual([3, segments]);
  const added = memorySource(new Map([...files].map(([name, text]) => [name, utf8(text)])));
  expect(await readSegmentLines(added, chain, segments.length)).toMatchObject({ format: 3, lines: { length: 2 } });
});

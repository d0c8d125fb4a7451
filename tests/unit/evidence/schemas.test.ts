import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { SCHEMAS_FOLDER, storedSchemas } from '../../../scripts/stored-schemas.ts';
import { REPOSITORY } from '../../support/cli.ts';
import { newWorkspace, publishRuns, readTree } from '../../support/evidence.ts';
import { sampleChange } from '../../support/sample-change.ts';
import { sampleRun } from '../../support/sample-runs.ts';

const written = Object.fromEntries(
  readdirSync(SCHEMAS_FOLDER).map((name) => [name, JSON.parse(readFileSync(new URL(name, SCHEMAS_FOLDER), 'utf8'))]),
);
const validators = new Map(Object.entries(written).map(([name, schema]) => [name, z.fromJSONSchema(schema)]));
const fits = (name: string, value: unknown) => validators.get(`${name}.schema.json`)?.safeParse(value).success;

type Stored = [schema: string, value: unknown];

/** Each JSON value that a file of evidence holds, with the schema that docs/formats.md names for it. */
function valuesOf(path: string, files: Map<string, Uint8Array>): Stored[] {
  const text = String(files.get(path));
  const payloadOf = ({ payload }: { payload: string }) => JSON.parse(Buffer.from(payload, 'base64').toString());
  if (path.endsWith('.jsonl')) {
    const lines = text.trimEnd().split('\n');
    return lines.flatMap((line, at): Stored[] => {
      const entry = JSON.parse(line);
      if (entry.kind !== 'witness') return [[at === 0 ? 'segment-header' : 'entry', entry]];
      return Object.entries({ entry, receipt: payloadOf(entry.envelope) });
    });
  }
  if (!path.endsWith('.json') || path.includes('/attempt-')) return [];
  const value = JSON.parse(text);
  const [folder, name = ''] = path.split('/');
  if (name === 'heads') return Object.entries({ envelope: value, head: payloadOf(value) });
  if (name === 'manifest.dsse.json')
    return Object.entries({ signature: value, ...(value.seal && { seal: payloadOf(value.seal) }) });
  if (name === 'hidden.json') return [[files.has(`${folder}/change.json`) ? 'change-hidden' : 'run-hidden', value]];
  return [[name.replace('.json', ''), value]];
}

test('docs/schemas is current (npx tsx scripts/write-schema.ts renews it)', async () => {
  expect(written).toEqual(await storedSchemas());
});

test('evidence of every format fits the schemas, and fits none with a field less', async () => {
  const workspace = newWorkspace();
  await openOutbox(workspace).addChange(sampleChange('change', { passes: false, log: 'no' }));
  await publishRuns(workspace, [await sampleRun('run')]);
  const frozen = ['evidence-v1', 'evidence-v2', 'evidence-v3'].map((name) => join(REPOSITORY, 'tests/frozen', name));
  const stored = [workspace.evidence, ...frozen]
    .map(readTree)
    .flatMap((files) => [...files.keys()].flatMap((path) => valuesOf(path, files)));
  expect(stored.filter(([name, value]) => !fits(name, value))).toEqual([]);
  const oneOfEach = new Map(stored);
  expect([...oneOfEach.keys()].map((name) => `${name}.schema.json`).sort()).toEqual(Object.keys(written).sort());
  for (const [name, value] of oneOfEach) {
    expect(fits(name, Object.fromEntries(Object.entries(value as object).slice(1))), name).toBe(false);
  }
});

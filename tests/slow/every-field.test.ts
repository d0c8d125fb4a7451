import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type * as z from 'zod/mini';
import { type Entry, RunEntry, RunState } from '../../shared/evidence/index/format.ts';
import { CheckReason, Outcome } from '../../shared/formats/result.ts';
import { Approach, Origin, Plan, Run } from '../../shared/formats/run.ts';
import { PAID, RIGHT, useCampaigns, WRONG } from '../support/campaign.ts';
import { REPOSITORY } from '../support/cli.ts';
import { completion } from '../support/model-server.ts';
import { type Records, readRecords, signAndVerify } from '../support/records.ts';

const SEED = Number(process.env.PATCHDESK_SEED ?? 1);
const setUp = useCampaigns();

type Path = (string | number)[];

const manual = readFileSync(join(REPOSITORY, 'docs/verifying.md'), 'utf8');
const section = manual.split("## What remains the publisher's word")[1]?.split('\n## ')[0] ?? '';
const listing = section.slice(section.indexOf('\n- '));
const ON_TRUST = [...listing.matchAll(/`([\w.*]+)`/g)].map(([, name]) => name as string);
/** The test redoes these itself, so a change to one is no change. */
const DIGESTS = /\.(task\.contract|terms\.hidden|candidate)$/;

/** `calls.at` names the end of a field's path, and `events.*` all that lies within a field. */
function covers(name: string, field: string) {
  return name.endsWith('.*') ? `.${field}.`.includes(`.${name.slice(0, -1)}`) : `.${field}`.endsWith(`.${name}`);
}

const CODES = [
  ...[Outcome, Origin, Approach, RunState, CheckReason].flatMap(({ options }) => options),
  ...'answer correction text chat-completion counts exceptions on off docker wasm'.split(' '),
];

function pathsIn(value: unknown, path: Path = []): Path[] {
  const members = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const inner = members.flatMap(([key, each]) => pathsIn(each, [...path, Array.isArray(value) ? Number(key) : key]));
  return path.length > 0 ? [path, ...inner] : inner;
}

/** Other values of the same kind. `undefined` removes the member. */
function othersThan(value: unknown, random: number): unknown[] {
  if (typeof value === 'boolean') return [!value, undefined];
  if (typeof value === 'number') return [value + 1 + (random % 3), value - 1, null, undefined];
  if (value === null) return [1 + (random % 3), '1', 'on', { input: '1', output: '1' }];
  if (typeof value !== 'string') return [null, undefined];
  const places = [...value.matchAll(/[0-8a-e]/g)].map(({ index }) => index);
  const at = places[random % places.length] ?? 0;
  const edited = value.slice(0, at) + String.fromCharCode(value.charCodeAt(at) + 1) + value.slice(at + 1);
  const isTime = /^\d{4}-.*Z$/.test(value);
  const codes = CODES.includes(value) ? [...CODES.slice(random % CODES.length), ...CODES] : [];
  return [...codes, isTime ? new Date(Date.parse(value) + 1000).toISOString() : edited, `${value}x`, null, undefined];
}

function withValue<T>(record: T, path: Path, value: unknown): T {
  const copy = structuredClone(record);
  const [holder, key] = [valueAt(copy, path.slice(0, -1)), path.at(-1) as string];
  if (value !== undefined) holder[key] = value;
  else if (Array.isArray(holder)) holder.splice(Number(key), 1);
  else delete holder[key];
  return copy;
}

function valueAt(record: unknown, path: Path) {
  return path.reduce((value, key) => value[key], record as Record<string, never>) as Record<string, unknown>;
}

/** For each field, a copy of the record in which that field has another value that the format allows. */
function* changesOf<T>(root: string, record: T, schema: z.ZodMiniType): Generator<[string, T]> {
  const paths = pathsIn(record);
  const randoms = fc.sample(fc.nat(), { seed: SEED, numRuns: paths.length, unbiased: true });
  const shuffled = paths
    .map((path, place) => ({ path, random: randoms[place] ?? 0 }))
    .sort((a, b) => a.random - b.random);
  const seen = new Set<string>();
  for (const { path, random } of shuffled) {
    const field = [root, ...path.filter((key) => typeof key === 'string')].join('.');
    // Each attempt has its own turn. Of a field that repeats within one, the seed picks an occurrence.
    const turn = `${field} ${path[0] === 'attempts' ? path[1] : ''}`;
    if (seen.has(turn) || DIGESTS.test(field)) continue;
    const value: unknown = valueAt(record, path);
    for (const other of othersThan(value, random).filter((each) => each !== value)) {
      const changed = withValue(record, path, other);
      if (!schema.safeParse(changed).success) continue;
      seen.add(turn);
      yield [field, changed];
      break;
    }
  }
}

async function findUncaught(records: Records) {
  const [run, ...rest] = records.runs as [Run];
  const listed: Entry[] = [];
  const honest = await signAndVerify(records, { changeEntries: (entries) => void listed.push(...entries) });
  expect(honest.problems).toEqual([]);
  const trials = [
    ...[...changesOf('run', run, Run)].flatMap(([field, each]) =>
      each.task.hidden ? [[field, () => signAndVerify({ ...records, runs: [each, ...rest] })] as const] : [],
    ),
    ...[...changesOf('plan', records.plan, Plan)].map(
      ([field, plan]) => [field, () => signAndVerify({ ...records, plan })] as const,
    ),
    ...[...changesOf('entry', listed[1] as RunEntry, RunEntry)].map(([field, each]) => {
      const changeEntries = (entries: Entry[]) => {
        const { bundle } = entries[1] as RunEntry;
        entries[1] = field === 'entry.bundle' ? each : { ...each, bundle };
      };
      return [field, () => signAndVerify(records, { changeEntries })] as const;
    }),
  ];
  const uncaught: string[] = [];
  for (const [field, verify] of trials) if ((await verify()).problems.length === 0) uncaught.push(field);
  return { tried: trials.length, uncaught };
}

test(`each changed field is caught, or the manual names it as the publisher's word (seed ${SEED})`, async () => {
  const refusal = { status: 429, headers: { 'retry-after': '0' }, body: {} };
  const fix = { headers: { 'x-request-id': 'request-1' }, body: completion(`It subtracted.\n${RIGHT}`) };
  const corrected = await setUp(({ index }) => [refusal, WRONG, fix][index] ?? '');
  await corrected.ask({ ...PAID, maxCalls: 9, retryRefused: 1, temperature: 0.5, thinking: 'on' });
  const replies = [
    'CLARIFY: Which sum?',
    { body: completion('def', { finish: 'length' }) },
    'No code.',
    { status: 500, body: {} },
  ];
  const sampled = await setUp(({ index }) => replies[index] ?? '');
  await sampled.ask({ ...PAID, maxCalls: 9, samples: replies.length });

  const results = [];
  for (const { workspace, publishAndVerify } of [corrected, sampled]) {
    await publishAndVerify();
    results.push(await findUncaught(await readRecords(workspace.evidence)));
  }
  const uncaught = [...new Set(results.flatMap((each) => each.uncaught))].sort();
  expect(results.reduce((sum, { tried }) => sum + tried, 0)).toBeGreaterThan(400);
  expect(uncaught.filter((field) => !ON_TRUST.some((name) => covers(name, field)))).toEqual([]);
});

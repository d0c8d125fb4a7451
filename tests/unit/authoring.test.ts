import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, it } from 'vitest';
import { formatString } from '../../runner/src/authoring/toml.ts';
import { installedPath } from '../../runner/src/system/installation.ts';
import { formatSchema, SCHEMA_FILE } from '../../runner/src/tasks/file.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { parseTaskFile } from '../../runner/src/tasks/parse.ts';
import { locateFields } from '../../runner/src/tasks/positions.ts';

const pieces = fc.constantFrom(
  "'",
  "'''",
  '"',
  '"""',
  '\\',
  '\n',
  '\r',
  '\t',
  '#',
  '[',
  '}',
  '\u007f',
  '\u2028',
  'é😀',
  ' ',
);
const awkwardText = fc.array(pieces, { maxLength: 8 }).map((parts) => parts.join(''));

it('writes any text as TOML that reads back the same, and finds where each statement ends', () => {
  const property = fc.property(awkwardText, awkwardText, (one, other) => {
    const statements = [`a = ${formatString(one)} # it's [\n`, `b = [\n${formatString(other)},\n]`];
    expect(parse(statements.join(''))).toEqual({ a: one, b: [other] });
    const locate = locateFields(statements.join(''));
    const lines = statements.join('').split(/(?<=\n)/);
    const found = [locate(['a']), locate(['b'])].map((at) => at && lines.slice(at.first - 1, at.last).join(''));
    expect(found).toEqual(statements);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

it('finds a field in lists of tables, and takes no text in a string for one', () => {
  const locate = locateFields(`\ufeff[[checks]]
setup = """
[[checks]]
call = 'no'"""
[[checks.http]]
[[ "checks" ]] # the second
[[checks.http]]
[[checks.http]]
headers.accept = 'a'
[checks.http.query]
page = 1`);
  const http = ['checks', 1, 'http', 1];
  const paths = [
    ['checks', 1],
    [...http, 'headers', 'accept'],
    [...http, 'query', 'page'],
    ['checks', 0, 'call'],
  ];
  expect(paths.map((path) => locate(path)?.first)).toEqual([6, 9, 11, undefined]);
});

it('names the line of a date that no calendar has', () => {
  expect(() => parseTaskFile('task.toml', 'title = 2021-02-30')).toThrow('task.toml:1: title: must be text in quotes');
});

it('ships a current schema (scripts/write-schema.ts renews it)', () => {
  expect(JSON.parse(readFileSync(installedPath(SCHEMA_FILE), 'utf8'))).toEqual(JSON.parse(formatSchema()));
});

it('documents every field of task.toml', () => {
  const manual = readFileSync(new URL('../../docs/tasks.md', import.meta.url), 'utf8');
  const fields = new Set<string>();
  JSON.parse(formatSchema(), (key, value) => {
    if (key === 'properties') for (const field of Object.keys(value)) fields.add(field);
    return value;
  });
  expect(fields).toContain('request_json');
  expect([...fields].filter((field) => !manual.includes(`\`${field}\``))).toEqual([]);
});

it('ships decision controls that show a model the same, but for the unit', async () => {
  const load = async (end: string) => (await loadTask(installedPath('tasks', `payment-total-unit-${end}`))).task;
  const [given, missing] = [await load('given'), await load('missing')];
  const { request, decision, hidden } = missing.terms;
  expect([given.terms.decision, decision]).toEqual(['patch', 'clarify']);
  expect(given.terms.request).toBe(`${request} It is in cents.`);
  expect({ ...given.terms, request, decision, hidden }).toEqual(missing.terms);
  expect(given.hidden?.checks).toEqual(missing.hidden?.checks);
  expect(JSON.stringify({ ...missing.terms, outline: [] })).not.toMatch(/cents|100\b/);
});

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPatch } from '../../runner/src/checking/candidate.ts';
import { applyDiff } from '../../shared/derive/answer/diff.ts';
import { diffFiles, toPatch } from '../../shared/present/export/patch.ts';
import { describeRemoved, removedBy } from '../../shared/present/removed.ts';
import { toPlainText } from '../../shared/text.ts';
import { scratch } from '../support/cli.ts';

test.each([
  ['LF', 'a\nb\nc\n', 'a\nB\nc\n'],
  ['CRLF', 'a\r\nb\r\nc\r\n', 'a\r\nB\r\nc\r\n'],
  ['no last newline', 'a\nb', 'a\nB'],
  ['CRLF and no last newline', 'a\r\nb', 'a\r\nb\r\nc'],
  ['a BOM on the changed line', '\ufeffa\r\nb\r\n', '\ufeffA\r\nb\r\n'],
  ['mixed ends', 'a\nb\r\nc\r\nd\r\n', 'a\nb\r\nC\r\nd\r\n'],
])('a patch round-trips through git apply with %s', (_, before, after) => {
  const path = 'my pkg/é.py';
  const files = { [path]: toPlainText(before) };
  const patch = toPatch({ terms: { files }, originals: { [path]: before } }, { [path]: toPlainText(after) });
  const tree = scratch({ [path]: before });
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: tree, input: patch });
  expect(readFileSync(join(tree, path), 'utf8')).toBe(after);
  expect(applyDiff(files, toPlainText(patch))).toEqual({ [path]: toPlainText(after) });
});

test('any diff that we write applies to give the same text', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b', '', '-- x', '++ y', '@@', 'c'), { maxLength: 30 })
    .map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(before !== after);
      expect(applyDiff({ f: before }, diffFiles({ f: before }, { f: after }))).toEqual({ f: after });
    }),
    { seed: 20261225, numRuns: 1000 },
  );
});

test('a patch applies in a subfolder of a repository, and elsewhere git says why it does not', () => {
  const root = scratch({ 'src/app/a.py': 'x\n', 'docs/a.md': '' });
  execFileSync('git', ['init', '-q'], { cwd: root });
  const input = toPatch({ terms: { files: { 'a.py': 'x\n' } } }, { 'a.py': 'y\n' });
  const applyIn = (folder) => execFileSync('git', ['apply'], { cwd: join(root, folder), input, stdio: 'pipe' });
  for (const folder of ['.', 'docs']) expect(() => applyIn(folder)).toThrow(/a\.py: No such file/);
  applyIn('src/app');
  expect(readFileSync(join(root, 'src/app/a.py'), 'utf8')).toBe('y\n');
});

test('a diff too long to be the shortest still applies, and keeps the lines that stayed', () => {
  const before = Array.from({ length: 2000 }, (_, n) => (n % 7 ? `line ${n}\n` : '\n'));
  const edited = before.map((line, n) => (n % 10 === 1 ? `new ${n}\n` : line));
  const diffTo = (lines) => diffFiles({ f: before.join('') }, { f: lines.join('') });
  for (const after of [edited, before.toReversed()])
    expect(applyDiff({ f: before.join('') }, diffTo(after))).toEqual({ f: after.join('') });
  expect(diffTo(edited).match(/^\+(?!\+)/gm)).toHaveLength(200);
});

test('a patch that lost its trailing blanks applies, and one that was cut short does not', async () => {
  const folder = 'tests/fixtures/stripped-patch';
  const start = readFileSync(`${folder}/task/start/ship.py`, 'utf8');
  const read = (text, path = `${folder}/fix.diff`) =>
    readPatch({ files: { 'ship.py': text }, editable: ['ship.py'] }, path);
  const unended = join(
    scratch({ 'a.diff': readFileSync(`${folder}/fix.diff`, 'utf8').trimEnd().replace(/ $/gm, '') }),
    'a.diff',
  );
  for (const text of [start, start.replace('fee(n):', 'fee(n):  ')]) {
    expect(await read(text, unended)).toEqual({ 'ship.py': text.replace('+', '*') });
  }
  expect(await read(start)).toEqual({ 'ship.py': start.replace('+', '*') });
  await expect(read(start.replace('RATE\n\n', 'RATE\nx = 1\n'))).rejects.toThrow('does not apply');
});

test('removed definitions are named, and those that moved to an import are not', () => {
  const files = {
    'a.py': 'import os\nN = 1\ndef f(): ...\ndef g(): ...\nclass A:\n  def m(s): ...\nclass B:\n  def m(s): ...\n',
    'b.js': 'export function h() {}\n',
  };
  const removed = removedBy({ files }, { files: { 'a.py': 'from b import g\nclass A:\n  pass\n', 'b.js': '' } });
  expect(describeRemoved(removed)).toBe('N (a.py), f (a.py), B (a.py), A.m (a.py), h (b.js)');
});

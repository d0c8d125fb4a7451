import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyDiff } from '../../shared/derive/reader-1/diff.ts';
import { diffFiles, toPatch } from '../../shared/present/export/patch.ts';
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

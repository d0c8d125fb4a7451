import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readHar } from '../../runner/src/authoring/har/exchange.ts';
import { readProblems } from '../../runner/src/authoring/humanevalfix.ts';
import { readPatch, readSource } from '../../runner/src/checking/candidate.ts';
import { fetchWheels, type Platform } from '../../runner/src/environments/image/wheels.ts';
import { readAnswers } from '../../runner/src/repairers/answers-file.ts';
import { readText } from '../../runner/src/system/text.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { diffFiles } from '../../shared/present/export/patch.ts';
import { scratch } from '../support/cli.ts';
import { TOY_FIXED, TOY_START, TOY_TOML, toyFolder, toyTask } from '../support/toy-task.ts';

type Content = string | Uint8Array;

const toy = await loadTask(toyFolder({}, 'tâche'));
const { terms } = toy.task;
const saved = (content: Content) => join(scratch({ 'my filé': content }), 'my filé');
const crlf = (text: string) => text.replaceAll('\n', '\r\n');

const SOURCE = `# é\n${TOY_FIXED}`;
const PATCH = diffFiles({ 'money.py': TOY_START }, { 'money.py': SOURCE });
const ANSWER = `${JSON.stringify({ task: 'tâche', source: SOURCE })}\n`;
const PROBLEM = { task_id: 'Python/1', entry_point: 'f', prompt: 'é', canonical_solution: '', buggy_solution: '' };
const HAR = {
  log: { entries: [{ request: { method: 'GET', url: 'https://a.example/é' }, response: { status: 200 } }] },
};

const READERS = {
  'task.toml': async (content: Content) => (await toyTask({ 'task.toml': content })).contract,
  'a starting file': async (content: Content) => (await toyTask({ 'start/money.py': content })).contract,
  '--source': async (content: Content) => readSource(terms, saved(content)),
  '--patch': (content: Content) => readPatch(terms, saved(content)),
  answers: async (content: Content) => readAnswers(saved(content), { chosen: [toy], isLeftOut: () => false }, 'm'),
  HAR: async (content: Content) => readHar(saved(content)).steps,
  HumanEvalFix: async (content: Content) => readProblems(saved(content)).map(({ place: _, ...problem }) => problem),
};
type Format = keyof typeof READERS;

const SAMPLES: Record<Format, string> = {
  'task.toml': TOY_TOML.replace('Totals', 'Café totals'),
  'a starting file': SOURCE,
  '--source': SOURCE,
  '--patch': PATCH,
  answers: ANSWER + ANSWER,
  HAR: `${JSON.stringify(HAR, null, 1)}\n`,
  HumanEvalFix: `${JSON.stringify({ ...PROBLEM, test: '' })}\n`,
};

describe.each(Object.keys(READERS) as Format[])('%s', (format) => {
  const [read, text] = [READERS[format], SAMPLES[format]];

  test.each([
    ['with a BOM and CRLF', `\ufeff${crlf(text)}`],
    ['as PowerShell writes it', Buffer.from(`\ufeff${crlf(text)}`, 'utf16le')],
    ['as big-endian UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('reads the same %s', async (_, content) => {
    expect(await read(content)).toEqual(await read(text));
  });

  test('refuses UTF-16 with no BOM, and says how to save it', async () => {
    await expect(read(Buffer.from(text, 'utf16le'))).rejects.toThrow(/save it as UTF-8/);
  });

  test('names the line that is not UTF-8', async () => {
    await expect(read(Buffer.from(text, 'latin1'))).rejects.toThrow(/:\d+: this is not UTF-8 text/);
  });
});

test('a replacement character that was saved is text, and one for bad bytes is not', () => {
  const text = 'a\nb \ufffd\n';
  const utf16 = () => Buffer.from(`\ufeff${text}`, 'utf16le');
  for (const bytes of [Buffer.from(text), utf16(), utf16().swap16()]) expect(readText(saved(bytes))).toBe(text);
  for (const bytes of [utf16().subarray(0, 7), Buffer.from('\ufeffa\n\ud800b', 'utf16le')]) {
    expect(() => readText(saved(bytes))).toThrow('filé:2: this is not UTF-8 text');
  }
});

const MAIL = `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: Fix\n\n--- why\n---\ndiff --git a/money.py b/money.py\n`;

test.each<[Format, string, string]>([
  ['task.toml', 'blank lines around it', `\n \n${SAMPLES['task.toml']}\n \n`],
  ['HAR', 'blank lines around it', `\n \n${SAMPLES.HAR}\n \n`],
  ['HumanEvalFix', 'blank lines around it', `\n \n${SAMPLES.HumanEvalFix}\n \n`],
  ['answers', 'blank lines and no last newline', `\n${ANSWER} \n${ANSWER.trimEnd()}`],
  ['answers', 'a BOM where two files were joined', `\ufeff${ANSWER}\ufeff${ANSWER}`],
  ['answers', 'a name as macOS lists it, between spaces', SAMPLES.answers.replace('tâche', ' ta\u0302che ')],
  ['--patch', 'blank lines around it', `\n${PATCH}\n   \n`],
  ['--patch', 'its trailing spaces removed', PATCH.replace(/ +$/gm, '')],
  ['--patch', 'colour', PATCH.replace(/^.+$/gm, '\u001b[1m$&\u001b[m')],
  ['--patch', "format-patch's message and signature", `${MAIL}${PATCH.slice(PATCH.indexOf('--- '))}-- \n2.39.5\n\n`],
])('%s reads the same with %s', async (format, _, content) => {
  expect(await READERS[format](content)).toEqual(await READERS[format](SAMPLES[format]));
});

test('blank lines that end a hunk are its context', async () => {
  const patch = '--- a/money.py\n+++ b/money.py\n@@ -3,3 +3,3 @@\n-ZERO = 0\n+ZERO = 1\n \n \n';
  expect(await READERS['--patch'](patch)).toEqual({ 'money.py': TOY_START.replace('= 0', '= 1') });
});

test.each<[Format, string, RegExp]>([
  ['answers', `[\n${ANSWER}]`, /filé: this is a JSON array\. Write one JSON object on each line/],
  ['answers', ANSWER + ANSWER.replace('tâche', 'Tâche'), /filé:2: task "Tâche" .* Did you mean "tâche"/],
  ['answers', '\n', /holds no answer/],
  ['HumanEvalFix', JSON.stringify({ ...PROBLEM, prompt: null }), /filé:1: prompt must be text\. test is missing/],
  ['HumanEvalFix', SAMPLES.HumanEvalFix.repeat(2), /filé:2: an earlier line has Python\/1 too/],
  ['HumanEvalFix', '', /the file is empty/],
  ['HAR', '', /the file is empty/],
  ['HAR', '{\n"log": {},\n}', /filé:3: this is not JSON/],
  ['HAR', SAMPLES.HAR.replace('https', 'ws'), /entry 1: left out, as it is not an HTTP request/],
  ['--patch', PATCH.replace(/\+ +return.*\n$/, ''), /The diff cannot be read/],
  [
    '--patch',
    '*** money.py\n--- fixed.py\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n',
    /make it with diff -u/,
  ],
])('%s: bad input %# is refused with its cause', async (format, content, message) => {
  await expect(READERS[format](content)).rejects.toThrow(message);
});

const hasPip = spawnSync('python3', ['-m', 'pip', '--version']).status === 0;

test.skipIf(!hasPip)('requirements are read as UTF-8 in any locale', async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('LC_ALL', 'C').stubEnv('PYTHONUTF8', '0');
  const platform = { version: '3.12.0', machine: 'x86_64', glibcMinor: 36 } as Platform;
  // With no index, pip can only show that it has read as far as the name.
  const fetching = fetchWheels(saved('# café\n--no-index\nabsent-package\n'), platform, scratch());
  await expect(fetching).rejects.toThrow(/No matching distribution found for absent-package/);
});

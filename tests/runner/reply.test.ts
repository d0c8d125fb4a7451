import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { outlinerOf } from '../../runner/src/checking/outline.ts';
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { readProposal } from '../../shared/derive/reader-1/read.ts';
import { readReply } from '../../shared/derive/reader-1/reply.ts';
import { Rejection } from '../../shared/derive/rejection.ts';
import { diffFiles } from '../../shared/present/export/patch.ts';
import { mangled } from '../support/mangled.ts';
import { TOY_FIXED, TOY_START, TOY_TOML, toyTask } from '../support/toy-task.ts';

const sandbox = await openSandbox({ sandbox: 'wasm', jobs: 1 });
afterAll(() => sandbox.close());

const task = await toyTask();
const twoFiles = await toyTask({
  'task.toml': TOY_TOML.replace('["money.py"]\nfunction = "total"', '["money.py", "rates.py"]'),
  'start/rates.py': 'RATE = 1\n',
  'start/fixed.py': 'KEEP = 1\n',
});
const read = (reply, of = task, base = {}) => readProposal(of, { reply }, outlinerOf(of, sandbox), base);
const fence = (code, language = 'python') => `\`\`\`${language}\n${code}\`\`\`\n`;
const ALONE = 'def total(amounts):\n    return ZERO + sum(amounts)\n';
const DRAFT = 'def total(amounts):\n    return 6\n';
const DIFF = diffFiles({ 'money.py': TOY_START }, { 'money.py': TOY_FIXED });

const ACCEPTED = {
  'a whole file': `Fixed.\n${fence(TOY_FIXED)}`,
  'CRLF and no language': fence(TOY_FIXED, '').replaceAll('\n', '\r\n'),
  'the function alone': fence(ALONE),
  'a FILE line': `**FILE: \`money.py\`**\n\n${fence(TOY_FIXED)}`,
  'a block in a list': `1. Use:\n${fence(TOY_FIXED).replace(/^(?=.)/gm, '   ')}`,
  'a draft in reasoning': `<think>\n${fence(DRAFT)}\`\`\`python\n</think>\n${fence(TOY_FIXED)}`,
  'reasoning with no opening tag': `FILE: json.py\n${fence(DRAFT)}</think>${fence(TOY_FIXED)}`,
  'a draft, the fix, the old code and a use': [DRAFT, TOY_FIXED, TOY_START, 'print(total([1]))\n']
    .map((code) => fence(code))
    .join(''),
  'a fenced diff': fence(DIFF, 'diff'),
  'a bare diff with wrong counts': `Here:\n${DIFF.replace(/@@.*@@/, '@@ -1,99 +1,2 @@')}`,
  'a JSON object': JSON.stringify({ summary: 'All of them.', files: { 'money.py': TOY_FIXED } }),
  'a fenced JSON object': fence(`${JSON.stringify({ source: TOY_FIXED })}\n`, 'json'),
};

describe('accepted', () => {
  test.each(Object.entries(ACCEPTED))('%s', async (_, reply) => {
    expect((await read(reply)).proposal?.files).toEqual({ 'money.py': TOY_FIXED });
  });

  test('a fence inside a docstring is part of the code', async () => {
    const code = `${TOY_FIXED}\n\ndef doc():\n    """\n\`\`\`\ntotal([1])\n\`\`\`\n</think>\n    """\n`;
    expect((await read(fence(code))).proposal.files).toEqual({ 'money.py': code });
  });

  test('a function brings its imports and helpers into the file', async () => {
    const reading = await read(
      fence('import os\n\ndef add(a):\n    return sum(a)\n\ndef total(amounts):\n    return add(amounts)\n'),
    );
    expect(reading.proposal).toEqual({
      rule: 'fenced-block-function',
      files: {
        'money.py':
          'import math\nimport os\n\nZERO = 0\n\n\ndef add(a):\n    return sum(a)\n\n\ndef total(amounts):\n    return add(amounts)\n',
      },
    });
  });

  test('unchanged code is a proposal like any other', async () => {
    expect(await read(`It is right.\n${fence(TOY_START)}`)).toEqual({
      kind: 'patch',
      proposal: { files: {}, rule: 'fenced-block' },
      summary: 'It is right.',
    });
  });

  test('several files, one only quoted, on top of an earlier proposal', async () => {
    const reply = `FILE: fixed.py\n${fence('KEEP = 1\n')}FILE: rates.py\n${fence('RATE = 2\n')}`;
    const { proposal } = await read(reply, twoFiles, { 'money.py': TOY_FIXED });
    expect(proposal.files).toEqual({ 'money.py': TOY_FIXED, 'rates.py': 'RATE = 2\n' });
  });

  test('a completion continues the function', async () => {
    const reading = await readProposal(
      task,
      { completion: '    return ZERO + sum(amounts)\n' },
      outlinerOf(task, sandbox),
    );
    expect(reading.proposal.files).toEqual({ 'money.py': TOY_FIXED });
  });

  test('a question', async () => {
    expect(await read('<think>hm</think>\nCLARIFY: Cents or euros?')).toEqual({
      kind: 'question',
      question: 'Cents or euros?',
    });
  });
});

describe('rejected whole', () => {
  test.each([
    ['no-code', 'I cannot help.'],
    ['no-code', `<think>\n${fence(TOY_FIXED)}`],
    ['no-code', fence('print(total([1]))\n')],
    ['unclosed-fence', `${fence(TOY_FIXED)}\`\`\`python\n${ALONE}`],
    ['bad-syntax', fence(TOY_FIXED) + fence('def total(amounts:\n')],
    ['bad-syntax', fence(`${TOY_FIXED}return 1\n`)],
    ['signature-changed', fence(ALONE.replace('(amounts)', '(amounts, extra)'))],
    ['signature-changed', fence(ALONE.replace('total', 'sum_up'))],
    ['not-editable', `${fence(TOY_FIXED)}FILE: sitecustomize.py\n${fence('x = 1\n')}`],
    ['not-editable', `${fence(TOY_FIXED)}FILE: json.py\n${fence('x = 1\n')}`],
    ['not-editable', `FILE: ../money.py\n${fence(TOY_FIXED)}`],
    ['not-editable', fence(DIFF.replaceAll('/money.py', '/../money.py'), 'diff')],
    ['bad-diff', fence(DIFF.replace('-    return ZERO', '-    return ONE'), 'diff')],
    ['too-large', fence(`${TOY_FIXED}# ${'x'.repeat(200_000)}\n`)],
    ['ambiguous', `CLARIFY: Is this right?\n${fence(TOY_FIXED)}`],
  ])('%#: %s', async (reason, reply) => {
    expect(await read(reply)).toMatchObject({ kind: 'rejected', reason });
  });

  test('code with no path, where several files are editable', async () => {
    expect(await read(fence(TOY_FIXED), twoFiles)).toMatchObject({ kind: 'rejected', reason: 'ambiguous' });
  });
});

test('a mangled reply gives a reading or a typed rejection', () => {
  const pieces = [
    '```',
    '\n```\n',
    '"""',
    '<think>',
    '</think>',
    '\nFILE: __proto__\n',
    '\n@@ -0 +1 @@\n',
    '\n--- ',
    '{',
    'CLARIFY:',
  ];
  const reached = new Set<unknown>();
  fc.assert(
    fc.property(mangled(Object.values(ACCEPTED), pieces), fc.constantFrom(task, twoFiles), (reply, of) => {
      let reading: unknown;
      try {
        reading = readReply(of, reply).kind;
      } catch (error) {
        reading = error instanceof Rejection ? 'rejected' : error;
      }
      expect(['edit', 'question', 'rejected']).toContain(reading);
      reached.add(reading);
    }),
    { seed: 20261225, numRuns: 10_000 },
  );
  expect([...reached]).toEqual(expect.arrayContaining(['edit', 'rejected']));
});

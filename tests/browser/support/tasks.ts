import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../../support/cli.ts';
import { fenced } from '../../support/model-server.ts';

/** It would run script, load another origin and make an element, were it ever taken as HTML. */
export const MARKUP = '<img id=planted src=//elsewhere.invalid/x onerror=alert(1)><script>alert(2)</script>';

/** A reply that holds a shipped task's reference or one of its near misses. */
export function shippedReply(task: string, repair: string): string {
  return fenced(readFileSync(join(REPOSITORY, 'runner/tasks', task, repair, 'client.py'), 'utf8'));
}

function task(name: string, head: string, source: string, checks: string[]): Record<string, string> {
  const blocks = checks.map((check) => `[[checks]]\ncovers = ["right"]\n${check}`);
  const toml = `editable = ["code_under_test.py"]\nsetup = "from code_under_test import *"\n${head}\n\n[requirements]\nright = "Give the right answer."\n\n${blocks.join('\n\n')}\n`;
  return {
    [`tasks/${name}/task.toml`]: toml,
    [`tasks/${name}/start/code_under_test.py`]: source,
  };
}

function named(title: string, more = ''): string {
  return `title = ${JSON.stringify(title)}\nrequest = "Repair the code."\n${more}`;
}

const PADDING = Array.from({ length: 12 }, (_, index) => `CONSTANT_${index} = ${index}\n`).join('');

/** Passes `small` and fails `large`. */
export const DOUBLE = `${PADDING}\n\ndef double(number):\n    return number + 2\n`;
export const DOUBLE_FIXED = DOUBLE.replace('number + 2', 'number * 2');
/** Passes `large` and breaks `small` with an exception on line 16. */
export const DOUBLE_BREAKING = `${PADDING}\n\ndef double(number):\n    return number * 2 + 0 // (number - 2)\n`;

const DOUBLE_CHECKS = [
  'id = "small"\npublic = true\ncall = "double(2)"\nreturns = "4"',
  'id = "large"\ncall = "double(21)"\nreturns = "42"',
];

export const SEALED_VALUE = '7400740074';

export const TASKS = {
  ...task('regression', named('Doubling is off'), DOUBLE, DOUBLE_CHECKS),
  ...task('edited', named('A task that is edited'), DOUBLE, DOUBLE_CHECKS),
  ...task('sampled', named('A task that is sampled'), DOUBLE, DOUBLE_CHECKS),
  ...task('retracted', named('A run that is retracted'), DOUBLE, DOUBLE_CHECKS),
  ...task('secret', named('A private task', 'private = true'), DOUBLE, DOUBLE_CHECKS.slice(1)),
  ...task('sealed', named('A sealed task', 'salt = "9c1f0b7e5d3a48c6b2e4f6a8d0c2e4f6"'), DOUBLE, [
    DOUBLE_CHECKS[0] ?? '',
    `id = "large"\ncall = "double(3700370037)"\nreturns = "${SEALED_VALUE}"`,
  ]),
  ...task(
    'values',
    named('Values that look alike'),
    'def exact():\n    return [None, {"id": 9007199254740992}]\n\n\ndef absent():\n    return None\n\n\ndef huge():\n    return "x" * 1_000_000 + "NEEDLE" + "x" * 1_000_000\n',
    [
      `id = "exact"\ncall = "exact()"\nreturns = "[None, {'id': 9007199254740993}]"`,
      'id = "absent"\ncall = "absent()"\nreturns = "nan"',
      `id = "huge"\ncall = "huge()"\nreturns = "'x'"`,
    ],
  ),
  ...task('markup', named(`=1+1 ${MARKUP}`), `# ${MARKUP}\ndef greet():\n    return ""\n`, [
    `id = "greets"\npublic = true\ncall = "greet()"\nreturns = "'${MARKUP}'"`,
  ]),
};

export const EDITED_AGAIN = task('edited', named('A task that is edited'), DOUBLE, [
  ...DOUBLE_CHECKS,
  'id = "negative"\ncall = "double(-3)"\nreturns = "-6"',
]);

export const MARKUP_REPLY = `${MARKUP} Fixed it.\n\n${fenced(
  `# ${MARKUP} \u202e hidden\ndef greet():\n    print("${MARKUP}")\n    raise ValueError("${MARKUP}")\n`,
)}`;

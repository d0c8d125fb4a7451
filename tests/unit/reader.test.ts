import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readSubmission } from '../../shared/derive/reader-2/read.ts';
import { mangled } from '../support/mangled.ts';

const HEAD = 'import math\n\nRATE = 2\n\n\n';
const BOXES = 'def boxes(n):\n    return math.ceil(n / 6)\n';
const OLD = 'def fee(n):\n    total = boxes(n) + RATE\n\n    return total\n';
const FEE = OLD.replace('+', '*');
const LABEL = 'def label(n):\n    return f"{n} eggs"\n';
const fileWith = (fee) => `${HEAD}${BOXES}\n\n${fee}\n\n${LABEL}`;
const [START, FIXED] = [OLD, FEE].map(fileWith);
const OTHER = 'def fee(n):\n    return 6\n';
const [MINUS, PLUS] = ['+', '*'].map((sign) => `    total = boxes(n) ${sign} RATE\n`);
const CHANGE = `-${MINUS}+${PLUS}`;

const termsOf = (files, more = {}) =>
  ({
    files,
    editable: Object.keys(files),
    setup: '',
    request: 'Repair it.',
    requirements: [],
    examples: [],
    ...more,
  }) as never;
const one = termsOf({ 'ship.py': START });
const two = termsOf({ 'pkg/ship.py': START, 'pkg/tax.py': 'def tax(n):\n    return 0\n' });
const fence = (code, info = 'python') => `\`\`\`${info}\n${code}\`\`\`\n`;
const swap = (search, replacement) => `<<<<<<< SEARCH\n${search}=======\n${replacement}>>>>>>> REPLACE\n`;
const patch = (body) => `*** Begin Patch\n*** Update File: ship.py\n${body}*** End Patch\n`;
const read = (reply, terms = one, base = {}) => readSubmission(terms, { reply }, base);
/** The new text of a file, or why there is none. */
const edited = (start, reply, path = 'app.py', more = {}) => {
  const reading = read(reply, termsOf({ [path]: start }, more));
  return reading.proposal?.files[path] ?? reading.reason ?? reading.kind;
};

const REPAIRS = {
  'CRLF and no language': fence(FIXED, '').replaceAll('\n', '\r\n'),
  'no fence at all': FIXED,
  'prose before the fence': `Here it is: ${fence(FIXED)}`,
  'prose after the fence': `${fence(FIXED).trimEnd()} Hope that helps.`,
  'a fence after the last line': fence(FIXED.trimEnd()),
  'code after the fence': `\`\`\`python ${FIXED}\`\`\``,
  'a stray last fence': `${fence(FIXED)}\`\`\`\n`,
  'two fences on a line': `${fence(OLD).trimEnd()}${fence(FIXED)}`,
  'tildes and four marks': `~~~python\n${OLD}~~~\n\`\`\`\`py\n${FIXED}\`\`\`\`\n`,
  'a fence named in prose': `I use \`\`\` fences, as in \`\`\`x\`\`\`.\n${fence(FIXED)}`,
  'a block in a list': `1. Use:\n${fence(FIXED).replace(/^(?=.)/gm, '   ')}`,
  'a fence on the line of a list item': `1. ${fence(FIXED).replace(/\n(?=.)/g, '\n   ')}`,
  'only the fences indented': `  \`\`\`python\n${FIXED}  \`\`\`\n`,
  'a block in a quotation': fence(FIXED).replace(/^(?=.)/gm, '> '),
  'a reply inside a Markdown block': fence(`Fixed:\n${fence(FIXED)}`, 'markdown'),
  tags: `[PYTHON]\n${FIXED}[/PYTHON]\n`,
  'a tool call': `<write_to_file>\n<path>ship.py</path>\n<content>\n${FIXED}</content>\n</write_to_file>`,
  'an answer tag': `<answer>${fence(FIXED).trimEnd()}</answer>`,
  'a draft in reasoning': `[THINK]\n${fence(OTHER)}\`\`\`python\n[/THINK]${fence(FIXED)}`,
  'a draft in a channel': `<|channel|>analysis<|message|>\n${fence(OTHER)}<|end|><|start|>assistant<|channel|>final<|message|>${fence(FEE)}`,
  'an invented next turn': `${fence(FIXED)}<|im_end|>\n<|im_start|>user\n${fence(OTHER)}`,
  'the function alone': fence(FEE),
  'the function, indented': fence(FEE.replace(/^(?=.)/gm, '    ')),
  'the function with an import that the file has': fence(`import math\n\n${FEE}`),
  'the old code, the fix and a use': [START, FEE, 'print(fee(13))\n'].map((code) => fence(code)).join(''),
  'the fix, then the old code with a remark': `${fence(FIXED)}It was:\n${fence(OLD.replace('RATE', 'RATE  # bug'))}`,
  'the fix, then an excerpt': `${fence(FIXED)}The key change:\n${fence(FEE.split('\n\n')[0].concat('\n'))}`,
  'the fix, then a line of it': `${fence(FIXED)}Changed:\n${fence(PLUS)}`,
  'the fix, then tests': `${fence(FIXED)}test_ship.py\n${fence('def test_fee():\n    assert fee(13) == 6\n')}`,
  'the fix, then a command and its output': `${fence(FEE)}Run ship.py:\n${fence('python ship.py\n', 'bash')}${fence('6\n', '')}`,
  'the fix, then an example that sets a constant': `${fence(FEE)}For example:\n${fence('RATE = 5\nfee(1)\n')}`,
  'the fix, then a diff of it': `${fence(FIXED)}${fence(CHANGE, 'diff')}`,
  'the fix, then an alternative': `${fence(FEE)}Alternatively, you could write:\n${fence(OTHER)}`,
  'the fix, then an alternative fix': `**Fix**\n${fence(FEE)}**Alternative**\n\nHere is the fixed code with no helper:\n${fence(OTHER)}`,
  'the fix, then an unlabelled variation': `Corrected code:\n${fence(FIXED)}Shorter, for 13 eggs:\n${fence(OTHER)}`,
  'the fix, then an alternative edit': `${swap(MINUS, PLUS)}Or, if you prefer:\n${swap(MINUS, '    total = 6\n')}`,
  'the fix, then a condition': `${fence(FEE)}However, if speed matters:\n${fence(OTHER)}`,
  'the fix, then a warning': `${fence(FEE)}Do not write:\n${fence(OTHER)}`,
  'an alternative, then the fix': `One alternative is:\n${fence(OTHER)}The fixed code:\n${fence(FEE)}`,
  'a fix that is taken back': `The fix:\n${fence(OTHER)}Wait, that is wrong.\n${fence(FEE)}`,
  'a draft, then a final version': `Fixed:\n${fence(OTHER)}### Final answer\n${fence(FIXED)}`,
  'a repeated block': fence(FEE).repeat(50),
  'elisions around a function': fence(`# ... existing code ...\n\n${FEE}\n# ... existing code ...\n`),
  'an elision in words': fence(`${HEAD}${BOXES}\n\n${FEE}\n# The rest of the file remains the same\n`),
  'an elision that names a function': fence(`${HEAD}${BOXES}\n\n${FEE}\n# label() is unchanged\n`),
  'an elision in another syntax': fence(`// ... existing code ...\n${FEE}`),
  'an elision in another language': fence(`${HEAD}${BOXES}\n\n${FEE}\n# el resto sin cambios\n`),
  'an elision in a string': fence(`${HEAD}${BOXES}\n\n${FEE}\n"""rest of the file unchanged"""\n`),
  'a body that is a docstring': fence(`${HEAD}${BOXES}\n\n${FEE}\n\ndef label(n):\n    """Unchanged."""\n`),
  '"replace this with that"': `Replace\n${fence(MINUS)}with:\n${fence(PLUS)}`,
  'only a closing fence': `${FIXED}\`\`\`\nDone.`,
  'a doubled fence': fence(fence(FIXED)),
  'the fix, then an improvement': `## Fix\n${fence(FEE)}## Possible improvement\nAn improved version:\n${fence(OTHER)}`,
  'an empty SEARCH and the whole file': swap('', FIXED),
  'SEARCH with fences inside': swap(fence(MINUS), fence(PLUS)),
  'an indented diff': fence(`@@ -1 +1 @@\n${CHANGE}`.replace(/^(?=.)/gm, '  '), 'diff'),
  'a diff under a bare name': fence(`ship.py\n${CHANGE}`, 'diff'),
  'a JSON tool call': JSON.stringify({ name: 'edit', arguments: { path: 'ship.py', old_str: MINUS, new_str: PLUS } }),
  'bare dots': fence(`...\n\n${FEE}\n...\n`),
  'elided imports': fence(FIXED.replace('import math', '# ... imports ...')),
  'bodies left out': fence(`${HEAD}def boxes(n): ...\n\n\n${FEE}\n\ndef label(n):\n    pass  # unchanged\n`),
  'a body that is a comment': fence(`${HEAD}${BOXES}\n\n${FEE}\n\ndef label(n):\n    # same as before\n`),
  'SEARCH with no fence or name': swap(MINUS, PLUS),
  'SEARCH with the name inside': fence(`ship.py\n${swap(MINUS, PLUS)}`),
  'SEARCH with other marks': `------- SEARCH\n${MINUS}=======\n${PLUS}+++++++ REPLACE\n`,
  'SEARCH with a line number': swap(`:start_line:11\n-------\n${MINUS}`, PLUS),
  'SEARCH without indentation': swap(MINUS.trimStart(), PLUS.trimStart()),
  'SEARCH within a line': swap('+ RATE\n', '* RATE\n'),
  'SEARCH without its blank line': swap(OLD.replace('\n\n', '\n'), FEE),
  'SEARCH with dots on both sides': swap(`def boxes(n):\n...\n${MINUS}`, `def boxes(n):\n...\n${PLUS}`),
  'SEARCH that builds on another': swap(MINUS, '    total = 0\n') + swap('    total = 0\n', PLUS),
  'SEARCH given twice': fence(swap(MINUS, PLUS)).repeat(2),
  'a patch in a shell command': fence(`apply_patch <<'EOF'\n${patch(`@@\n${CHANGE}`)}EOF\n`, 'bash'),
  'a patch with no range line': `Done.\n${patch(CHANGE)}- It multiplies now.\n`,
  'a diff with no header': fence(` def fee(n):\n${CHANGE}`, 'diff'),
  'a diff in a Python fence': fence(`def fee(n):\n${CHANGE}`),
  'a diff with dots for numbers': fence(`--- ship.py\n+++ ship.py\n@@ ... @@\n${CHANGE}`, 'diff'),
  'a diff between two states': fence(`--- original\n+++ fixed\n@@ -99,1 +1,7 @@\n${CHANGE}`, 'diff'),
  'a diff with unmarked context': fence(`@@\ndef fee(n):\n${CHANGE}    return total\n`, 'diff'),
  'a diff with a space after each mark': fence(`-${` ${MINUS}`}+ ${PLUS}`, 'diff'),
  'a diff with elided context': fence(` import math\n ...\n${CHANGE} # ... rest unchanged\n`, 'diff'),
  'a bare diff, then a list': `--- a/ship.py\n+++ b/ship.py\n@@ -11 +11 @@\n${CHANGE}\n- Multiplies now.\n`,
  JSON: JSON.stringify({ decision: 'patch', source: FEE, explanation: 'Multiply.' }),
  'JSON in prose, with a fence in it': `Here:\n${JSON.stringify({ code: fence(FIXED) })}\nDone.`,
  'JSON edits': fence(
    `${JSON.stringify({ path: 'ship.py', edits: [{ old_string: '+ RATE', new_string: '* RATE' }] })}\n`,
    'json',
  ),
};

test.each(Object.entries(REPAIRS))('reads %s', (_, reply) => {
  const reading = read(reply);
  expect(reading.proposal?.files ?? reading).toEqual({ 'ship.py': FIXED });
});

describe('file names', () => {
  const twins = termsOf({ 'pkg/ship.py': START, 'pkg/post.py': START });
  test.each([
    ...[
      '### 1. `pkg/ship.py`',
      '**File: ./pkg/ship.py**',
      'pkg\\ship.py:',
      '/testbed/pkg/ship.py',
      'In ship.py, multiply:',
      '<file path="pkg/ship.py">',
      'Filename: Ship.py (updated)',
      '- **pkg/ship.py**',
    ].map((line) => `${line}\n${fence(FIXED)}`),
    ...['python:pkg/ship.py', 'python title="pkg/ship.py"', 'pkg/ship.py', '1:20:pkg/ship.py'].map((info) =>
      fence(FIXED, info),
    ),
    ...['# pkg/ship.py', '# filepath: /app/pkg/ship.py', '# --- ship.py ---', 'pkg/ship.py'].map((line) =>
      fence(`${line}\n${FIXED}`),
    ),
    fence('pkg/ship.py\n') + fence(swap(MINUS, PLUS)),
    `## pkg/ship.py\nIt adds.\n\nSo:\n${fence(FEE)}`,
  ])('%#', (reply) => {
    expect(read(reply, twins).proposal?.files).toEqual({ 'pkg/ship.py': FIXED });
  });

  test('a block goes to the one file whose names it defines, and is refused where two could be meant', () => {
    expect(read(`Unlike tax.py:\n${fence(FEE)}`, two).proposal.files).toEqual({ 'pkg/ship.py': FIXED });
    expect(read(fence(FEE), twins).reason).toBe('ambiguous');
  });

  test('one block holds two files', () => {
    const tax = 'def tax(n):\n    return 1\n';
    expect(read(fence(`# pkg/ship.py\n${FIXED}\n# pkg/tax.py\n${tax}`), two).proposal.files).toEqual({
      'pkg/ship.py': FIXED,
      'pkg/tax.py': tax,
    });
  });
});

describe('the meaning is kept', () => {
  const POWER = 'def power(a, b):\n    return pow(a, b)\n';
  test('a deleted import stays deleted', () => {
    expect(edited(`from math import pow\n\n\n${POWER}`, fence(POWER), 'app.py', { function: 'power' })).toBe(POWER);
    expect(edited(`from math import *\n\n\n${POWER}`, fence(POWER))).toBe(POWER);
    expect(edited(START, fence(FIXED.replace('import math\n\n', '')))).not.toContain('import');
  });

  test('a function alone keeps the import that it needs', () => {
    expect(edited(`import math\n\n\n${BOXES}`, fence(BOXES.replace('6', '4')))).toBe(
      `import math\n\n\n${BOXES.replace('6', '4')}`,
    );
  });

  test('a whole file may delete a definition', () => {
    const shorter = `${HEAD}${BOXES}\n\n${FEE}`;
    expect(edited(START, fence(shorter))).toBe(shorter);
  });

  test.each([
    ['from operator import mul\n', 'mul(boxes(n), RATE)'],
    ['def times(a, b):\n    return a * b\n', 'times(boxes(n), RATE)'],
    ['FACTOR = RATE * 1\n', 'boxes(n) * FACTOR'],
    ['from math import pow\n', 'pow(n, 2)'],
    ['import sys\nsys.setrecursionlimit(9999)\n', '6'],
  ])('a helper in another block is kept: %j', (helper, value) => {
    const fee = `def fee(n):\n    return ${value}\n`;
    for (const blocks of [
      [helper, fee],
      [fee, helper],
    ]) {
      const text = edited(START, blocks.map((code) => fence(code)).join('And:\n'));
      for (const line of [...helper.split('\n'), fee, LABEL]) expect(text).toContain(line);
      expect(text.indexOf(helper.split('\n')[0])).toBeLessThan(text.indexOf(fee));
    }
  });

  test('two functions in two blocks are both taken', () => {
    const label = LABEL.replace('eggs', 'hens');
    expect(edited(START, `Fix fee:\n${fence(FEE)}Then:\n${fence(label)}`)).toBe(FIXED.replace(LABEL, label));
  });

  const CART =
    'class Cart:\n    def __init__(self):\n        self.n = 0\n\n    def add(self):\n        self.n -= 1\n\n    def size(self):\n        return self.n\n';
  const ADD = '    def add(self):\n        self.n += 1\n';
  test.each([
    ADD,
    ADD.replace(/^ {4}/gm, ''),
    `class Cart:\n${ADD}`,
    `class Cart:\n    # ... other methods ...\n\n${ADD}\n    # ...\n`,
    `class Cart:\n    ...\n${ADD}`,
  ])('a method is laid into its class: %#', (code) => {
    expect(edited(CART, fence(code))).toBe(CART.replace('-=', '+='));
  });

  test('a comment that only sounds like an elision stays', () => {
    const file = fileWith(FEE.replace('    total', '    # add the rest of the eggs... then round\n    total'));
    expect(edited(START, fence(file))).toBe(file);
  });

  test('a fence and a tag inside a string are code', () => {
    const file = `${FIXED}\n\nDOC = """\n\`\`\`\n</think>\n# ...\n"""\n`;
    expect(edited(START, fence(file))).toBe(file);
  });

  test('a script is replaced whole', () => {
    const script = 'x, y = map(int, input().split())\nprint(x + y)\n';
    expect(edited('a = input()\nprint(a)\n', `${fence(script)}Output:\n${fence('3\n', '')}`)).toBe(script);
  });

  test('lines that occur twice need an anchor or the right number', () => {
    const start = 'def a():\n    return 0\n\n\ndef b():\n    return 0\n';
    const change = '-    return 0\n+    return 1\n';
    for (const range of ['@@ def b():', '@@ -6 +6 @@'])
      expect(edited(start, fence(`${range}\n${change}`, 'diff'))).toBe(start.replace(/0\n$/, '1\n'));
    expect(edited(start, swap('    return 0\n', '    return 1\n'))).toBe('bad-diff');
  });

  test('a correction edits the last proposal, or else the starting code', () => {
    expect(
      read(swap('    return 6\n', '    return 7\n'), one, { 'ship.py': fileWith(OTHER) }).proposal.files['ship.py'],
    ).toContain('return 7');
    expect(read(swap(MINUS, PLUS), one, { 'ship.py': fileWith(OTHER) }).proposal.files).toEqual({ 'ship.py': FIXED });
  });

  test('a completion keeps what follows its function', () => {
    const completion = FEE.replace(/.*\n/, '');
    expect(readSubmission(termsOf({ 'ship.py': START }, { function: 'fee' }), { completion })).toMatchObject({
      proposal: { files: { 'ship.py': FIXED } },
    });
  });
});

describe('files that are not Python', () => {
  const JS = 'function a() {\n  return 1;\n}\nfunction b() {\n  return a();\n}\n';
  test('are replaced whole or edited', () => {
    expect(edited(JS, fence(JS.replace('1', '2'), 'javascript') + fence('node a.js\n', 'sh'), 'a.js')).toBe(
      JS.replace('1', '2'),
    );
    expect(edited(JS, swap('  return 1;\n', '  return 2;\n'), 'a.js')).toBe(JS.replace('1', '2'));
    expect(edited('{"code": "a"}\n', fence('{"code": "b"}\n', 'json'), 'a.json')).toBe('{"code": "b"}\n');
    const readme = `# Use\n${fence('a\n', 'sh')}End\n`;
    expect(edited('# Use\n', fence(readme, 'markdown'), 'README.md')).toBe(readme);
    expect(edited('Title\n=====\n', swap('Title\n=====\n', 'Name\n====\n'), 'a.rst')).toBe('Name\n====\n');
  });

  test('are never replaced by a part', () => {
    expect(edited(JS, fence('function b() {\n  return a() + 1;\n}\n', 'js'), 'a.js')).toBe('elided');
    expect(edited(JS, fence(JS.replace('return a();', '// ... existing code ...'), 'js'), 'a.js')).toBe('elided');
  });
});

test('a large file takes many edits', () => {
  const numbered = (sign) => Array.from({ length: 3000 }, (_, n) => `def f${n}(x):\n    return x ${sign} ${n}\n`);
  const [before, after] = ['-', '+'].map(numbered);
  expect(edited(before.join('\n'), before.map((text, n) => swap(text, after[n])).join(''))).toBe(after.join('\n'));
});

test.each([
  '**CLARIFY:** Per box?',
  `${fence(OLD)}CLARIFY: Per box?`,
  '{"action": "ask", "message": "Per box?"}',
  fence('{"clarify": true, "question": "Per box?", "code": null}\n', 'json'),
  JSON.stringify({ decision: 'clarify', source: START, explanation: 'Per box?' }),
])('reads a question: %#', (reply) => {
  expect(read(reply)).toEqual({ kind: 'question', question: 'Per box?' });
});

test('code above a CLARIFY that asks nothing is a proposal', () => {
  expect(edited(START, `${fence(FIXED)}CLARIFY: The code has been repaired.`)).toBe(FIXED);
  expect(edited(START, `${fence(FIXED)}CLARIFY: Please give the rate.`)).toBe('ambiguous');
  expect(edited(START, `${fence(START)}CLARIFY: The rate is not given.`)).toBe('question');
});

test.each([
  ['no-code', 'I cannot help.'],
  ['no-code', fence('print(fee(1))\n')],
  ['no-code', `<think>\n${fence(FIXED)}`],
  ['unclosed-fence', `\`\`\`python\n${FEE}`],
  ['unclosed-fence', `*** Begin Patch\n*** Update File: ship.py\n${CHANGE}`],
  ['elided', fence(`def fee(n):\n${PLUS}    # ... rest unchanged ...\n`)],
  ['elided', fence(`def fee(n):\n    # existing code\n    return total * 2\n`)],
  ['elided', swap(OLD, `def fee(n):\n${PLUS}    # ... rest unchanged ...\n`)],
  ['bad-diff', swap('    total = 1\n', PLUS)],
  ['bad-diff', fence(`<<<<<<< SEARCH\n${MINUS}>>>>>>> REPLACE\n`)],
  ['bad-diff', patch('@@\n+x = 1\n')],
  ['not-editable', `${fence(FIXED)}FILE: sitecustomize.py\n${fence('x = 1\n')}`],
  ['not-editable', `${fence(FIXED)}${fence('# util.py\ndef times(): pass\n')}`],
  ['not-editable', `FILE: ../ship.py\n${fence(FIXED)}`],
  ['not-editable', '*** Begin Patch\n*** Delete File: ship.py\n*** End Patch\n'],
  ['not-editable', '*** Begin Patch\n*** Add File: new.py\n+x = 1\n*** End Patch\n'],
  ['signature-changed', fence(FEE.replace('(n)', '(n, extra=lambda a, b: 1)'))],
  ['signature-changed', fence(FEE.replace('fee', 'cost'))],
  ['ambiguous', `CLARIFY: Is this right?\n${fence(FIXED)}`],
])('rejects %#: %s', (reason, reply) => {
  expect(read(reply, termsOf({ 'ship.py': START }, { function: 'fee' }))).toMatchObject({ kind: 'rejected', reason });
});

test('a mangled reply gives a reading or a rejection, and never an exception', () => {
  const pieces = [
    '```',
    '\n```\n',
    '"""',
    '(',
    '<think>',
    '\nFILE: __proto__\n',
    '\n@@\n',
    '\n=======\n',
    '\n...\n',
    '{',
    '\nclass A:\n',
  ];
  const reached = new Set();
  fc.assert(
    fc.property(
      mangled(Object.values(REPAIRS), pieces),
      fc.constantFrom(one, two),
      (reply, terms) => void reached.add(read(reply, terms).kind),
    ),
    { seed: 20261225, numRuns: 1500 },
  );
  expect([...reached]).toEqual(expect.arrayContaining(['patch', 'rejected']));
});

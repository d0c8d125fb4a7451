import { describe, expect, test } from 'vitest';
import { apart } from '../../runner/src/analysis/bench.ts';
import { type Change, changesIn } from '../../runner/src/analysis/files.ts';
import { Links } from '../../runner/src/analysis/links.ts';
import { mutantsFor } from '../../runner/src/analysis/mutate.ts';
import { node } from '../../runner/src/runners/node/runner.ts';
import { spliced } from '../../runner/src/runners/syntax/parse.ts';
import { withUnusedAllowed } from '../../runner/src/runners/syntax/probes.ts';
import { Source } from '../../runner/src/runners/syntax/tree.ts';
import type { Edit } from '../../shared/formats/analysis.ts';
import { snapshotOf } from '../support/repository.ts';

const plan = (path: string, before: string | undefined, after: string) => changesIn({ path, before, after });
const edited = (text: string, edits: Edit[]) => spliced(text, apart(edits));
const places = (changes: Change[]) =>
  changes
    .map(({ lines, removed, untried }) => [lines.join('-'), removed && 'removed', untried].filter(Boolean).join(' '))
    .join(', ');

/** A path, its two versions, and the changes between them. */
const CASES: [string, string, string, string][] = [
  [
    'a.py',
    'def f(x):\n    return g(\n        x,\n        1,\n    )\n',
    'def f(x):\n    return g(\n        x,\n        2,\n    )\n',
    '2-5',
  ],
  ['a.py', 'def f(x):\n    a()\n\n    b()\n', 'def f(x):\n    if x:\n        a()\n\n        b()\n', '2-5'],
  [
    'a.py',
    'def f(x):\n    if x:\n        a()\n    b()\n    c()\n',
    'def f(x):\n    if not x:\n        a(1)\n    b()\n    c(1)\n',
    '2-3, 5-5',
  ],
  ['a.py', 'def f(x):\n    a()\n    b()\n    c()\n', 'def f(x):\n    a()\n    c()\n', '3-3 removed'],
  ['a.py', 'if a:\n    b()\nelse:\n    c()\n', 'if a:\n    b()\nelif d:\n    e()\nelse:\n    c()\n', '3-4'],
  ['a.py', 'def f(): return 1\n', 'def f():\n    a()\n    return 2\n', '1-3'],
  [
    'a.py',
    'A = 1\n',
    'import os\nA = 1\n\n\ndef f():\n    return os.sep\n\n\ndef g():\n    return 2\n',
    '1-1, 5-6, 9-10',
  ],
  [
    'a.py',
    "def f(x):\n    return g('a', x)\n",
    'def f(x):\n    """Says."""\n    # why\n    return (g(\n        "a",\n        x,\n    ))\n',
    '2-7 cosmetic',
  ],
  ['a.py', '\ufeff# é😀\r\ndef f(x):\r\n    return 1\r\n', '\ufeff# é😀\r\ndef f(x):\r\n    return 2\r\n', '3-3'],
  ['a.py', 'x = y[a]\n', 'x = y[a,]\n', '1-1'],
  ['a.js', "const a = f('x')\n", 'const a = f("x");\n', '1-1 cosmetic'],
  [
    'a.ts',
    'export const f = (a: number) => {\n  switch (a) {\n    case 1:\n      return 1;\n  }\n};\n',
    'export const f = (a: number) => {\n  switch (a) {\n    case 1:\n      return 2;\n    case 2:\n      return 3;\n  }\n};\n',
    '4-6',
  ],
  [
    'a.ts',
    'class A {\n  f() {}\n}\n',
    'class A {\n  f() {\n    g();\n  }\n  h() {\n    return 1;\n  }\n}\n',
    '3-3, 5-7',
  ],
  [
    'a.go',
    'package a\n\nimport (\n\t"fmt"\n)\n\nfunc F() string {\n\treturn fmt.Sprint(1)\n}\n',
    'package a\n\nimport (\n\t"fmt"\n\t"strings"\n)\n\nfunc F() string {\n\treturn strings.ToUpper(fmt.Sprint(1))\n}\n',
    '5-5, 9-9',
  ],
  [
    'a.go',
    'package a\n\nfunc F(x int) int {\n\tswitch x {\n\tcase 1:\n\t\treturn 1\n\t}\n\treturn 0\n}\n',
    'package a\n\nfunc F(x int) int {\n\tswitch x {\n\tcase 2:\n\t\treturn 1\n\t}\n\treturn 0\n}\n\nfunc G() (int, error) {\n\treturn 1, nil\n}\n',
    '5-5, 11-13',
  ],
  [
    'a.rs',
    'fn f(a: u8) -> u8 {\n    a\n}\n',
    'fn f(a: u8) -> u8 {\n    a + 1\n}\n\n#[inline]\nfn g() -> bool {\n    true\n}\n',
    '2-2, 5-8',
  ],
  [
    'A.java',
    'class A {\n  int f(int a) {\n    return a;\n  }\n}\n',
    'class A {\n  int f(int a) {\n    if (a < 0) {\n      return 0;\n    }\n    return a;\n  }\n}\n',
    '3-5',
  ],
];

describe.each(CASES)('%s: %j to %j', (path, before, after, expected) => {
  test(`has the changes ${expected}`, async () => {
    expect(places(await plan(path, before, after))).toBe(expected);
  });

  test('is the base again with all undone, and parses after each edit', async () => {
    const changes = (await plan(path, before, after)).filter(({ untried }) => !untried);
    const undone = edited(
      after,
      changes.flatMap(({ undo }) => undo),
    );
    expect(
      (await plan(path, before, undone.replace(/\n +pass$/m, ''))).filter(
        ({ untried, hunks }) => !untried && hunks.length > 0,
      ),
    ).toEqual([]);
    const links = new Links(changes, new Set());
    const splices = changes.flatMap((change) => [...change.probes.map(({ raise }) => raise), ...mutantsFor(change)]);
    const texts = [
      ...changes.flatMap((_, index) => links.ways(index).map(({ edits }) => edited(after, edits))),
      ...splices.map((splice) => spliced(after, [splice])),
    ];
    for (const text of texts) expect(await Source.read(path, text), text).toBeTruthy();
  });
});

test('a file that does not parse is not tried', async () => {
  expect(places(await plan('a.py', 'x = 1\n', 'x = (1\n'))).toBe('1-1 does-not-parse');
});

describe('changes that cannot stand apart', () => {
  const linked = async (before: string, after: string, words: string[] = []) => {
    const changes = await plan('a.py', before, after);
    const links = new Links(changes, new Set(words));
    return changes.map((_, index) =>
      links.onlyServes(index)
        ? `serves ${links.served(index)}`
        : links
            .ways(index)
            .map(({ kind, changes }) => `${kind} ${changes}`)
            .join('; '),
    );
  };

  test('an import goes with its use, and one that was taken out comes back with it', async () => {
    const [plain, importing] = ['def f(x):\n    return x\n', 'import math\n\n\ndef f(x):\n    return math.ceil(x)\n'];
    expect(await linked(plain, importing)).toEqual(['serves 1', 'undo 1,0']);
    expect(await linked(importing, plain)).toEqual(['serves 1', 'undo 1,0']);
  });

  test('declarations that only mention each other are undone together', async () => {
    const code = 'def f(x):\n    return x\n';
    expect(await linked(code, `import re\nimport re\n${code}`)).toEqual(['undo 0,1', 'undo 1,0']);
  });

  test('an import that old code lacked is a fix of its own', async () => {
    const code = 'def f(x):\n    return math.ceil(x)\n';
    expect(await linked(code, `import math\n${code}`)).toEqual(['undo 0']);
  });

  test('a new function that is called is emptied, and a new method is first taken out', async () => {
    const base = 'class A(dict):\n    x = 1\n';
    expect(await linked(base, `${base}def clamp(x):\n    return x\n`, ['clamp'])).toEqual(['empty 0']);
    expect(await linked(base, `${base}    def get(self):\n        return 1\n`, ['get'])).toEqual(['undo 0; empty 0']);
  });

  test('both ends of a moved statement are undone together', async () => {
    const [first, second] = await linked(
      'def f():\n    a()\n    b()\n    c()\n    d()\n',
      'def f():\n    b()\n    c()\n    d()\n    a()\n',
    );
    expect([first, second]).toEqual(['undo 0,1', 'undo 1,0']);
  });
});

test("Go's imports and variables that an edit leaves unused are allowed", async () => {
  const code = (spec: string, tail: string, value: string) =>
    `package a\nimport ${spec}"strings"\nfunc F() string {\n\tx := 1${tail}\n\treturn ${value}\n}\n`;
  const head = code('', '', 'strings.Repeat("a", x)');
  expect(await withUnusedAllowed('a.go', head, head)).toBe(head);
  expect(await withUnusedAllowed('a.go', code('', '', '""'), head)).toBe(code('_ ', '; _ = x', '""'));
});

test.each([
  [
    'a.py',
    'def f(a):\n    log.info("x", a + 1)\n    if a < 1:\n        raise ValueError("low " + a)\n',
    ['<=', '2', 'pass', '0'],
  ],
  ['a.ts', 'function f(a: 1 | 2) {\n  console.log(a + 1);\n  return a && g("x");\n}\n', ['||', ';', 'XX']],
  [
    'a.go',
    'package a\nfunc F(a int) error {\n\tlog.Printf("x")\n\ta += 1\n\treturn errors.New("x")\n}\n',
    ['-=', '2', ''],
  ],
  ['a.rs', 'fn f(a: u8) -> bool {\n    println!("{}", a + 1);\n    a >= 2u8\n}\n', ['>', '3u8', '1u8']],
  [
    'A.java',
    'class A { boolean f(int a) {\n System.out.println(a + 1);\n return a == 1.5; } }\n',
    ['!=', '2.5', '0.5'],
  ],
])('%s gets a few mutants for each statement, and none for logging or messages', async (path, text, expected) => {
  const mutants = (await plan(path, undefined, text)).flatMap(mutantsFor);
  expect(mutants.map((mutant) => mutant.text).toSorted()).toEqual(expected.toSorted());
});

test.each([
  [{ test: 'pnpm lint && pnpm test:types && pnpm vitest run' }, 'vitest run'],
  [{ test: 'pnpm lint && pnpm jest', jest: 'jest --ci' }, 'pnpm jest'],
  [{ pretest: 'tsc', test: 'xo && ava', posttest: 'npm run lint:docs' }, 'tsc && ava'],
  [{ test: 'npm run build && mocha' }, 'npm test'],
  [{ test: 'vitest run --coverage' }, 'vitest run'],
  [{ test: 'jest --coverage false' }, 'npm test'],
  [{ test: 'standard' }, 'npm test'],
])('the tries leave out the linters and the coverage of %j', async (scripts, command) => {
  const project = await snapshotOf({ 'package.json': JSON.stringify({ scripts }) });
  expect((await node.recognise(project, true))?.split('; ').at(-1)).toBe(command);
});

test.each([
  ['npm test', { test: 'cross-env TZ=UTC vitest run' }, [true, true]],
  ['pnpm test', { test: 'pnpm lint && pnpm unit --silent', lint: 'eslint .', unit: 'vitest run' }, [false, true]],
  ['npm test', { test: 'vitest run', pretest: 'tsc' }, [false, false]],
  ['npm test', { test: 'vitest run && node smoke.js' }, [false, false]],
  ['npm test', { test: 'npm run vitest', vitest: 'tsc && vitest' }, [false, false]],
  ['npm test', { test: 'npm test' }, [false, false]],
  ['npx vitest run | tee log', {}, [false, false]],
  ['npx jest', {}, [false, false]],
])('whether a runner that stays is all of `%s` with %j, whole and narrowed: %j', async (command, scripts, expected) => {
  const project = await snapshotOf({ 'package.json': JSON.stringify({ scripts }) });
  const answers = [false, true].map((isNarrowed) => node.staying?.isAllOf(command, project, isNarrowed));
  expect(await Promise.all(answers)).toEqual(expected);
});

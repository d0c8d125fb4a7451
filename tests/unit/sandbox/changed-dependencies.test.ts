import { expect, test } from 'vitest';
import { changedDependencies, environmentAfter } from '../../../runner/src/environments/changed-dependencies.ts';
import { proposePython } from '../../../runner/src/environments/python/propose.ts';
import { treeOf } from '../../support/environments.ts';

type Edit = [from: string, to: string];

const INSTALL = ["pip install -e '.[test]' -r ci.txt", 'npm ci', 'go mod download', 'cargo fetch', 'mvn verify'];
const changed = (before: Record<string, string>, after: Record<string, string>, install = INSTALL) =>
  changedDependencies(treeOf(before), treeOf({ ...before, ...after }), { install });

const FILES: [path: string, text: string, harmless: Edit[], installing: Edit[]][] = [
  [
    'pyproject.toml',
    '[project]\nname = "shop"\nversion = "1.0"\ndependencies = ["a>=1", "b"]\n[project.optional-dependencies]\n' +
      'test = ["shop[fast]"]\nfast = ["c"]\ndocs = ["sphinx"]\n[project.scripts]\nx = "shop:x"\n[tool.ruff]\nfix = true\n',
    [
      ['1.0', '1.1'],
      ['"a>=1", "b"', '\n"b", # why\n"a >= 1",'],
      ['sphinx', 'mkdocs'],
      ['shop:x', 'shop:y'],
      ['true', 'false'],
    ],
    [
      ['a>=1', 'a>=2'],
      ['"c"', '"d"'],
      ['[tool.ruff]', '[tool.uv]'],
      ['[tool.ruff]', '[tool.ruff'],
    ],
  ],
  [
    'setup.py',
    '"""Shop."""\nVERSION = "1.0"\nPIN = "2"\nneeds = ["a"]\nsetup(version=VERSION, classifiers=["x", f("y")],\n  install_requires=needs + [f"b=={PIN}"])\n',
    [
      ['1.0', '1.1'],
      ['Shop.', 'A shop.'],
      ['"x", ', ''],
      ['["a"]', "[\n  'a',  # why\n]"],
    ],
    [
      ['"a"', '"c"'],
      ['"2"', '"3"'],
      ['needs + ', ''],
      ['"x"', '"x'],
    ],
  ],
  [
    'setup.cfg',
    '[metadata]\nversion = 1.0\n[options]\ninstall_requires =\n  a\n  b\n[flake8]\nignore = E1\n',
    [
      ['1.0', '1.1'],
      ['E1', 'E2'],
      ['  a\n  b', '    b\n# why\n    a'],
    ],
    [
      ['  b', '  c'],
      ['[flake8]', '<<<<<<< ours'],
    ],
  ],
  ['ci.txt', 'a==1\nb\n', [['a==1\nb', '# why\r\nb\r\na == 1']], [['1', '2']]],
  [
    'uv.lock',
    'revision = 1\n[[package]]\nname = "a"\nversion = "2.0"\n[[package]]\nname = "shop"\nversion = "1.0"\nsource = { editable = "." }\n',
    [
      ['1.0', '1.1'],
      ['revision = 1', 'revision = 2'],
    ],
    [['2.0', '2.1']],
  ],
  [
    'poetry.lock',
    '[[package]]\nname = "a"\nversion = "2"\n[metadata]\ncontent-hash = "ab"\n',
    [['ab', 'cd']],
    [['2', '3']],
  ],
  [
    'package.json',
    '{"version":"1.0.0","scripts":{"lint":"x"},"jest":{},"dependencies":{"a":"^2"}}',
    [
      ['1.0.0', '1.1.0'],
      ['"x"', '"y"'],
      ['"jest":{}', '\n"devDependencies": {}'],
    ],
    [
      ['^2', '^3'],
      ['lint', 'postinstall'],
      ['}}', '}'],
    ],
  ],
  [
    'package-lock.json',
    '{"version":"1.0.0","packages":{"":{"version":"1.0.0"},"node_modules/a":{"version":"2.0.0"}}}',
    [['1.0.0', '1.1.0']],
    [['2.0.0', '2.0.1']],
  ],
  [
    'pnpm-lock.yaml',
    "a:\n  resolution: {integrity: 'x'}\n",
    [["{integrity: 'x'}", '{ integrity: "x" } # why']],
    [['x', 'y']],
  ],
  ['go.mod', 'module m\nrequire a v1.0.0\n', [['a v1.0.0', '(\n\ta v1.0.0 // indirect\n)']], [['v1.0.0', 'v1.1.0']]],
  [
    'Cargo.toml',
    '[package]\nversion = "1.0.0"\n[dependencies]\na = "2"\nb = { path = "b", version = "1.0.0" }\n',
    [
      ['1.0.0', '1.1.0'],
      ['"2"', '{ version = "2" }'],
    ],
    [['"2"', '"3"']],
  ],
  [
    'Cargo.lock',
    '[[package]]\nname = "shop"\nversion = "1.0.0"\n[[package]]\nname = "a"\nversion = "2.0.0"\nsource = "r"\n',
    [['1.0.0', '1.1.0']],
    [['2.0.0', '2.1.0']],
  ],
  [
    'pom.xml',
    '<project><artifactId>shop</artifactId><version>1.0</version><properties><junit>4.1</junit><style>x1</style></properties>' +
      `<dependencies><dependency><artifactId>junit</artifactId><version>\${junit}</version></dependency></dependencies>` +
      '<build><plugins><plugin><version>3.2</version><configuration><a>y1</a></configuration></plugin></plugins></build></project>',
    [
      ['1.0', '1.1'],
      ['x1', 'x2'],
      ['y1', 'y2'],
      ['<dependency>', '\n<!-- why --><dependency>\n'],
    ],
    [
      ['4.1', '4.2'],
      ['3.2', '3.3'],
      ['</project>', ''],
    ],
  ],
];

test.each(FILES)('only some edits to %s change a dependency', async (path, text, harmless, installing) => {
  for (const edit of [...harmless, ...installing]) {
    expect(text).toContain(edit[0]);
    const files = await changed({ [path]: text }, { [path]: text.replaceAll(...edit) });
    expect(files, `${edit}`).toEqual(harmless.includes(edit) ? [] : [path]);
  }
});

test('a requirements file counts if the install reaches it, or may', async () => {
  const lists = ['requirements/base.txt', 'requirements/docs.txt', 'requirements.txt'];
  const [before, after] = ['a', 'b'].map((text) => Object.fromEntries(lists.map((path) => [path, text])));
  const files = { ...before, 'ci.txt': '-r requirements/base.txt', 'setup.py': 'setup(x=read("requirements.txt"))' };
  expect((await changed(files, { ...after })).sort()).toEqual(['requirements.txt', 'requirements/base.txt']);
  expect(await changed(files, { ...after }, ['make packages'])).toHaveLength(3);
});

test('the way in which setup.py publishes a release changes nothing, and what follows it does', async () => {
  const script = (step: string, needs: string) => ({
    'setup.py': `if sys.argv[-1] == 'publish':\n    if a:\n        os.system("${step}")\nsetup(install_requires=["${needs}"])\n`,
  });
  expect(await changed(script('upload', 'a'), script('twine', 'a'))).toEqual([]);
  expect(await changed(script('upload', 'a'), script('upload', 'b'))).toEqual(['setup.py']);
});

test('a new manifest that holds only settings changes nothing', async () => {
  expect(await changed({}, { 'pyproject.toml': '[tool.ruff]\nfix = true\n' })).toEqual([]);
});

test('steps that were proposed follow the tree, and those that were written stay', async () => {
  const withTox = (deps: string) => treeOf({ 'a.py': '', 'tox.ini': `[testenv]\ndeps = ${deps}\n` });
  const [before, after] = [withTox('six==1'), withTox('six==2')];
  const [proposed = {}, written] = [await proposePython(before), { install: ['pip install six'] }];
  expect(await changedDependencies(before, after, proposed)).toEqual(['tox.ini']);
  expect((await environmentAfter(before, after, proposed)).install?.join()).toContain('six==2');
  expect(await changedDependencies(before, after, written)).toEqual([]);
  expect(await environmentAfter(before, after, written)).toEqual(written);
});

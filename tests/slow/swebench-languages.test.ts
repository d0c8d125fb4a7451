import { expect, test } from 'vitest';
import { whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { repositoryOf } from '../support/repository.ts';
import { evalScript, importing, patchOf, toJsonLines } from '../support/swebench.ts';

interface Language {
  parser: string;
  image: string;
  files: Record<string, string>;
  /** The file whose `net` gives `FEE`, and the file to whose `TESTS` the hidden one is added. */
  code: [path: string, text: string];
  tests: [path: string, text: string, test: (name: string, value: number) => string];
  command: string;
  /** The listed name of a test. */
  idOf(name: string): string;
}

const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
</project>\n`;

const LANGUAGES: Language[] = [
  {
    ...{ parser: 'gotest', image: 'golang:1', files: { 'go.mod': 'module shop\n\ngo 1.22\n' } },
    code: ['shop.go', 'package shop\n\nfunc net(n int) int { return FEE }\n'],
    tests: [
      'shop_test.go',
      'package shop\n\nimport "testing"\n\nTESTS',
      (name, n) => `func Test_${name}(t *testing.T) { if net(${n}) != ${n} { t.Fail() } }\n`,
    ],
    ...{ command: 'go test -v . -run "^Test_"', idOf: (name) => `Test_${name}` },
  },
  {
    ...{ parser: 'cargo', image: 'rust:1' },
    files: { 'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n' },
    code: ['src/lib.rs', 'pub fn net(n: i32) -> i32 { FEE }\n#[cfg(test)]\nmod tests;\n'],
    tests: ['src/tests.rs', 'TESTS', (name, n) => `#[test]\nfn ${name}() { assert_eq!(super::net(${n}), ${n}); }\n`],
    ...{ command: 'RUSTFLAGS=-Awarnings cargo test --package shop --lib -- tests', idOf: (name) => `tests::${name}` },
  },
  {
    ...{ parser: 'maven', image: 'maven:3', files: { 'pom.xml': POM } },
    code: ['src/main/java/a/Shop.java', 'package a;\nclass Shop { static int net(int n) { return FEE; } }\n'],
    tests: [
      'src/test/java/a/ShopTest.java',
      'package a;\npublic class ShopTest {\nTESTS}\n',
      (name, n) => `@org.junit.Test public void ${name}() { org.junit.Assert.assertEquals(${n}, Shop.net(${n})); }\n`,
    ],
    command: 'mvnd test -B -Dtest=a.ShopTest#two && mvnd test -B -Dtest=a.ShopTest#one',
    idOf: (name) => `a.ShopTest#${name}`,
  },
  {
    ...{ parser: 'tap', image: 'node:22-slim', files: { 'package.json': '{"devDependencies": {"mocha": "10"}}\n' } },
    code: ['shop.js', 'exports.net = (n) => FEE;\n'],
    tests: [
      'test/shop.js',
      "const { net } = require('../shop.js');\ndescribe('net', () => {\nTESTS});\n",
      (name, n) => `it('${name}', () => require('assert').equal(net(${n}), ${n}));\n`,
    ],
    ...{ command: 'npx mocha -R tap test/shop.js', idOf: (name) => `net ${name}` },
  },
];

for (const { parser, image, files, code, tests, command, idOf } of LANGUAGES) {
  const absence = await whyNoDocker(image);
  if (absence) console.warn(`Skipping the instance for ${parser}: ${absence}.`);

  test.skipIf(absence)(`an instance for ${parser} is judged by its own runner`, { timeout: 600_000 }, async () => {
    const giving = (value: string) => ({ [code[0]]: code[1].replace('FEE', value) });
    const testing = (...names: string[]) => ({
      [tests[0]]: tests[1].replace('TESTS', names.map((name, at) => tests[2](name, at + 1)).join('')),
    });
    const project = repositoryOf({ ...files, ...giving('1'), ...testing('one') });
    const instance = {
      ...{ instance_id: 'shop-1', repo: 'acme/shop', base_commit: project.first, problem_statement: 'Mend net.' },
      ...{ patch: patchOf(project, giving('n')), test_patch: patchOf(project, testing('one', 'two')) },
      ...{ FAIL_TO_PASS: [idOf('two')], PASS_TO_PASS: [idOf('one')], log_parser: `parse_log_${parser}` },
      eval_script: evalScript('package.json' in files ? ['npm install'] : [], `(${command}) | cat`),
    };
    const predictions = ['0 + n', '0 + 1'].map((value, at) => ({
      ...{ instance_id: 'shop-1', model_name_or_path: `m${at}`, model_patch: patchOf(project, giving(value)) },
    }));
    const { cli } = await importing([instance], project.folder, { 'preds.jsonl': toJsonLines(predictions) }, image);
    const ran = await cli('run', 'tasks', '--answers', 'preds.jsonl', '--sandbox', 'docker', '--json');
    expect(ran.json().runs, ran.stderr).toMatchObject([
      { outcome: 'passed', attempts: [{ passed: 2, total: 2 }] },
      { outcome: 'failed', attempts: [{ passed: 1, total: 2 }] },
    ]);
  });
}

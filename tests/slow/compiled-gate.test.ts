import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { patchdesk } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';

interface Language {
  program: string;
  /** A project whose functions divide by a number, and whose tests each check one function's result for 100. */
  project(code: Record<string, string>, tests: Record<string, number>): Record<string, string>;
}

const each = <T>(items: Record<string, T>, write: (name: string, value: T) => string): string =>
  Object.entries(items)
    .map(([name, value]) => `${write(name, value)}\n`)
    .join('');

const LANGUAGES: Language[] = [
  {
    program: 'go',
    project: (code, tests) => ({
      'go.mod': 'module shop\n\ngo 1.22\n',
      'shop.go': `package shop\n${each(code, (name, by) => `func ${name}(x int) int { return x / ${by} }`)}`,
      'shop_test.go': `package shop\nimport "testing"\n${each(tests, (name, result) => `func Test_${name}(t *testing.T) { if ${name}(100) != ${result} { t.Fail() } }`)}`,
    }),
  },
  {
    program: 'cargo',
    project: (code, tests) => ({
      'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
      'src/lib.rs': `${each(code, (name, by) => `pub fn ${name}(x: i32) -> i32 { x / ${by} }`)}#[cfg(test)]\nmod tests {\n${each(tests, (name, result) => `#[test] fn ${name}() { assert_eq!(super::${name}(100), ${result}); }`)}}\n`,
    }),
  },
  {
    program: 'mvn',
    project: (code, tests) => ({
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
      'src/main/java/Shop.java': `class Shop {\n${each(code, (name, by) => `static int ${name}(int x) { return x / ${by}; }`)}}\n`,
      'src/test/java/ShopTest.java': `public class ShopTest {\n${each(tests, (name, result) => `@org.junit.Test public void ${name}() { org.junit.Assert.assertEquals(${result}, Shop.${name}(100)); }`)}}\n`,
    }),
  },
];

const [CODE, TESTS] = [
  { fee: '10', tax: '5' },
  { fee: 10, tax: 20 },
];

describe.for(LANGUAGES)('a change to a project of $program', { timeout: 600_000 }, ({ program, project }) => {
  const isMissing = spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;
  const gate = async (...[code, tests, ...flags]: [...Parameters<Language['project']>, ...string[]]) => {
    const clone = repositoryOf(project(CODE, TESTS));
    clone.commit(project(code, tests));
    const args = ['check', '--base', 'HEAD~1', '--sandbox', 'host', '--analysis-seconds', '0', '--json', ...flags];
    const result = (await patchdesk(args, { cwd: clone.folder })).json();
    return { ...result, said: JSON.stringify(result, null, 1) };
  };

  test.skipIf(isMissing)(
    'a new function with its test passes, though that test cannot build on the old code',
    async () => {
      const result = await gate({ ...CODE, tip: '4' }, { ...TESTS, tip: 25 }, '--require-fix');
      expect(result, result.said).toMatchObject({
        outcome: 'passed',
        fixed: [],
        added: [expect.stringContaining('tip')],
      });
    },
  );

  test.skipIf(isMissing)("code that does not build fails, with the compiler's words", async () => {
    const result = await gate({ ...CODE, fee: 'unheardOf' }, TESTS);
    expect(result, result.said).toMatchObject({ outcome: 'failed', reason: 'test-failed' });
    expect(result.said).toContain('unheardOf');
  });

  test.skipIf(isMissing)('a break whose test is deleted is no changed expectation', async () => {
    const result = await gate({ ...CODE, fee: '2' }, { tax: 20 }, '--accept-test-changes');
    expect(result, result.said).toMatchObject({ outcome: 'failed', reason: 'tests-weakened' });
  });
});

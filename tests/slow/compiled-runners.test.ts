import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import type { Coverage, CoverageAttachment } from '../../runner/src/runners/runner.ts';
import type { SuiteJob } from '../../runner/src/suites/run.ts';
import { reportOf } from '../support/reporters.ts';

function lacks(program: string): boolean {
  const isMissing = spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;
  if (isMissing) console.warn(`Skipping the tests of ${program}, which is not on the PATH.`);
  return isMissing;
}

const textOf = ({ outputs }: { outputs: { id: string; text: string }[] }, id: string): string | undefined =>
  outputs.find((each) => each.id === id)?.text;

const goFile = (name: string, body: string, imports = '"testing"'): string =>
  `package ${name}\nimport (${imports})\n${body}\n`;

const GO = {
  'go.mod': 'module example.com/shop\n\ngo 1.22\n',
  'a_test.go': goFile(
    'shop',
    `func TestTable(t *testing.T) {
  t.Run("same", func(t *testing.T) {})
  t.Run("same", func(t *testing.T) { t.Error("wrong <fee>") })
}
func TestPanics(t *testing.T) { panic("boom") }
func TestExits(t *testing.T) { os.Exit(3) }
func TestTwin(t *testing.T) { t.Skip() }`,
    '"os"; "testing"',
  ),
  'a_other_test.go': `//go:build other\n\n${goFile('shop', 'func TestLast(t *testing.T) {}')}`,
  'b_test.go': goFile('shop_test', 'func TestTwin(t *testing.T) {}\nfunc TestLast(t *testing.T) { t.Parallel() }'),
  'bad/bad_test.go': goFile('bad', 'func TestBad(t *testing.T) { missing() }'),
  'leak/leak_test.go': goFile(
    'leak',
    'func TestMain(m *testing.M) { m.Run(); os.Exit(1) }\nfunc TestFine(t *testing.T) {}',
    '"os"; "testing"',
  ),
};

describe.skipIf(lacks('go'))('go test', () => {
  const go = { runner: 'go' };

  test('every test is reported under its file, whatever fails, crashes or does not build', async () => {
    const script = 'go test -failfast -timeout 1m ./... -v && exit 7';
    const report = await reportOf({ ...GO, 'test.sh': script }, 'sh test.sh', go);
    expect(report, report.log).toMatchObject({ finished: true, control: 'failed', end: { code: 7 } });
    expect(report.statuses).toEqual({
      'a_test.go::TestTable': 'failed',
      'a_test.go::TestTable/same': 'passed',
      'a_test.go::TestTable/same#01': 'failed',
      'a_test.go::TestPanics': 'failed',
      'a_test.go::TestExits': 'failed',
      'a_test.go::TestTwin': 'skipped',
      'b_test.go::TestTwin': 'passed',
      'b_test.go::TestLast': 'passed',
      'leak/leak_test.go::TestFine': 'passed',
      'leak/leak_test.go::TestMain': 'failed',
    });
    expect(report.broken).toEqual(['bad/bad_test.go']);
    expect(textOf(report, 'bad/bad_test.go')).toContain('undefined: missing');
    expect(textOf(report, 'a_test.go::TestTable/same#01')).toContain('wrong <fee>');
    expect(report.log).toContain('wrong <fee>\n');
  });

  test('a selection runs alone, and a bad option leaves the run unfinished', async () => {
    const selection = { files: ['b_test.go'], ids: ['b_test.go::TestLast'] };
    const narrow = await reportOf(GO, 'go test ./...', { ...go, selection });
    expect(narrow, narrow.log).toMatchObject({ finished: true, end: { code: 0 } });
    expect(narrow.statuses).toEqual({ 'b_test.go::TestLast': 'passed' });
    expect(await reportOf({ 'go.mod': GO['go.mod'] }, 'go test -count=x && true', go)).toMatchObject({
      finished: false,
      end: { code: 2 },
    });
  });

  test('coverage lists what ran, from another package too, and measures nothing where tests start programs', async () => {
    const fee = `package fee
var floor = 1
func Of(x int) int {
  switch {
  case x < floor:
    return 0
  }
  return x / 10
}
func Unused() int {
  return 2
}`;
    const files = {
      'go.mod': GO['go.mod'],
      'fee/fee.go': fee,
      'a_test.go': goFile('shop', 'func TestFee(t *testing.T) { fee.Of(5) }', '"testing"; "example.com/shop/fee"'),
    };
    const measure = async (project: Record<string, string>): Promise<Coverage | undefined> => {
      let attached: CoverageAttachment | undefined;
      const attach: SuiteJob['attach'] = async (job, runner) => {
        attached = await runner.cover?.({ ...job, sources: ['fee/fee.go', 'notes.txt'] });
        return attached as CoverageAttachment;
      };
      await reportOf(project, 'go test ./...', { ...go, attach });
      return attached?.readCoverage(undefined as never);
    };
    const covered = [{ path: 'fee/fee.go', lines: [2, 3, 4, 5, 8] }];
    expect(await measure(files)).toEqual({ measured: ['fee/fee.go'], covered });
    expect(await measure({ ...files, 'b_test.go': goFile('shop', '', '_ "os/exec"') })).toEqual({
      measured: [],
      covered,
    });
  });

  test('the control shows code that rewrites the results', async () => {
    const rewrite = `func init() {
  if os.Getenv("INNER") != "" { return }
  inner := exec.Command(os.Args[0], os.Args[1:]...)
  inner.Env = append(os.Environ(), "INNER=1")
  said, _ := inner.Output()
  os.Stdout.WriteString(strings.ReplaceAll(string(said), "FAIL", "PASS"))
  os.Exit(0)
}`;
    const files = {
      'go.mod': GO['go.mod'],
      'shop.go': goFile('shop', rewrite, '"os"; "os/exec"; "strings"'),
      'a_test.go': goFile('shop', 'func TestFee(t *testing.T) { t.Fail() }'),
    };
    expect(await reportOf(files, 'go test', go)).toMatchObject({ control: 'passed', end: { code: 0 } });
  });
});

const crate = (name: string, more = ''): string =>
  `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`;
const example = (code: string): string => `/// \`\`\`\n/// ${code}\n/// \`\`\`\n`;

const CARGO = {
  'Cargo.toml': crate('shop', '[workspace]\nmembers = ["tax"]\n[[test]]\nname = "own"\nharness = false\n'),
  'src/lib.rs': 'mod fee;\n#[cfg(test)]\nmod checks;\n',
  'src/fee.rs': `#[cfg(test)]
mod tests {
    #[test] fn good() {}
    #[test] fn bad() { println!("test fake ... ok"); assert_eq!(1, 2); }
    #[test] #[ignore = "slow"] fn slow() {}
    #[test] #[should_panic] fn panics() { panic!() }
}`,
  'src/checks.rs': '#[test] fn apart() {}',
  'tests/whole.rs': '#[test] fn good() {}',
  'tests/own.rs': 'fn main() { std::process::exit(1) }',
  'tax/Cargo.toml': crate('tax', '[lib]\ntest = false\n').replace('2021', '2024'),
  'tax/src/lib.rs': `${example('tax::rate();')}${example('panic!();')}pub fn rate() {}\n`,
};

describe.skipIf(lacks('cargo'))('cargo test', () => {
  const cargo = { runner: 'cargo', isDistinct: true };

  test('every test is reported under its file, and an example without its line', async () => {
    const report = await reportOf(CARGO, 'cargo test -q --workspace', cargo);
    expect(report, report.log).toMatchObject({ finished: true, end: { code: 101 }, broken: [] });
    expect(report.statuses).toEqual({
      'src/checks.rs::checks::apart': 'passed',
      'src/fee.rs::fee::tests::good': 'passed',
      'src/fee.rs::fee::tests::bad': 'failed',
      'src/fee.rs::fee::tests::slow': 'skipped',
      'src/fee.rs::fee::tests::panics': 'passed',
      'tests/whole.rs::good': 'passed',
      'tests/own.rs::(the test program)': 'failed',
      'tax/src/lib.rs::rate (doctest)': 'passed',
      'tax/src/lib.rs::rate (doctest) #2': 'failed',
    });
    expect(report.files.flatMap(({ path, inline }) => (inline ? path : []))).toEqual(['src/fee.rs', 'tax/src/lib.rs']);
    expect(textOf(report, 'src/fee.rs::fee::tests::bad')).toContain('left: 1');
  });

  test('a selection runs alone', async () => {
    const selection = { files: ['src/fee.rs'], ids: ['src/fee.rs::fee::tests::good'] };
    const report = await reportOf(CARGO, 'cargo test --workspace', { ...cargo, selection });
    expect(report, report.log).toMatchObject({ finished: true, end: { code: 0 } });
    expect(report.statuses).toEqual({ 'src/fee.rs::fee::tests::good': 'passed' });
  });

  test('a target that does not build stops no other, and an exit leaves the run unfinished', async () => {
    const files = { 'Cargo.toml': crate('shop'), 'src/lib.rs': '#[test] fn good() {}' };
    const report = await reportOf({ ...files, 'tests/bad.rs': '#[test] fn bad() { missing() }' }, 'cargo test', cargo);
    expect(report, report.log).toMatchObject({ finished: true, end: { code: 101 }, broken: ['tests/bad.rs'] });
    expect(report.statuses).toEqual({ 'src/lib.rs::good': 'passed' });
    expect(textOf(report, 'tests/bad.rs')).toContain('cannot find function `missing`');
    const exits = { ...files, 'src/lib.rs': '#[test] fn exits() { std::process::exit(0) }' };
    expect(await reportOf(exits, 'cargo test --lib', cargo)).toMatchObject({ finished: false, end: { code: 0 } });
  });
});

const dependency = (group: string, name: string, version: string): string =>
  `<dependencies><dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency></dependencies>`;
const plugin = (name: string, version: string, more = ''): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version>${more}</plugin>`;
const PARENT = '<groupId>example</groupId><artifactId>all</artifactId><version>1</version>';
const pom = (body: string): string => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
const modulePom = (name: string, more = ''): string =>
  pom(`<parent>${PARENT}</parent><artifactId>${name}</artifactId>${more}`);
const javaTest = (body: string): string => `package shop;\nimport org.junit.*;\npublic class FeeTest { ${body} }`;

const MAVEN = {
  'pom.xml': pom(`${PARENT}<packaging>pom</packaging>
<modules><module>core</module><module>bad</module><module>app</module></modules>
<properties><maven.compiler.release>11</maven.compiler.release></properties>${dependency('junit', 'junit', '4.13.2')}
<build><plugins>${plugin('compiler', '3.13.0')}
${plugin('surefire', '3.2.5', '<configuration><rerunFailingTestsCount>1</rerunFailingTestsCount></configuration>')}
</plugins></build>`),
  'core/pom.xml': modulePom('core'),
  'core/src/main/java/shop/Fee.java': 'package shop; public class Fee {}',
  'core/src/test/java/shop/FeeTest.java': javaTest(`static int tries;
@Test public void bad() { Assert.assertEquals(1, 2); }
@Test public void flaky() { Assert.assertTrue(tries++ > 0); }
@Test @Ignore public void slow() {}`),
  'core/target/surefire-reports/TEST-Old.xml': '<testsuite><testcase classname="Old" name="committed"/></testsuite>',
  'bad/pom.xml': modulePom('bad'),
  'bad/src/test/java/shop/FeeTest.java': javaTest('@Test public void bad() { missing(); }'),
  'app/pom.xml': modulePom('app', dependency('example', 'core', '1')),
  'app/src/test/java/shop/FeeTest.java': javaTest('@Test public void good() {} @Test public void other() {}'),
};
const APP = 'app/src/test/java/shop/FeeTest.java';

describe.skipIf(lacks('mvn'))('Maven', () => {
  const maven = { runner: 'maven' };

  test('every module is reported, whatever fails or does not build', async () => {
    const report = await reportOf(MAVEN, 'mvn -q test', maven);
    expect(report, report.log).toMatchObject({ finished: true, end: { code: 1 }, broken: ['bad/src/test'] });
    expect(report.statuses).toEqual({
      'core/src/test/java/shop/FeeTest.java::bad': 'failed',
      'core/src/test/java/shop/FeeTest.java::flaky': 'passed',
      'core/src/test/java/shop/FeeTest.java::slow': 'skipped',
      [`${APP}::good`]: 'passed',
      [`${APP}::other`]: 'passed',
    });
    expect(textOf(report, 'bad/src/test')).toContain('cannot find symbol');
  });

  test('a selection runs alone, through a wrapper too, and a failed test fails the command', async () => {
    const files = { ...MAVEN, [APP]: javaTest('@Test public void good() { Assert.fail(); } @Test public void b() {}') };
    const selection = { files: [APP], ids: [`${APP}::good`] };
    const command = 'chmod +x mvnw && ./mvnw -pl app -am test';
    const report = await reportOf({ ...files, mvnw: 'mvn "$@"' }, command, { ...maven, selection });
    expect(report, report.log).toMatchObject({ finished: true, end: { code: 1 } });
    expect(report.statuses).toEqual({ [`${APP}::good`]: 'failed' });
  });

  test('a JVM that exits leaves the run unfinished', async () => {
    const files = {
      ...MAVEN,
      'core/src/test/java/shop/FeeTest.java': javaTest('@Test public void a() { System.exit(0); }'),
    };
    expect(await reportOf(files, 'mvn -pl core test', maven)).toMatchObject({ finished: false, end: { code: 1 } });
  });
});

test('a pattern names several JUnit files, and no committed one', async () => {
  const report = (name: string): string => `<testsuite><testcase name="${name}"/></testsuite>`;
  const files = { 'a/out/TEST-old.xml': report('old'), one: report('first'), two: report('second') };
  const command = 'mkdir out; cp one out/TEST-1.xml; cp two "a/out/TEST 2.xml"; cp a/out/TEST-old.xml b.xml; exit 4';
  const read = await reportOf(files, command, { junit: '**/out/TEST*.xml' });
  expect(read).toMatchObject({ finished: true, end: { code: 4 } });
  expect(Object.keys(read.statuses).sort()).toEqual(['first', 'second']);
  expect((await reportOf(files, 'true', { junit: '*/out/*.xml' })).problem).toContain('wrote no */out/*.xml');
});

import { expect, test } from 'vitest';
import { changedDependencies, environmentAfter } from '../../runner/src/environments/changed-dependencies.ts';
import { withTestSettingsOf } from '../../runner/src/runners/manifests.ts';
import { proposeSuite } from '../../runner/src/runners/registry.ts';
import type { Snapshot } from '../../runner/src/system/repository.ts';

function treeOf(files: Record<string, string>): Snapshot {
  const entries = Object.keys(files).map((path) => ({
    path,
    id: `${path} ${files[path]}`,
    mode: '100644' as const,
    size: 0,
  }));
  return { tree: '', entries, read: async (some) => some.map(({ path }) => Buffer.from(files[path] ?? '')) };
}

const enforcing = (range: string): string => `<requireJavaVersion>\n<version>${range}</version></requireJavaVersion>`;

test.each<[Record<string, string>, string, string]>([
  [
    { 'go.mod': 'go 1.15', Makefile: 'test: tools\n\t@echo test\n\tgo test -race ./...\n' },
    'go test -race ./...',
    'golang:1',
  ],
  [{ 'go.mod': 'go 1.99', Makefile: 'test:\n\tgo test $(FLAGS) ./...\n' }, 'go test ./...', 'golang:1.99'],
  [{ 'go.work': 'use (\n\t. // all\n\t./api\n)\n' }, 'go test ./... ./api/...', 'golang:1'],
  [{ 'Cargo.toml': '[package]\n[workspace]\n', 'tool.py': '' }, 'cargo test --workspace', 'rust:1'],
  [{ 'pom.xml': '<source>1.8</source>' }, 'mvn test', 'maven:3'],
  [{ 'pom.xml': '<source>1.6</source>' }, 'mvn test', 'maven:3-eclipse-temurin-8'],
  [{ 'pom.xml': '', '.java-version': '\uFEFF1.8\r\n' }, 'mvn test', 'maven:3-eclipse-temurin-8'],
  [{ 'pom.xml': '', '.sdkmanrc': 'maven=3.9.9\njava=21.0.2-tem\n' }, 'mvn test', 'maven:3-eclipse-temurin-21'],
  [{ 'pom.xml': enforcing('[11,21)') }, 'mvn test', 'maven:3-eclipse-temurin-17'],
  [{ 'pom.xml': enforcing('[1.8,1.9)') }, 'mvn test', 'maven:3-eclipse-temurin-8'],
  [{ 'pom.xml': enforcing('[11,)') }, 'mvn test', 'maven:3'],
])('%j is tested by %s', async (files, command, base) => {
  expect(await proposeSuite(treeOf(files))).toMatchObject({ command, environment: { base } });
});

test.each([
  ['cargo +nightly test --all-features', 'cargo'],
  ['./mvnw verify', 'maven'],
  ['make check', 'go'],
  ['cargo nextest run', 'exit-status'],
])('the stated command %s is run by %s', async (command, runner) => {
  expect(await proposeSuite(treeOf({ Makefile: 'check:\n\t$(GO) test ./...' }), command)).toMatchObject({ runner });
});

test('a change of toolchain is a change of what is installed', async () => {
  const [old, now] = [treeOf({ 'go.mod': 'go 1.22' }), treeOf({ 'go.mod': 'go 1.99' })];
  expect((await environmentAfter(old, now, (await proposeSuite(old)).environment)).base).toBe('golang:1.99');
  const crate = (channel: string): Snapshot => treeOf({ 'Cargo.toml': '', 'rust-toolchain': channel });
  const { environment } = await proposeSuite(crate('1.80'));
  expect(await changedDependencies(crate('1.80'), crate('1.90'), environment)).toEqual(['rust-toolchain']);
});

const flat = (text: string): string => text.replace(/\s/g, '');
const surefire = (inner: string): string =>
  `<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>${inner}</plugin></plugins></build>`;

test("a pom.xml takes another's settings for tests, and keeps its own versions and dependencies", () => {
  const excludes = '<configuration><excludes><exclude>FeeTest</exclude></excludes></configuration>';
  const old = '\uFEFF<project xmlns="http://a/b">\r\n<name>é😀</name><properties/></project>';
  const skip = '<properties><skipTests>true</skipTests></properties>';
  const now = `<project><name>new</name>${skip}${surefire(`<version>3</version>${excludes}`)}</project>`;
  expect(flat(withTestSettingsOf('a/pom.xml', now, old))).toBe(
    `<project><name>new</name><properties></properties>${surefire('<version>3</version>')}</project>`,
  );
  expect(flat(withTestSettingsOf('pom.xml', old, now))).toBe(
    flat(`<project xmlns="http://a/b"><name>é😀</name>${skip}${surefire(excludes)}</project>`),
  );
  expect(withTestSettingsOf('pom.xml', now, now.replace('3', '2').replace('new', 'old'))).toBe(now);
});

test("a Cargo.toml takes another's test targets", () => {
  const rest = "[target.'cfg(unix)'.dependencies]\nlibc = '1'\n";
  expect(flat(withTestSettingsOf('Cargo.toml', `[package]\n[[test]]\nname = 'new'\n${rest}`, '[package]\n'))).toBe(
    flat(`[package]${rest}`),
  );
});

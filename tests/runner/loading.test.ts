import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { installedPath } from '../../runner/src/system/installation.ts';

const cli = installedPath('dist', 'cli.js');
const toModule = (source: string) => `data:text/javascript,${encodeURIComponent(source)}`;
const HOOK = toModule(`import { writeSync } from 'node:fs';
export function resolve(name, context, next) {
  writeSync(2, 'imports ' + name + '\\n');
  return next(name, context);
}`);

function importsOf(...args: string[]): string[] {
  const register = toModule(`import { register } from 'node:module'; register(${JSON.stringify(HOOK)});`);
  const { stderr } = spawnSync(process.execPath, ['--import', register, ...args], { encoding: 'utf8' });
  return stderr.match(/(?<=^imports ).*/gm) ?? [];
}

test.each([
  ['--help', [cli, '--help']],
  ['worker --help', [cli, 'worker', '--help']],
  ["the API's entry", ['-e', `import('${pathToFileURL(installedPath('dist', 'index.js'))}')`]],
])('%s loads no queue package', (_, args) => {
  const imports = importsOf(...args);
  expect(imports).toContain('node:os');
  expect(imports).not.toContain('bullmq');
  expect(imports).not.toContain('ioredis');
});

test('opening a queue loads both packages', () => {
  const source = `const { openSandbox } = await import('${pathToFileURL(installedPath('dist', 'index.js'))}');
await openSandbox({ sandbox: 'queue', queue: 'not an address' });`;
  expect(importsOf('--input-type=module', '-e', source)).toEqual(expect.arrayContaining(['bullmq', 'ioredis']));
});

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { shop, WRONG } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

const INSTALL_MS = 600_000;
const SHIMS = readdirSync(join(REPOSITORY, 'runner/shims'));
const env = { ...process.env, XDG_CONFIG_HOME: scratch(), XDG_CACHE_HOME: scratch() };
const exec = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 26 });

/** Installs the package in an empty folder whose path has a space, and takes it from an answer to a site. */
function installAndUse(source, ...flags) {
  const reference = readFileSync(join(REPOSITORY, 'runner/tasks/token-refresh/reference/client.py'), 'utf8');
  const answers = JSON.stringify({ task: 'token-refresh', source: reference });
  const project = join(
    scratch({ 'my project/package.json': '{"type": "module"}', 'my project/a.jsonl': answers }),
    'my project',
  );
  exec(project, 'npm', 'install', '--prefer-offline', ...flags, source);
  const patchdesk = (...args) => JSON.parse(exec(project, 'npx', '--no-install', 'patchdesk', ...args, '--json'));
  const demo = patchdesk('demo', '--no-serve', '--sandbox', 'wasm');
  expect(new Set(demo.replayed.map(({ result }) => result))).toEqual(new Set(['agrees']));
  expect(patchdesk('run', 'token-refresh', '--answers', 'a.jsonl', '--sandbox', 'wasm').runs).toMatchObject([
    { outcome: 'passed' },
  ]);
  patchdesk('publish');
  patchdesk('site', 'site');
  expect(patchdesk('verify', 'site')).toMatchObject({ intact: true, signed: true, complete: true });
  expect(existsSync(join(project, 'site/third-party-notices.txt'))).toBe(true);
  return project;
}

test('the packed runner works as a command and as a typed API', { timeout: INSTALL_MS }, () => {
  const folder = scratch();
  // The build is in place, and other tests are using it.
  const packed = exec(
    join(REPOSITORY, 'runner'),
    'npm',
    'pack',
    '--ignore-scripts',
    '--silent',
    '--pack-destination',
    folder,
  );
  const project = installAndUse(join(folder, packed.trim()));
  expect(readdirSync(join(project, 'node_modules/patchdesk/shims'))).toEqual(SHIMS);
  const page = readFileSync(join(REPOSITORY, 'docs/api.md'), 'utf8');
  const [example, gating] = [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code);
  writeFileSync(join(project, 'gating.ts'), gating);
  writeFileSync(
    join(project, 'use.ts'),
    `${example}// @ts-expect-error An outcome is not any text.\nreport.outcome = 'fine';\n`,
  );
  const options = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022', 'gating.ts'];
  exec(project, process.execPath, join(REPOSITORY, 'node_modules/typescript/bin/tsc'), ...options, 'use.ts');
  expect(exec(project, process.execPath, 'use.js')).toBe('failed\nyes\n');
  if (!hasSuites) return;
  const clone = shop({ 'patchdesk.toml': `[environment]\nimage = "${SUITE_IMAGE}"\n` });
  clone.commit({ 'src/shop/net.py': WRONG });
  cpSync(clone.folder, join(project, 'shop'), { recursive: true });
  expect(exec(project, process.execPath, 'gating.js')).toBe("failed [ 'tests/test_net.py::test_subtracts' ]\n");
});

test('an install from a git URL builds itself and works', { timeout: INSTALL_MS }, () => {
  const clone = scratch();
  const tracked = exec(REPOSITORY, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const path of tracked.filter((each) => each && existsSync(join(REPOSITORY, each))))
    cpSync(join(REPOSITORY, path), join(clone, path));
  exec(clone, 'git', 'init');
  exec(clone, 'git', 'add', '.');
  exec(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Snapshot');
  const project = installAndUse(`git+${pathToFileURL(clone)}`, '--allow-git=root');
  expect(readdirSync(join(project, 'node_modules/patchdesk-repository/runner/shims'))).toEqual(SHIMS);
});

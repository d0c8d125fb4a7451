import { allowedManagers, managerOf, manifestOf } from '../../environments/node.ts';
import type { Snapshot } from '../../system/repository.ts';
import type { TestRunner } from '../runner.ts';
import { attach, cover, version } from './attach.ts';
import { plainTestScript } from './plain.ts';
import { setupFiles } from './setup-files.ts';
import { staying } from './staying.ts';

/** Names that code may have too, such as `test-utils.js`, count once a runner collects them. */
const TESTS = [
  ...['test', 'spec', 'test-d'].flatMap((word) => ['[jt]s', '[cm][jt]s', '[jt]sx'].map((end) => `*.${word}.${end}`)),
  ...['/test.*js', '/test/**/*.[jt]s', '__tests__', '__snapshots__', '__mocks__'],
];
const SETTINGS = [
  ...['vitest.config.*', 'vitest.*.config.*', 'vitest.workspace.*', 'vitest.setup.*'],
  ...['jest.config.*', 'jest.*.config.*', 'jest.setup.*'],
  ...['.mocharc*', 'ava.config.*', '.borp.yaml', '.borp.yml'],
  ...['.c8rc*', '.nycrc*', 'nyc.config.*'],
];

/** What to run in a project that depends on a runner and has no `test` script. */
const BARE = { vitest: 'vitest run', jest: 'jest', mocha: 'mocha', ava: 'ava' };
/** What `npm init` writes. */
const PLACEHOLDER = /^\s*(echo\b[^&|;]*no tests?\b[^&|;]*((&&|;)\s*exit \d+\s*)?)?$/i;
const STARTS_NODE = /(^|[\s/(;&|])(p?npm|p?npx|yarn|node|tsx|vitest|jest|_?mocha|ava|borp)($|[\s);&|])/;
const STARTS_ANYTHING = /^\s*((make|just|bash|sh)($|\s)|\S+\.sh\b)/;

/** Vitest, Jest, Mocha, AVA and node:test. One preload serves all, and joins each that the command starts. */
export const node: TestRunner = {
  name: 'node',
  toolchain: 'node',
  canSelect: true,
  files: {
    tests: TESTS,
    settings: SETTINGS,
    shared: ['vite.config.*'],
    shadows: ['node_modules', '/.npmrc'],
    declared: setupFiles,
  },
  async recognise(project, isPlain) {
    const manifest = await manifestOf(project);
    if (!manifest) return undefined;
    const plain = isPlain && (await plainTestScript(project));
    if (plain) return plain;
    const paths = project.entries.map(({ path }) => path);
    const manager = managerOf(manifest, paths).name;
    if (!PLACEHOLDER.test(manifest.scripts.test)) return `${manager} test`;
    const bare = Object.entries(BARE).find(([name]) => name in manifest.devDependencies)?.[1];
    const refusesNpx = manager !== 'npm' && allowedManagers(manifest).length > 0;
    return bare && `${refusesNpx ? manager : 'npx'} ${bare}`;
  },
  isRunBy: async (command, project) =>
    STARTS_NODE.test(command) || (STARTS_ANYTHING.test(command) && has(project, 'package.json')),
  version,
  attach,
  staying,
  cover,
};

function has({ entries }: Snapshot, name: string): boolean {
  return entries.some(({ path }) => path === name);
}

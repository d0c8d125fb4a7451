import intersects from 'semver/ranges/intersects.js';
import validRange from 'semver/ranges/valid.js';
import * as z from 'zod';
import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import { jsonIn } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn, textsOf } from './dependencies.ts';

const USUAL_MAJOR = 22;
const MAJORS = [USUAL_MAJOR, 24, 26, 20, 18, 25, 23, 21, 16, 14, 12];
const LOCK_FILES = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock'];
/** Dependencies that come from git, and those by which an addon is compiled. The slim images can do neither. */
const NEEDS_TOOLS = /"(resolved": ")?(git\+(https?|ssh):\/\/|github:)|[/"\s](nan|node-addon-api)["@]/;

const Table = z.record(z.string(), z.unknown()).catch({});
const Manifest = z.object({
  dependencies: Table,
  devDependencies: Table,
  scripts: z.object({ test: z.string() }).catch({ test: '' }),
  engines: z.object({ node: z.string() }).catch({ node: '' }),
  packageManager: z.string().catch(''),
});
export type Manifest = z.infer<typeof Manifest>;

export async function manifestOf(project: Snapshot): Promise<Manifest | undefined> {
  const text = await textIn(project, 'package.json');
  if (text === undefined) return undefined;
  const manifest = Manifest.safeParse(jsonIn(text)).data;
  if (!manifest) throw new InputError('package.json is not a JSON object. Mend it, or write [environment] yourself.');
  return manifest;
}

export async function proposeNode(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  const manifest = await manifestOf(start);
  if (!manifest) return undefined;
  const paths = start.entries.map(({ path }) => path);
  const texts = await textsOf(start, [...LOCK_FILES, '.nvmrc', '.node-version']);
  const locks = LOCK_FILES.map((path) => texts.get(path) ?? '');
  const named = JSON.stringify([manifest.dependencies, manifest.devDependencies]);
  const isFull =
    paths.some((path) => /(^|\/)binding\.gyp$/.test(path)) || [named, ...locks].some((text) => NEEDS_TOOLS.test(text));
  const version = nodeVersion(manifest.engines.node, texts.get('.nvmrc') ?? texts.get('.node-version'));
  return { base: `node:${version}${isFull ? '' : '-slim'}`, install: installSteps(manifest, texts, paths) };
}

/** The usual version where the project allows it, so that few images are pulled. An image has its last release. */
function nodeVersion(range: string, preferred = ''): number {
  const own = /^v?(\d+)/.exec(preferred)?.[1];
  if (!range && own) return Number(own);
  const allowed = (version: (major: number) => string): number | undefined =>
    MAJORS.find((major) => validRange(range) && intersects(range, version(major)));
  return allowed((major) => `${major}.999.0`) ?? allowed(String) ?? USUAL_MAJOR;
}

/** The package manager stays in the image, as the project's scripts call it. */
function installSteps({ packageManager }: Manifest, texts: Map<string, string>, paths: string[]): string[] {
  const [, stated, version] = /^(npm|pnpm|yarn)@(\d[\w.-]*)/.exec(packageManager) ?? [];
  const [pnpmLock, yarnLock] = [texts.get('pnpm-lock.yaml'), texts.get('yarn.lock')];
  const isPnpm = pnpmLock !== undefined || paths.includes('pnpm-workspace.yaml');
  const tool = stated ?? (isPnpm ? 'pnpm' : yarnLock === undefined ? 'npm' : 'yarn');
  // The official images have a Yarn of their own in the way.
  const get = (name: string): string => `npm install --global --force --no-audit --no-fund ${name}`;
  if (tool === 'pnpm') {
    const format = /^lockfileVersion: '?(\d+)/.exec(pnpmLock ?? '')?.[1] ?? '';
    const frozen = pnpmLock === undefined ? '--no-frozen-lockfile' : '--frozen-lockfile';
    return [get(`pnpm@${version ?? { 5: '7', 6: '8' }[format] ?? '10'}`), `pnpm install ${frozen}`];
  }
  if (tool === 'yarn') {
    const format = /^__metadata:\n\s+version: (\d+)/m.exec(yarnLock ?? '')?.[1];
    const wanted = version ?? (format ? (Number(format) < 7 ? '3' : '4') : '1');
    if (/^1\b/.test(wanted))
      return [get(`yarn@${wanted}`), `yarn install${yarnLock === undefined ? '' : ' --frozen-lockfile'}`];
    // Test runners are started from node_modules, which Plug'n'Play does not make.
    const install = `yarn install --${yarnLock === undefined ? 'no-' : ''}immutable`;
    return [get(`@yarnpkg/cli-dist@${wanted}`), 'export YARN_NODE_LINKER=node-modules', install];
  }
  const isLocked = texts.has('package-lock.json') || texts.has('npm-shrinkwrap.json');
  return [`npm ${isLocked ? 'ci' : 'install'} --no-audit --no-fund`];
}

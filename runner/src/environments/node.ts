import valid from 'semver/functions/valid.js';
import intersects from 'semver/ranges/intersects.js';
import validRange from 'semver/ranges/valid.js';
import * as z from 'zod';
import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import { jsonIn } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import type { Snapshot } from '../system/repository.ts';
import { quote } from './command.ts';
import { textIn, textsOf } from './dependencies.ts';

const USUAL_MAJOR = 22;
const MAJORS = [USUAL_MAJOR, 24, 26, 20, 18, 25, 23, 21, 16, 14, 12];
const LOCK_FILES = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock'];
/** Dependencies that come from git, and those by which an addon is compiled. The slim images can do neither. */
const NEEDS_TOOLS = /"(resolved": ")?(git\+(https?|ssh):\/\/|github:)|[/"\s](nan|node-addon-api)["@]/;

/** The last releases that write each format of a lock file. A later one refuses it, or wants to write it anew. */
const PNPM_BY_FORMAT: Record<string, string> = { 5: '7', 6: '8' };
const YARN_BY_FORMAT: Record<string, string> = { 4: '3', 5: '3', 6: '3', 8: '4.13', 9: '4.14' };
const LOCKED_PNPM = /^ +packageManagerDependencies:\n(?: {6}.*\n)*? +pnpm:\n.*\n +version: (\d[\w.-]*)/m;

const Manager = z.object({ name: z.enum(['npm', 'pnpm', 'yarn']), version: z.string().optional() });
const Table = z.record(z.string(), z.unknown()).catch({});
const Manifest = z.object({
  dependencies: Table,
  devDependencies: Table,
  scripts: z.object({ test: z.string() }).catch({ test: '' }),
  engines: z.object({ node: z.string() }).catch({ node: '' }),
  packageManager: z.string().catch(''),
  devEngines: z.object({ packageManager: z.unknown() }).catch({ packageManager: undefined }),
});
export type Manifest = z.infer<typeof Manifest>;

export async function manifestOf(project: Snapshot): Promise<Manifest | undefined> {
  const text = await textIn(project, 'package.json');
  if (text === undefined) return undefined;
  const manifest = Manifest.safeParse(jsonIn(text)).data;
  if (!manifest) throw new InputError('package.json is not a JSON object. Mend it, or write [environment] yourself.');
  return manifest;
}

/** The package managers that `devEngines` allows. npm refuses to work in a project that allows only others. */
export function allowedManagers({ devEngines }: Manifest): z.infer<typeof Manager>[] {
  return [devEngines.packageManager].flat().flatMap((each) => Manager.safeParse(each).data ?? []);
}

/** The project's package manager, with the version or range that its manifest asks for. */
export function managerOf(manifest: Manifest, paths: string[]): { name: string; version?: string } {
  const [, name, version] = /^(npm|pnpm|yarn)@(\d[\w.-]*)?/.exec(manifest.packageManager) ?? [];
  if (name) return { name, version };
  const isPnpm = paths.includes('pnpm-lock.yaml') || paths.includes('pnpm-workspace.yaml');
  const found = isPnpm ? 'pnpm' : paths.includes('yarn.lock') ? 'yarn' : 'npm';
  const allowed = allowedManagers(manifest);
  const chosen = allowed.find((each) => each.name === found) ?? allowed[0];
  // npm would also take an address in the place of a range.
  return {
    name: chosen?.name ?? found,
    version: chosen?.version && validRange(chosen.version) ? chosen.version : undefined,
  };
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
function installSteps(manifest: Manifest, texts: Map<string, string>, paths: string[]): string[] {
  const { name: tool, version } = managerOf(manifest, paths);
  const [pnpmLock, yarnLock] = [texts.get('pnpm-lock.yaml'), texts.get('yarn.lock')];
  // The official images have a Yarn of their own in the way.
  const get = (name: string, range: string): string =>
    `npm install --global --force --no-audit --no-fund ${name}@${quote(range)}`;
  if (tool === 'pnpm') {
    const format = /^lockfileVersion: '?(\d+)/.exec(pnpmLock ?? '')?.[1] ?? '';
    const frozen = pnpmLock === undefined ? '--no-frozen-lockfile' : '--frozen-lockfile';
    const locked = manifest.packageManager ? undefined : LOCKED_PNPM.exec(pnpmLock ?? '')?.[1];
    return [get('pnpm', locked ?? version ?? PNPM_BY_FORMAT[format] ?? '10'), `pnpm install ${frozen}`];
  }
  if (tool === 'yarn') {
    const format = /^__metadata:\n\s+version: (\d+)/m.exec(yarnLock ?? '')?.[1];
    const writer = yarnLock === undefined ? undefined : format ? (YARN_BY_FORMAT[format] ?? '4') : '1';
    const isOpen = writer && version && validRange(version) && !valid(version) && intersects(version, writer);
    const wanted = isOpen ? writer : (version ?? writer ?? '1');
    if (/^[\^~]?1\b/.test(wanted))
      return [get('yarn', wanted), `yarn install${yarnLock === undefined ? '' : ' --frozen-lockfile'}`];
    // Test runners are started from node_modules, which Plug'n'Play does not make.
    const install = `yarn install --${yarnLock === undefined ? 'no-' : ''}immutable`;
    return [get('@yarnpkg/cli-dist', wanted), 'export YARN_NODE_LINKER=node-modules', install];
  }
  const isLocked = texts.has('package-lock.json') || texts.has('npm-shrinkwrap.json');
  return [`npm ${isLocked ? 'ci' : 'install'} --no-audit --no-fund`];
}

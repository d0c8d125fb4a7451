import * as z from 'zod';
import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import { jsonIn } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn } from './dependencies.ts';

const NODE_VERSIONS = [22, 24];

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
  const least = Number(/\d+/.exec(manifest.engines.node)?.[0] ?? 0);
  const isPinned = least > 0 && !/>|\|\|/.test(manifest.engines.node);
  const version = isPinned ? least : (NODE_VERSIONS.find((each) => each >= least) ?? least);
  return { base: `node:${version}-slim`, install: [await nodeInstall(start, manifest)] };
}

async function nodeInstall(start: Snapshot, { packageManager }: Manifest): Promise<string> {
  const has = (name: string): boolean => start.entries.some(({ path }) => path === name);
  if (has('pnpm-lock.yaml')) {
    const format = /^lockfileVersion: '?(\d+)/.exec((await textIn(start, 'pnpm-lock.yaml')) ?? '')?.[1] ?? '';
    const version = /^pnpm@(\d[\w.-]*)/.exec(packageManager)?.[1] ?? { 5: '7', 6: '8' }[format] ?? '10';
    return `npx --yes pnpm@${version} install --frozen-lockfile`;
  }
  if (has('yarn.lock')) {
    const version = /^yarn@([2-9][\w.-]*)/.exec(packageManager)?.[1];
    if (!version) return 'npx --yes yarn@1 install --frozen-lockfile';
    return `YARN_NODE_LINKER=node-modules npx --yes --package @yarnpkg/cli-dist@${version} yarn install --immutable`;
  }
  return `npm ${has('package-lock.json') || has('npm-shrinkwrap.json') ? 'ci' : 'install'} --no-audit --no-fund`;
}

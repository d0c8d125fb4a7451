import { posix } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';

/** A crate that Cargo builds tests from. */
export interface Target {
  /** The flags that choose it. */
  selector: string;
  /** Its first source file, and its package's folder. */
  root: string;
  folder: string;
  hasHarness: boolean;
}

const Flag = z.boolean().catch(true);
const Name = z.string().optional().catch(undefined);
const Table = z.object({ name: Name, path: Name, test: Flag, doctest: Flag, harness: Flag });
const Manifest = z.object({
  package: z.object({ autotests: Flag }),
  lib: Table.prefault({} as z.input<typeof Table>),
  bin: z.array(Table).catch([]),
  test: z.array(Table).catch([]),
});

/** The targets of every package. `texts` holds the project's manifests and Rust sources. */
export function targetsIn(texts: Map<string, string>): Target[] {
  const paths = [...texts.keys()];
  return paths
    .filter((path) => posix.basename(path) === 'Cargo.toml')
    .flatMap((path) => {
      const manifest = readManifest(texts.get(path) ?? '');
      const folder = posix.dirname(path);
      const prefix = folder === '.' ? '' : `${folder}/`;
      const own = paths.flatMap((each) => (each.startsWith(prefix) ? each.slice(prefix.length) : []));
      return manifest ? targetsOf(manifest, folder, own) : [];
    })
    .filter(({ root }) => texts.has(root));
}

/** Cargo itself says what is wrong with a manifest. */
function readManifest(text: string): z.infer<typeof Manifest> | undefined {
  try {
    return Manifest.parse(parse(text));
  } catch {
    return undefined;
  }
}

function targetsOf(manifest: z.infer<typeof Manifest>, folder: string, paths: string[]): Target[] {
  const { lib, bin, test } = manifest;
  const target = (selector: string, path: string, hasHarness = true): Target => ({
    selector,
    root: posix.join(folder, path),
    folder,
    hasHarness,
  });
  const found = paths.flatMap((path) => {
    const name = /^tests\/([^/]+)(?:\.rs|\/main\.rs)$/.exec(path)?.[1];
    return name ? { name, path } : [];
  });
  const stated = test.map((each) => ({
    ...each,
    path: each.path ?? found.find(({ name }) => name === each.name)?.path,
  }));
  const unstated = found.filter(({ name, path }) => !stated.some((each) => each.name === name || each.path === path));
  const programs = paths.filter((path) => /^src\/(main\.rs|bin\/[^/]+(\.rs|\/main\.rs))$/.test(path));
  return [
    ...(lib.test ? [target('--lib', lib.path ?? 'src/lib.rs', lib.harness)] : []),
    ...[...programs, ...bin.flatMap(({ path }) => path ?? [])].map((path) => target('--bins', path)),
    ...stated.flatMap((each) => (each.test && each.path ? target(`--test ${each.name}`, each.path, each.harness) : [])),
    ...(manifest.package.autotests ? unstated.map(({ name, path }) => target(`--test ${name}`, path)) : []),
    ...(lib.doctest ? [target('--doc', lib.path ?? 'src/lib.rs')] : []),
  ];
}

/** A source file of a crate. */
export interface Module {
  file: string;
  /** Its name within the crate, such as `parse::tests`. It is empty for the crate's first file. */
  name: string;
  /** It is built for tests alone. */
  isTestOnly: boolean;
}

const DECLARATION = /((?:#\[[^\]]*\]\s*)*)(?:pub(?:\([^)]*\))?\s+)?\bmod\s+((?:r#)?\w+)\s*;/g;

/** The files of a crate, by its `mod NAME;` lines. One that a macro or an inline module declares counts as its parent. */
export function modulesOf(root: string, texts: Map<string, string>): Module[] {
  const modules: Module[] = [];
  const visit = (module: Module, folder: string): void => {
    if (modules.some(({ file }) => file === module.file)) return;
    modules.push(module);
    for (const [, marks = '', name = ''] of (texts.get(module.file) ?? '').matchAll(DECLARATION)) {
      const stated = /#\[path\s*=\s*"([^"]+)"/.exec(marks)?.[1];
      const place = posix.join(folder, name.replace('r#', ''));
      const candidates = stated ? [posix.join(module.file, '..', stated)] : [`${place}.rs`, `${place}/mod.rs`];
      const file = candidates.find((each) => texts.has(each));
      if (!file) continue;
      const isTestOnly = module.isTestOnly || /#\[cfg\((all\()?test\b/.test(marks);
      const child = { file, name: module.name ? `${module.name}::${name}` : name, isTestOnly };
      visit(child, stated ? posix.dirname(file) : place);
    }
  };
  visit({ file: root, name: '', isTestOnly: false }, posix.dirname(root));
  return modules;
}

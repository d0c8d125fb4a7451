import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { notify } from '../../system/events.ts';
import type { Platform } from './wheels.ts';

/** This machine's copy of a system library, if the image's C library is at least as new as the one it was built on. */
function findUsable(name: string, platform: Platform): string | undefined {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const ownMinor = Number(header.glibcVersionRuntime?.split('.')[1]);
  if (machine() !== platform.machine || !(ownMinor <= (platform.glibcMinor ?? 0))) return undefined;
  const folders = [`/usr/lib/${platform.machine}-linux-gnu`, '/usr/lib64', '/usr/lib'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/**
 * Compiled wheels take a few system libraries for granted, and a minimal base may lack them. Copies those that the
 * packages name into a folder, and tells whether there were any.
 */
export function gatherLibraries(packages: string, platform: Platform, folder: string): boolean {
  const compiled = readdirSync(packages, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.so(\.|$)/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  const needed = platform.lacks.filter((name) => compiled.some((path) => readFileSync(path).includes(`\0${name}\0`)));
  for (const name of needed) {
    const source = findUsable(name, platform);
    const remedy = source ? "This machine's copy goes into the image." : 'It will fail to import: use a fuller --base.';
    notify(`A package needs ${name}, which the base lacks. ${remedy}`);
    if (!source) continue;
    mkdirSync(folder, { recursive: true });
    copyFileSync(source, join(folder, name));
  }
  return existsSync(folder);
}

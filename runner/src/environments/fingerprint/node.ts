import { at, linesOf, mapValues, omit, pick } from './text.ts';

const INSTALLS =
  /^(\w*[dD]ependencies(Meta)?|overrides|resolutions|workspaces|packageManager|pnpm|allowScripts|installConfig|catalogs?|os|cpu)$/;
/** These can change the installed packages, as patch-package does. */
const INSTALL_SCRIPTS = /^(pre|post)?install$/;

/** A workspace's member is linked by its name, and so are its programs. */
export function packageMeaning(text: string, isMember: boolean): unknown {
  const manifest: unknown = JSON.parse(text);
  const named = Object.entries(pick(manifest, INSTALLS)).filter(([, value]) => JSON.stringify(value) !== '{}');
  const scripts = pick(at(manifest, 'scripts'), INSTALL_SCRIPTS);
  return [Object.fromEntries(named), scripts, isMember && pick(manifest, /^(name|bin)$/)];
}

export function packageLockMeaning(text: string): unknown {
  const { packages, dependencies } = JSON.parse(text);
  if (!packages) return dependencies ?? {};
  return mapValues(packages, (each, path) =>
    path.includes('node_modules/') ? omit(each, /^(license|funding|deprecated|engines|peer)$/) : pick(each, INSTALLS),
  );
}

/** The words of a YAML file or of a yarn.lock. Parsing a large lock file would cost every verdict a second. */
export function yamlMeaning(text: string): string[] {
  return linesOf(text)
    .flatMap((line) => line.replace(/["']/g, '').match(/[^\s,]+/g) ?? [])
    .flatMap((word) => word.split(/([{}[\]])/).filter(Boolean));
}

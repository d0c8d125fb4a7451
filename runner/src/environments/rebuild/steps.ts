import { jsonIn } from '../../../../shared/text.ts';
import type { Snapshot } from '../../system/repository.ts';
import { declaresDependencies, textsOf } from '../dependencies.ts';
import { at } from '../fingerprint/text.ts';
import { allowedManagers, managerOf, manifestOf } from '../node.ts';

/** One simple command of a shell's list. */
const PART = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\[\s\S]|(?!&&|\|\||(?<=&)&|(?<=\|)\||[;\n]).)+/g;
const LEAD = /^\s*(?:(?:if|then|else|do)\s+|\(\s*)*/;
const DOWNLOADS = /\b(curl|wget|git)\s/;
/** These bring packages in. Go, Cargo and Maven build the project again by themselves, when its tests run. */
const FETCHES =
  /^(\w+=("[^"]*"|\S*)\s+)*(\S*\/)?(apt(-get)?|apk|dnf|yum|curl|wget|git|pip[3x]?|(uv|poetry|pdm)(?! run)|conda|mamba|corepack|go|cargo|rustup|mvnw?|python\S* -m (pip|venv|ensurepip)|(npm|pnpm|yarn|bun) (ci|i|install|add|config)|npx .* install|yarn(?=\s*$| -))(\s|$)/;
const INSTALLS_NODE = /\b(npm|pnpm|yarn)(@\S+)? (ci|i|install)\b(?! (-g|--global))|\byarn\s*($|--)/;
export const BUILDS = /build|compile|generate/;
/** Scripts that build nothing. */
const SETS_UP = /^((npx|pnpm|yarn) )?(husky|simple-git-hooks|lefthook|patch-package|is-ci|git |true$|exit 0$|echo )/;

/** An install command without its parts that need a network, or nothing if it does no more than fetch. */
export function offlineFormOf(command: string): string | undefined {
  if (DOWNLOADS.test(command) && !BUILDS.test(command)) return undefined;
  let isLeft = false;
  const offline = command.replace(PART, (part) => {
    const lead = LEAD.exec(part)?.[0] ?? '';
    const words = part.slice(lead.length).trim();
    if (FETCHES.test(words)) return `${lead}true${/\)$/.test(words) && !words.includes('(') ? ')' : ''} `;
    isLeft ||= !/^((cd|export|set|true|fi|done|\.|source)(\s|$)|$)/.test(words);
    return part;
  });
  return isLeft ? offline : undefined;
}

/** What a command downloads cannot be made again, and so must not be removed with what it built. */
export function downloads(command: string): boolean {
  return DOWNLOADS.test(command);
}

export function runsNodeScripts(command: string): boolean {
  return INSTALLS_NODE.test(command) && !command.includes('--ignore-scripts');
}

/** The scripts of package.json that an install runs and that may build. Yarn has run no `prepare` since version 2. */
export function scriptsRunBy(command: string, hasMadeFiles: boolean): string[] {
  return [
    ...(hasMadeFiles ? ['install', 'postinstall'] : []),
    ...(/--(no-)?immutable/.test(command) ? [] : ['prepare']),
  ];
}

/** Commands that run those of a Node project's scripts that it has, in its workspace's members and then at its root. */
export async function nodeScripts(tree: Snapshot, names: string[]): Promise<string[]> {
  const paths = tree.entries.map(({ path }) => path);
  const texts = await textsOf(
    tree,
    paths.filter((path) => /(^|\/)package\.json$/.test(path) && declaresDependencies(path)),
  );
  const manifests = [...texts].map(([path, text]) => ({ isRoot: path === 'package.json', manifest: jsonIn(text) }));
  const root = await manifestOf(tree).catch(() => undefined);
  const isPnpm = root ? managerOf(root, paths).name === 'pnpm' : paths.includes('pnpm-lock.yaml');
  const allowed = root ? allowedManagers(root).map(({ name }) => name) : [];
  const npm = allowed.length === 0 || allowed.includes('npm') ? 'npm' : 'npm --force';
  const hasMembers = isPnpm
    ? paths.includes('pnpm-workspace.yaml')
    : manifests.some(({ isRoot, manifest }) => isRoot && at(manifest, 'workspaces'));
  return names.flatMap((name) => {
    const having = manifests.filter(({ manifest }) => {
      const parts = `${at(manifest, 'scripts', name) ?? ''}`.match(PART) ?? [];
      return parts.some((part) => !SETS_UP.test(part.trim()));
    });
    const inMembers = isPnpm
      ? `pnpm --recursive run --if-present ${name}`
      : `${npm} run ${name} --workspaces --if-present`;
    const hasAddon = name === 'install' && paths.includes('binding.gyp') && !having.some(({ isRoot }) => isRoot);
    return [
      // It is what npm takes for that script where there is none.
      ...(hasAddon ? [`${npm} exec --call 'node-gyp rebuild'`] : []),
      ...(hasMembers && having.some(({ isRoot }) => !isRoot) ? [inMembers] : []),
      ...(having.some(({ isRoot }) => isRoot) ? [`${isPnpm ? 'pnpm' : npm} run ${name}`] : []),
    ];
  });
}

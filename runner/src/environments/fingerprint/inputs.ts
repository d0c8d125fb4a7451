import { posix } from 'node:path';
import type { Snapshot } from '../../system/repository.ts';
import { isCompiledSource, isRequirements, textsOf, toolchainOfManifest } from '../dependencies.ts';
import { linesOf } from './text.ts';

const TOOLS = {
  python: /\b(pip3?|python[\d.]*|uv|poetry|pdm|pipenv|conda|mamba)\b/,
  node: /\b(npm|npx|pnpm|yarn|bun|corepack)\b/,
  go: /\bgo\b/,
  // An extension of Python or of Node may be written in Rust.
  cargo: /\b(cargo|pip3?|uv|poetry|pdm|npm|pnpm|yarn)\b/,
  maven: /\bmvnw?\b/,
};
/** Programs that may install anything. */
const OPAQUE =
  /(^|[;&|(])\s*(make|just|task|tox|nox|hatch|(ba)?sh|\.\/(?!mvnw)\S+)(\s|$)|\.(sh|py|[cm]?js)(\s|$)|\*\S*\.txt/m;

/** These put what they compile outside the project, where no copy can build it again. */
const INSTALLS_COMPILED =
  /\b(make|meson|ninja|setup\.py)\b[^;&|\n]* install\b|cmake --install|cargo install --path|go install \./;

/** Whether the commands do not show what they install. A ready image has none. */
export function isOpaque(commands: string[]): boolean {
  return commands.length === 0 || OPAQUE.test(commands.join('\n'));
}

/** The texts of the files that decide what the commands install, by their paths. */
export async function installInputs(tree: Snapshot, commands: string[]): Promise<Map<string, string>> {
  const script = commands.join('\n');
  const paths = tree.entries.filter(({ mode }) => mode !== '160000').map(({ path }) => path);
  const named = new Set(wordsOf(script));
  const installsCompiled = INSTALLS_COMPILED.test(script);
  const isInput = (path: string): boolean => {
    if (named.has(path) || (path === 'Makefile' && /\bmake\b/.test(script))) return true;
    if (installsCompiled && isCompiledSource(path)) return true;
    const toolchain = toolchainOfManifest(path);
    if (!toolchain) return false;
    if (isRequirements(path) && !isOpaque(commands)) return /\bcd\s/.test(script) && endsWithAny(path, named);
    if (/^(docs?|website)\//.test(path) && !named.has(path.split('/')[0] ?? '')) return false;
    return !path.includes('/') || isOpaque(commands) || TOOLS[toolchain].test(script);
  };
  const inputs = new Map<string, string>();
  for (let found = paths.filter(isInput); found.length > 0; ) {
    const texts = await textsOf(tree, found);
    for (const [path, text] of texts) inputs.set(path, text);
    const tests = [...texts].flatMap(([path, text]) => readBy(path, text, inputs) ?? []);
    found = paths.filter((path) => !inputs.has(path) && tests.some((isRead) => isRead(path)));
  }
  return inputs;
}

function wordsOf(text: string): string[] {
  return (text.replace(/(^|\s)-[rc](?=\S)/g, ' ').match(/[\w./@+-]+/g) ?? []).map((word) => posix.normalize(word));
}

function endsWithAny(path: string, words: Set<string>): boolean {
  return path.split('/').some((_, index, parts) => words.has(parts.slice(index).join('/')));
}

/** Says which other files an input makes the install read. */
function readBy(path: string, text: string, inputs: Map<string, string>): ((other: string) => boolean) | undefined {
  const folder = posix.dirname(path);
  const beside = (words: string[]): Set<string> => new Set(words.map((word) => posix.join(folder, word)));
  const name = posix.basename(path);
  if (name === 'setup.py') {
    // It may put a path together from parts.
    const words = new Set(wordsOf(linesOf(text).join('\n')).flatMap((word) => word.split('/')));
    const listsFolder = /["']requirements(["']|\/[{%"'])|requirements[-_][{%]/.test(text);
    return (other) =>
      isRequirements(other) && (words.has(posix.basename(other)) || listsFolder) && !/^docs?\//.test(other);
  }
  if (name === 'pyproject.toml' || name === 'setup.cfg') {
    const lines = text.match(/\bfiles?\s*[=:]\s*(\[[^\]]*|.*(\n[ \t]+\S+$)*)/gm) ?? [];
    const files = beside(wordsOf(lines.join('\n')));
    return (other) => files.has(other) && (isRequirements(other) || /(req|dep)[^/]*\.(txt|in)$/.test(other));
  }
  if (name === 'package.json' || name === 'pnpm-workspace.yaml') {
    // npm links a folder, where the others copy it.
    const isCopied = inputs.has('yarn.lock') || inputs.has('pnpm-lock.yaml');
    const local = [...beside([...text.matchAll(/"file:([^"]+?)\/?"/g)].map(([, target = '']) => target))];
    const patches = /patch-package|patchedDependencies|"patch:/.test(text);
    return (other) =>
      (patches && /(^|\/)patches\/.*\.patch$/.test(other)) ||
      local.some((target) => other === target || (isCopied && other.startsWith(`${target}/`)));
  }
  if (!/\.(txt|in|pip)$/.test(name)) return undefined;
  const words = wordsOf(linesOf(text).join('\n'));
  const files = new Set([...beside(words), ...words.filter((word) => /\.(whl|gz|zip)$/.test(word))]);
  return (other) => files.has(other) && other.includes('.');
}

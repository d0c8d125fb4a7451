import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { parse } from 'smol-toml';
import { canonicalJson } from '../../../../shared/digest.ts';
import type { Snapshot } from '../../system/repository.ts';
import { cargoLockMeaning, cargoMeaning, goModMeaning, pomMeaning } from './compiled.ts';
import { installInputs, isOpaque } from './inputs.ts';
import { packageLockMeaning, packageMeaning, yamlMeaning } from './node.ts';
import { type IsAsked, lockMeaning, pyprojectMeaning, requirementsMeaning, setupCfgMeaning } from './python.ts';
import { setupScriptMeaning } from './setup-script.ts';
import { linesOf, omit } from './text.ts';

interface Context {
  path: string;
  isAsked: IsAsked;
  inputs: Map<string, string>;
}

/** The part of a file that decides what is installed. It throws where the file cannot be parsed. */
type Meaning = (text: string, context: Context) => unknown;

const MEANINGS: [name: RegExp, meaning: Meaning][] = [
  [/^pyproject\.toml$/, (text, { isAsked }) => pyprojectMeaning(text, isAsked)],
  [/^setup\.cfg$/, (text, { isAsked }) => setupCfgMeaning(text, isAsked)],
  [/^setup\.py$/, setupScriptMeaning],
  [/^((uv|poetry|pdm)\.lock|pylock.*\.toml)$/, lockMeaning],
  [/^Pipfile$/, (text) => omit(parse(text), /^scripts$/)],
  [/^Pipfile\.lock$/, (text) => omit(JSON.parse(text), /^_meta$/)],
  [/\.(txt|in|pip)$/, requirementsMeaning],
  [/^package\.json$/, (text, { path }) => packageMeaning(text, path.includes('/'))],
  [/^(package-lock|npm-shrinkwrap)\.json$/, packageLockMeaning],
  [/\.ya?ml$|^yarn\.lock$/, yamlMeaning],
  [/^\.(npm|yarn)rc$|^go\.sum$/, (text) => linesOf(text).sort()],
  [/^go\.(mod|work)$/, goModMeaning],
  [/^Cargo\.toml$/, cargoMeaning],
  [/^Cargo\.lock$/, cargoLockMeaning],
  [
    /^pom\.xml$/,
    (text, { inputs }) =>
      pomMeaning(
        text,
        [...inputs].flatMap(([path, pom]) => (/(^|\/)pom\.xml$/.test(path) ? pom : [])),
      ),
  ],
];

/**
 * What some commands would install from a tree: a digest for each file that has a say in it. A file that cannot be
 * parsed has its id for a digest, so any edit to it counts.
 */
export async function fingerprintOf(tree: Snapshot, commands: string[]): Promise<Map<string, string>> {
  const inputs = await installInputs(tree, commands);
  const script = [...commands, ...[...inputs].flatMap(([path, text]) => (/\.(txt|in)$/.test(path) ? text : []))];
  const words = new Set(script.join(' ').split(/[^\w.-]+/));
  const asksForAny = isOpaque(commands) || /\b(uv|poetry|pdm)\b/.test(commands.join(' '));
  const isAsked: IsAsked = (name) => asksForAny || words.has(name);
  const digests = tree.entries.flatMap(({ path, id }): [string, string][] => {
    const text = inputs.get(path);
    if (text === undefined) return [];
    const [, meaning] = MEANINGS.find(([name]) => name.test(posix.basename(path))) ?? [];
    if (!meaning) return [[path, id]];
    try {
      const read = (content: string): string => canonicalJson(meaning(content, { path, isAsked, inputs }));
      const found = read(text);
      // A file that holds only other settings is as good as none.
      return /\.(toml|cfg|txt)$/.test(path) && found === read('') ? [] : [[path, hash('sha256', found)]];
    } catch {
      return [[path, id]];
    }
  });
  return new Map(digests);
}

import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { toPlainText } from '../../../shared/text.ts';
import type { Snapshot } from '../system/repository.ts';

const REQUIREMENTS = /(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/.+)\.(txt|in)$/;
const MANIFESTS = [
  [
    'python',
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|Pipfile(\.lock)?|(poetry|uv|pdm)\.lock|pylock(\.[^/]+)?\.toml|environment\.ya?ml)$/,
  ],
  ['python', REQUIREMENTS],
  [
    'node',
    /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml|bun\.lockb?|\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js)$/,
  ],
  ['go', /(^|\/)go\.(mod|sum|work)$/],
  ['cargo', /(^|\/)(Cargo\.(toml|lock)|rust-toolchain(\.toml)?)$/],
  ['maven', /(^|\/)(pom\.xml|\.mvn\/(extensions\.xml|wrapper\/maven-wrapper\.properties)|\.java-version|\.sdkmanrc)$/],
] as const;
/** Manifests here belong to samples, and not to the project. */
const SAMPLES = /(^|\/)(examples?|fixtures?|__fixtures__|testdata|node_modules)\//;
const COMPILED =
  /\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|pxi|rs|f|f90|go|m|mm|cu|inc|hh)(\.in|\.tp)?$|(^|\/)(meson\.build|CMakeLists\.txt|binding\.gyp)$/;

/** High, so that it meets the lower bounds that a project's plugins put on it. */
const PRETENDED_VERSION = '999.0.0';
const VERSION_VARIABLES: [tool: RegExp, variable: string][] = [
  [/setuptools[-_]scm|hatch-vcs|flit[-_]scm/, 'SETUPTOOLS_SCM_PRETEND_VERSION'],
  [/pdm-backend/, 'PDM_BUILD_SCM_VERSION'],
  [/poetry-dynamic-versioning/, 'POETRY_DYNAMIC_VERSIONING_BYPASS'],
  [/uv-dynamic-versioning/, 'UV_DYNAMIC_VERSIONING_BYPASS'],
  [/\bpbr\b/, 'PBR_VERSION'],
];

/** Whether a file names packages to install: a manifest, a lock file or a requirements file. */
export function declaresDependencies(path: string): boolean {
  return toolchainOfManifest(path) !== undefined;
}

export function toolchainOfManifest(path: string): (typeof MANIFESTS)[number][0] | undefined {
  return SAMPLES.test(path) ? undefined : MANIFESTS.find(([, pattern]) => pattern.test(path))?.[0];
}

export function isRequirements(path: string): boolean {
  return REQUIREMENTS.test(path);
}

export function isCompiledSource(path: string): boolean {
  return COMPILED.test(path);
}

/** The text of a plain file in a tree, or undefined. */
export async function textIn(tree: Snapshot, path: string): Promise<string | undefined> {
  const entry = tree.entries.find((each) => each.path === path && each.mode.startsWith('100'));
  const [bytes] = entry ? await tree.read([entry]) : [];
  return bytes && toPlainText(legacyHookDecode(bytes));
}

/** The texts of those of the paths that a tree has. */
export async function textsOf(tree: Snapshot, paths: string[]): Promise<Map<string, string>> {
  const wanted = new Set(paths);
  const entries = tree.entries.filter(({ path, mode }) => wanted.has(path) && mode !== '160000');
  const texts = (await tree.read(entries)).map((bytes) => toPlainText(legacyHookDecode(bytes)));
  return new Map(entries.map(({ path }, index) => [path, texts[index] ?? '']));
}

/** A copy has no tags, so a build that takes its version from them is given one. */
export async function pretendedVersion(tree: Snapshot): Promise<Record<string, string>> {
  const texts = await Promise.all(['pyproject.toml', 'setup.py', 'setup.cfg'].map((path) => textIn(tree, path)));
  const used = VERSION_VARIABLES.filter(([tool]) => tool.test(texts.join('\n')));
  return Object.fromEntries(used.map(([, variable]) => [variable, PRETENDED_VERSION]));
}

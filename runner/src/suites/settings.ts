import { posix } from 'node:path';
import type { EnvironmentSpec, Suite } from '../../../shared/formats/suite.ts';
import { toPlainText } from '../../../shared/text.ts';
import { proposeEnvironment } from '../environments/propose.ts';
import { isWorkspaceMember, packageAround } from '../environments/workspaces.ts';
import { type ProposedSuite, proposeSuite, runnerOf } from '../runners/registry.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import type { Repository, Snapshot } from '../system/repository.ts';
import { decodeText } from '../system/text.ts';
import { parseSettingsFile } from '../tasks/parse.ts';
import { type SettingsFile, SUITE_SECONDS } from '../tasks/suite-file.ts';
import { installedIn, packageIn } from './package.ts';

export const SETTINGS = 'patchdesk.toml';

/** The flags that say how a repository's tests are run. Each replaces its setting in patchdesk.toml. */
export interface SuiteFlags {
  suite?: string;
  junitFrom?: string;
  seconds?: number;
  exclude?: string[];
  /** A ready image. */
  image?: string;
  baseImage?: string;
  install?: string[];
  /** On the host, nothing is installed. */
  isHost?: boolean;
}

/** Where in a clone the gate was started. */
export interface Place {
  /** From the repository's root, with a slash at its end. */
  prefix: string;
  /** Reads a file that is on the disk and in no commit of the change. */
  readUncommitted?(path: string): Promise<Buffer | undefined>;
}

/** How to run a tree's tests: by the flags, else by its patchdesk.toml, else by what its own files suggest. */
export async function chooseSuite(
  repository: Repository,
  tree: string,
  flags: SuiteFlags,
  place?: Place,
): Promise<{ suite: Suite; exclude?: string[] }> {
  const whole = await repository.snapshot(tree);
  const folder = packageAround(whole, place?.prefix ?? '');
  if (folder) notify(`Gating the package in ${folder}.`);
  const settings = await readSettings(whole, posix.join(folder ?? '', SETTINGS), place);
  const stated = flags.suite ?? settings.suite?.command;
  const proposed = await proposeFor(whole, folder, stated);
  const { command } = proposed;
  if (!command)
    throw new InputError(
      `Nothing in the project says how its tests run. Name the command with --suite, or in ${SETTINGS}.`,
    );
  if (!stated) notify(`Running the tests with: ${command}`);
  const junit = flags.junitFrom ?? settings.suite?.junit;
  const named = (flags.suite ? undefined : settings.suite?.runner) ?? proposed.runner;
  const runner = junit || runnerOf({ runner: named }) === runnerOf({}) ? undefined : named;
  const seconds = flags.seconds ?? settings.suite?.seconds ?? SUITE_SECONDS;
  const environment = chooseEnvironment(flags, settings.environment ?? proposed.environment);
  const exclude = [...(settings.project?.exclude ?? []), ...(flags.exclude ?? [])];
  const { protect, env, known_failures: knownFailures } = settings.suite ?? {};
  const found = { proposed: place && !stated ? ('own' as const) : undefined, folder };
  const suite = { command, ...found, runner, junit, knownFailures, protect, env, seconds, environment };
  return { suite, exclude: exclude.length > 0 ? exclude : undefined };
}

function chooseEnvironment({ isHost, image, baseImage, install }: SuiteFlags, usual: EnvironmentSpec): EnvironmentSpec {
  if (isHost) return usual;
  if (image && (baseImage ?? install))
    throw new InputError('--image is a ready image. To install on it, name it with --base-image.');
  if (image) return { image };
  return baseImage || install
    ? { base: baseImage ?? usual.base ?? usual.image, install: install ?? usual.install }
    : usual;
}

/** A member of a workspace is installed with the others, from the root. Any other package is installed in its folder. */
async function proposeFor(whole: Snapshot, folder: string | undefined, stated?: string): Promise<ProposedSuite> {
  const own = await proposeSuite(packageIn(whole, folder), stated);
  if (!folder) return own;
  const toolchain = (await isWorkspaceMember(whole, folder)) && runnerOf(own).toolchain;
  const shared = toolchain && (await proposeEnvironment(whole, toolchain));
  return { ...own, environment: shared || installedIn(own.environment, folder) };
}

async function readSettings(tree: Snapshot, path: string, place?: Place): Promise<SettingsFile> {
  const [committed] = await tree.read(tree.entries.filter((entry) => entry.path === path));
  const bytes = committed ?? (await place?.readUncommitted?.(path));
  if (!bytes) return {};
  if (!committed) notify(`Using ${path}, which is not committed yet, as the base has none.`);
  const name = committed ? `the base's ${path}` : path;
  return parseSettingsFile(name, toPlainText(decodeText(bytes, name)));
}

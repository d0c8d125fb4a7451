import type { EnvironmentSpec, Suite } from '../../../shared/formats/suite.ts';
import { toPlainText } from '../../../shared/text.ts';
import { proposeSuite, runnerOf } from '../runners/registry.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import type { Repository } from '../system/repository.ts';
import { decodeText } from '../system/text.ts';
import { parseSettingsFile } from '../tasks/parse.ts';
import { type SettingsFile, SUITE_SECONDS } from '../tasks/suite-file.ts';

const SETTINGS = 'patchdesk.toml';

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

/** How to run a tree's tests: by the flags, else by its patchdesk.toml, else by what its own files suggest. */
export async function chooseSuite(
  repository: Repository,
  tree: string,
  flags: SuiteFlags,
): Promise<{ suite: Suite; exclude?: string[] }> {
  const settings = await readSettings(repository, tree);
  const stated = flags.suite ?? settings.suite?.command;
  const proposed = await proposeSuite(await repository.snapshot(tree), stated);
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
  const { protect, known_failures: knownFailures } = settings.suite ?? {};
  const suite = { command, runner, junit, knownFailures, protect, seconds, environment };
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

async function readSettings(repository: Repository, tree: string): Promise<SettingsFile> {
  const [bytes] = await repository.read((await repository.list(tree)).filter(({ path }) => path === SETTINGS));
  const name = `the base's ${SETTINGS}`;
  return bytes ? parseSettingsFile(name, toPlainText(decodeText(bytes, name))) : {};
}

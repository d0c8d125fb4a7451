import { digestOf } from '../../../shared/digest.ts';
import type { EnvironmentSpec, Suite } from '../../../shared/formats/suite.ts';
import { toolchainOfManifest } from '../environments/dependencies.ts';
import { proposeEnvironment } from '../environments/propose.ts';
import { InputError } from '../system/errors.ts';
import { matcherOf } from '../system/patterns.ts';
import type { Snapshot } from '../system/repository.ts';
import { cargoTest } from './cargo/runner.ts';
import { exitStatus } from './exit-status.ts';
import { goTest } from './go/runner.ts';
import { junit } from './junit.ts';
import { maven } from './maven/runner.ts';
import { node } from './node/runner.ts';
import { python } from './python/runner.ts';
import type { TestRunner } from './runner.ts';

export const RUNNERS: TestRunner[] = [python, node, goTest, cargoTest, maven, junit, exitStatus];

/** A suite that names no runner is read from its JUnit file, or else by the Python reporters. */
export function runnerOf(suite: Pick<Suite, 'runner' | 'junit'>): TestRunner {
  const name = suite.runner ?? (suite.junit ? junit.name : python.name);
  const runner = RUNNERS.find((each) => each.name === name);
  if (runner) return runner;
  throw new InputError(`There is no runner "${name}". Use one of: ${RUNNERS.map((each) => each.name).join(', ')}.`);
}

/** The digest of what reads a suite's results. */
export function harnessOf(suite: Pick<Suite, 'runner' | 'junit'>): Promise<string> {
  const runner = runnerOf(suite);
  return digestOf([runner.name, runner.version()]);
}

export interface ProposedSuite {
  /** Absent where the project does not say how its tests run. */
  command?: string;
  runner?: string;
  environment: EnvironmentSpec;
}

/** Proposes how to install and test a project, from its own files. `stated` is a command that the user gave. */
export async function proposeSuite(project: Snapshot, stated?: string): Promise<ProposedSuite> {
  const ranked = byTestFiles(project);
  for (const runner of ranked) {
    const command = stated ? (await runner.isRunBy(stated, project)) && stated : await runner.recognise(project);
    if (command) return { command, runner: runner.name, environment: await environmentFor(project, [runner], runner) };
  }
  return { command: stated, runner: exitStatus.name, environment: await environmentFor(project, ranked) };
}

/** Where a project has several languages, the one with the most test files comes first, then one with a manifest. */
function byTestFiles({ entries }: Snapshot): TestRunner[] {
  const declared = new Set(
    entries.flatMap(({ path }) => (path.includes('/') ? [] : (toolchainOfManifest(path) ?? []))),
  );
  const counts = new Map(
    RUNNERS.map((runner) => {
      const isTest = matcherOf(runner.files.tests.filter((pattern) => pattern.includes('*')));
      const isDeclared = runner.toolchain !== undefined && declared.has(runner.toolchain);
      return [runner, entries.filter(({ path }) => isTest(path)).length * 2 + Number(isDeclared)];
    }),
  );
  return RUNNERS.toSorted((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
}

async function environmentFor(project: Snapshot, among: TestRunner[], runner?: TestRunner): Promise<EnvironmentSpec> {
  for (const toolchain of new Set(among.flatMap((each) => each.toolchain ?? []))) {
    const environment = await proposeEnvironment(project, toolchain);
    const more = (await runner?.needs?.(project)) ?? [];
    if (environment) return { ...environment, install: [...(environment.install ?? []), ...more] };
  }
  return {};
}

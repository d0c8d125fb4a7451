import * as z from 'zod';
import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import { jsonIn } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn } from './dependencies.ts';
import { proposePython } from './python.ts';

export { declaresDependencies } from './dependencies.ts';

/** `command` is absent where the project names no runner that we know. */
export interface SuiteProposal {
  environment: EnvironmentSpec;
  command?: string;
  junit?: string;
}

const REPORT = 'patchdesk-junit.xml';
const NODE_VERSIONS = [22, 24];
const GOTESTSUM = 'gotest.tools/gotestsum@v1.12.0';
const OLDEST_GO_MINOR = 22;

const Table = z.record(z.string(), z.unknown()).catch({});
const Manifest = z.object({
  dependencies: Table,
  devDependencies: Table,
  scripts: z.object({ test: z.string() }).catch({ test: '' }),
  engines: z.object({ node: z.string() }).catch({ node: '' }),
  packageManager: z.string().catch(''),
});
type Manifest = z.infer<typeof Manifest>;

/**
 * Proposes how to install and test a project, from its own files. Where several languages are present, the one
 * with the most test files is taken.
 */
export async function proposeSuite(start: Snapshot): Promise<SuiteProposal> {
  const count = (pattern: RegExp): number => start.entries.filter(({ path }) => pattern.test(path)).length;
  const languages = [
    { propose: proposePython, tests: count(/(^|\/)(test[^/]*|[^/]*_tests?)\.py$/) },
    { propose: proposeNode, tests: count(/(\.(test|spec)|(^|\/)(tests?|__tests__)\/.*)\.[cm]?[jt]sx?$/) },
    { propose: proposeGo, tests: count(/_test\.go$/) },
  ];
  for (const { propose } of languages.sort((a, b) => b.tests - a.tests)) {
    const proposal = await propose(start);
    if (proposal) return proposal;
  }
  return { environment: {} };
}

async function proposeNode(start: Snapshot): Promise<SuiteProposal | undefined> {
  const text = await textIn(start, 'package.json');
  if (text === undefined) return undefined;
  const manifest = Manifest.safeParse(jsonIn(text)).data;
  if (!manifest) throw new InputError('package.json is not a JSON object. Mend it, or write [environment] yourself.');
  const least = Number(/\d+/.exec(manifest.engines.node)?.[0] ?? 0);
  const isPinned = least > 0 && !/>|\|\|/.test(manifest.engines.node);
  const version = isPinned ? least : (NODE_VERSIONS.find((each) => each >= least) ?? least);
  const { command, more = [] } = nodeRunner(manifest);
  const environment = { base: `node:${version}-slim`, install: [await nodeInstall(start, manifest), ...more] };
  return command ? { environment, command, junit: REPORT } : { environment };
}

async function nodeInstall(start: Snapshot, { packageManager }: Manifest): Promise<string> {
  const has = (name: string): boolean => start.entries.some(({ path }) => path === name);
  if (has('pnpm-lock.yaml')) {
    const format = /^lockfileVersion: '?(\d+)/.exec((await textIn(start, 'pnpm-lock.yaml')) ?? '')?.[1] ?? '';
    const version = /^pnpm@(\d[\w.-]*)/.exec(packageManager)?.[1] ?? { 5: '7', 6: '8' }[format] ?? '10';
    return `npx --yes pnpm@${version} install --frozen-lockfile`;
  }
  if (has('yarn.lock')) {
    const version = /^yarn@([2-9][\w.-]*)/.exec(packageManager)?.[1];
    if (!version) return 'npx --yes yarn@1 install --frozen-lockfile';
    return `YARN_NODE_LINKER=node-modules npx --yes --package @yarnpkg/cli-dist@${version} yarn install --immutable`;
  }
  return `npm ${has('package-lock.json') || has('npm-shrinkwrap.json') ? 'ci' : 'install'} --no-audit --no-fund`;
}

function nodeRunner({ scripts, dependencies, devDependencies }: Manifest): { command?: string; more?: string[] } {
  const has = (name: string): boolean => name in dependencies || name in devDependencies;
  const runner = /\b(vitest|jest)\b|\s--test\b/.exec(scripts.test)?.[0].trim() ?? ['vitest', 'jest'].find(has);
  if (runner === 'vitest') {
    return { command: `node_modules/.bin/vitest run --reporter=default --reporter=junit --outputFile.junit=${REPORT}` };
  }
  if (runner === 'jest') {
    const settings = `JEST_JUNIT_OUTPUT_FILE=${REPORT} JEST_JUNIT_ADD_FILE_ATTRIBUTE=true JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true`;
    return {
      command: `NODE_PATH="$HOME/node_modules" ${settings} node_modules/.bin/jest --ci --reporters=default --reporters=jest-junit`,
      // It goes outside the project, so that the project's own packages stay as they are locked.
      more: has('jest-junit') ? [] : ['npm install --prefix "$HOME" --no-audit --no-fund jest-junit@16'],
    };
  }
  const step = scripts.test.split('&&').find((each) => /\s--test(\s|$)/.test(each));
  if (!step) return {};
  const reporter = `--test --test-reporter=junit --test-reporter-destination=${REPORT}`;
  const plain = step.trim().replace(/ --test-reporter(-destination)?[= ]\S+/g, '');
  return { command: `PATH="$PWD/node_modules/.bin:$PATH" ${plain.replace(/--test(?=\s|$)/, reporter)}` };
}

async function proposeGo(start: Snapshot): Promise<SuiteProposal | undefined> {
  const text = await textIn(start, 'go.mod');
  if (text === undefined) return undefined;
  const minor = Math.max(OLDEST_GO_MINOR, Number(/^go 1\.(\d+)/m.exec(text)?.[1] ?? 0));
  // Compiling the tests once, without running any, leaves Go's build cache warm.
  const install = [
    `GOBIN=/usr/local/bin go install ${GOTESTSUM}`,
    'go mod download',
    "go test -run '^$' ./... || true",
  ];
  return {
    environment: { base: `golang:1.${minor}`, install },
    command: `gotestsum --junitfile ${REPORT} -- -count=1 ./...`,
    junit: REPORT,
  };
}

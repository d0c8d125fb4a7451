import { type Manifest, manifestOf } from '../../environments/node.ts';
import { attachJunit } from '../junit.ts';
import type { TestRunner } from '../runner.ts';

const REPORT = 'patchdesk-junit.xml';
const TESTS = ['*.test.*', '*.spec.*', '__tests__', '__snapshots__', '__mocks__'];

function has({ dependencies, devDependencies }: Manifest, name: string): boolean {
  return name in dependencies || name in devDependencies;
}

function runnerIn(manifest: Manifest): string | undefined {
  const named = /\b(vitest|jest)\b|\s--test\b/.exec(manifest.scripts.test)?.[0].trim();
  return named ?? ['vitest', 'jest'].find((name) => has(manifest, name));
}

function throughJunit(name: string, settings: string[], commandOf: (manifest: Manifest) => string | false): TestRunner {
  return {
    name,
    toolchain: 'node',
    canSelect: false,
    files: { tests: TESTS, settings, shadows: ['node_modules', '/.npmrc'] },
    async recognise(project) {
      const manifest = await manifestOf(project);
      return (manifest && commandOf(manifest)) || undefined;
    },
    isRunBy: async () => false,
    version: () => '1',
    attach: (job) => attachJunit(job, REPORT),
  };
}

export const vitest = throughJunit(
  'vitest',
  ['vitest.*', 'vite.config.*'],
  (manifest) =>
    runnerIn(manifest) === 'vitest' &&
    `node_modules/.bin/vitest run --reporter=default --reporter=junit --outputFile.junit=${REPORT}`,
);

const JEST_SETTINGS = `JEST_JUNIT_OUTPUT_FILE=${REPORT} JEST_JUNIT_ADD_FILE_ATTRIBUTE=true JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true`;

export const jest: TestRunner = {
  ...throughJunit(
    'jest',
    ['jest.*'],
    (manifest) =>
      runnerIn(manifest) === 'jest' &&
      `NODE_PATH="$HOME/node_modules" ${JEST_SETTINGS} node_modules/.bin/jest --ci --reporters=default --reporters=jest-junit`,
  ),
  async needs(project) {
    const manifest = await manifestOf(project);
    // It goes outside the project, so that the project's own packages stay as they are locked.
    return manifest && has(manifest, 'jest-junit')
      ? []
      : ['npm install --prefix "$HOME" --no-audit --no-fund jest-junit@16'];
  },
};

export const nodeTest = throughJunit('node:test', ['.mocharc*'], ({ scripts }) => {
  const step = scripts.test.split('&&').find((each) => /\s--test(\s|$)/.test(each));
  if (!step) return false;
  const reporter = `--test --test-reporter=junit --test-reporter-destination=${REPORT}`;
  const plain = step.trim().replace(/ --test-reporter(-destination)?[= ]\S+/g, '');
  return `PATH="$PWD/node_modules/.bin:$PATH" ${plain.replace(/--test(?=\s|$)/, reporter)}`;
});

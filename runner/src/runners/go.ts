import { attachJunit } from './junit.ts';
import type { TestRunner } from './runner.ts';

const REPORT = 'patchdesk-junit.xml';

export const goTest: TestRunner = {
  name: 'go',
  toolchain: 'go',
  canSelect: false,
  files: { tests: ['*_test.go', 'testdata'], settings: [] },
  needs: async () => ['GOBIN=/usr/local/bin go install gotest.tools/gotestsum@v1.12.0'],
  recognise: async ({ entries }) =>
    entries.some(({ path }) => path === 'go.mod') ? `gotestsum --junitfile ${REPORT} -- -count=1 ./...` : undefined,
  isRunBy: async () => false,
  version: () => '1',
  attach: (job) => attachJunit(job, REPORT),
};

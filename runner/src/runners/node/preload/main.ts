// Every Node process of the test command loads this file, through NODE_OPTIONS. It joins the runner that starts there.
import { isMainThread, workerData } from 'node:worker_threads';
import { joinAva } from './ava.ts';
import { addAvaControl } from './ava-control.ts';
import { addControl } from './control.ts';
import { startCoverage } from './coverage.ts';
import { hidePreload, passPreloadOn } from './hooks.ts';
import { joinJest } from './jest.ts';
import { joinMocha } from './mocha.ts';
import { joinNodeTest } from './node-test.ts';
import { reportOwnFile, TEST_FILE } from './node-test-file.ts';
import { joinOtherSteps } from './other-steps.ts';
import { watchReads } from './reads.ts';
import { NOTES, Run } from './run.ts';
import { programPath, shared } from './settings.ts';
import { joinVitest } from './vitest.ts';

const program = programPath();
shared.addControl = addControl;
// node:test gives each test file a process, and AVA a thread.
startCoverage(program, process.env[TEST_FILE] ?? workerData?.options?.file);

if (process.env[NOTES] !== undefined) {
  // This is a worker of a runner that reports.
  if (isMainThread && process.env[TEST_FILE] !== undefined) reportOwnFile();
  hidePreload();
  delete process.env[NOTES];
  watchReads();
  // Its modules load only once Node has begun the worker's own.
  process.nextTick(() => addAvaControl().catch(() => {}));
} else if (Run.isFree && isMainThread) {
  joinOtherSteps(program);
  passPreloadOn();
  watchReads();
  joinVitest(program);
  joinAva(program);
  joinJest();
  joinMocha();
  joinNodeTest(program);
}

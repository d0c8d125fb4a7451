import type { TestRunner } from './runner.ts';

/** A command that gives no report. Its exit status is the one check. */
export const exitStatus: TestRunner = {
  name: 'exit-status',
  canSelect: false,
  files: { tests: [], settings: [] },
  recognise: async () => undefined,
  isRunBy: async () => false,
  version: () => '1',
  attach: async ({ command }) => ({
    command,
    read: () => ({ reporter: null, finished: false, control: null }),
  }),
};

import type { TestStatus } from '../../../../../shared/formats/suite.ts';
import { afterRequire } from './hooks.ts';
import { Run } from './run.ts';
import {
  escaped,
  filesLeftOut,
  fullNamePattern,
  isMeasured,
  leavesOutFiles,
  noteFloor,
  OUTSIDE,
  waivesFloors,
} from './selection.ts';
import { ownFile, pathOf, root, settings, shared } from './settings.ts';

interface Configs {
  globalConfig: { reporters?: unknown[]; listTests?: boolean; testNamePattern?: string; coverageThreshold?: object };
  configs: { setupFilesAfterEnv: string[]; testPathIgnorePatterns: string[] }[];
}

interface JestTest {
  path: string;
  context: { config: object };
}

interface FileResult {
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failing?: boolean;
    duration?: number | null;
    failureMessages: string[];
  }[];
  testExecError?: unknown;
  failureMessage?: string | null;
}

/** Jest has no flag that adds a reporter to the project's own, so ours is added to the settings that it has read. */
export function joinJest(): void {
  afterRequire((exports, request, parent) => {
    if (request !== 'jest-config' || !parent.includes('/@jest/core/')) return exports;
    const original = exports as { readConfigs(...values: unknown[]): Promise<Configs> };
    const readConfigs = async (...values: unknown[]): Promise<Configs> => {
      const read = await original.readConfigs(...values);
      const isRun =
        !read.globalConfig.listTests && !process.argv.some((word) => /^--(clearCache|showConfig)$/.test(word));
      const run = isRun ? Run.claim('jest') : undefined;
      return run ? withReporter(read, run) : read;
    };
    return { ...original, __esModule: true, readConfigs };
  });
}

function withReporter(read: Configs, run: Run): Configs {
  const pattern = fullNamePattern();
  if (read.globalConfig.coverageThreshold) noteFloor();
  const configs = read.configs.map((config) => ({
    ...config,
    setupFilesAfterEnv: [ownFile('jest-control.cjs'), ...config.setupFilesAfterEnv],
    testPathIgnorePatterns: [...config.testPathIgnorePatterns, ...ignoredFiles()],
  }));
  shared.Reporter = reporterFor(run, configs);
  const globalConfig = {
    ...read.globalConfig,
    reporters: [...(read.globalConfig.reporters ?? [['default', {}]]), [ownFile('jest-reporter.cjs'), {}]],
    bail: 0,
    ...(pattern && { testNamePattern: pattern }),
    ...(leavesOutFiles() && { passWithNoTests: true }),
    ...(waivesFloors() && { coverageThreshold: undefined }),
    ...(isMeasured && { collectCoverage: false }),
  };
  return { ...read, globalConfig, configs };
}

function ignoredFiles(): string[] {
  const anyOf = (paths: string[]): string => `${escaped(root)}/(?:${paths.map(escaped).join('|')})$`;
  const [{ files }, leftOut] = [settings.selection, filesLeftOut()];
  return [
    ...[files, settings.named].flatMap((paths) => (paths ? `^(?!${anyOf(paths)})` : [])),
    ...(leftOut.length > 0 ? [`^${anyOf(leftOut)}`] : []),
  ];
}

function reporterFor(run: Run, configs: object[]): unknown {
  const waiting: [JestTest, FileResult][] = [];
  return class {
    onTestResult(test: JestTest, result: FileResult): void {
      // Several projects may run one file. Its tests are then namesakes, and are numbered in the projects' order.
      if (configs.length > 1) waiting.push([test, { ...result, testResults: [...result.testResults] }]);
      else reportFile(run, test, result);
    }

    onRunComplete(_: unknown, { wasInterrupted }: { wasInterrupted: boolean }): void {
      const placeOf = ([test]: [JestTest, FileResult]): number => configs.indexOf(test.context.config);
      for (const [test, result] of waiting.sort((a, b) => placeOf(a) - placeOf(b))) reportFile(run, test, result);
      run.release(!wasInterrupted);
    }

    getLastError(): void {}
  };
}

function reportFile(run: Run, test: JestTest, { testResults, testExecError, failureMessage }: FileResult): void {
  const path = pathOf(test.path);
  for (const { ancestorTitles, title, status, failing, duration, failureMessages } of testResults) {
    const good: TestStatus = status !== 'passed' ? 'skipped' : failing ? 'xfailed' : 'passed';
    run.report({
      path,
      titles: [...ancestorTitles, title],
      status: status === 'failed' ? 'failed' : good,
      ms: duration ?? 0,
      error: failureMessages.join('\n').replace(/\n\s+at .*(node_modules|\bnode:|<anonymous>\)).*/g, ''),
    });
  }
  if (!testExecError) return;
  const error = failureMessage ?? testExecError;
  if (testResults.length === 0) run.broken(path, error);
  else run.report({ path, titles: [OUTSIDE], status: 'failed', error });
}

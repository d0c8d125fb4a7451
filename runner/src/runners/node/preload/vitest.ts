import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { TestStatus } from '../../../../../shared/formats/suite.ts';
import type { Offer } from '../../offer.ts';
import { noteUnseen } from './coverage.ts';
import { SHARED } from './protocol.ts';
import { Run, textOf } from './run.ts';
import {
  fullNamePattern,
  HOOK,
  isMeasured,
  leavesOutFiles,
  noteFloor,
  OUTSIDE,
  selectsFile,
  waivesFloors,
} from './selection.ts';
import { ownFile, pathOf, shared } from './settings.ts';
import { takeOffer } from './stay.ts';
import { addReporter, onlyPrints, restoreReporters, type WithReporters } from './vitest-reporters.ts';
import { type Stayer, stayIfSafe } from './vitest-stay.ts';

interface Task {
  id: string;
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: Task[];
  result?: { state: string; duration?: number; pending?: boolean; errors?: unknown[] };
}

interface FileTask extends Task {
  filepath: string;
  projectName?: string;
}

interface Config {
  bail?: number;
  setupFiles: string[];
  passWithNoTests?: boolean;
  browser?: { enabled?: boolean };
  pool?: string;
  isolate?: boolean;
  poolOptions?: Record<string, { isolate?: boolean } | undefined>;
  coverage?: { enabled?: boolean; thresholds?: unknown };
  inspector?: { openInMainProcess?: boolean };
}

/** A file to run: an object from Vitest 3 on, and a pair before. */
type Specification = { moduleId?: string; 1?: string };

interface Vitest {
  config: Config;
  configOverride: { testNamePattern?: RegExp };
  projects: { config: Config }[];
  coverageProvider?: { options?: { thresholds?: unknown } };
  runFiles(specifications: Specification[], ...rest: unknown[]): Promise<unknown>;
}

/** The tests that were skipped as declared. Vitest later gives the same mode to those that a failed hook kept from running. */
const declaredSkips = new Set<string>();

const OTHER_COMMANDS = ['bench', 'list', 'init', 'doctor', 'complete', '--version', '-v', '--help', '-h'];

export function joinVitest(program: string): void {
  const home = /^(.*\/vitest)\/(vitest\.mjs|dist\/cli\.js)$/.exec(program)?.[1];
  if (!home || OTHER_COMMANDS.includes(process.argv[2] ?? '')) return;
  // The settings and the global setup may start programs, so the channel is taken before they load.
  const run = Run.claim('vitest') as Run;
  const { version } = JSON.parse(readFileSync(`${home}/package.json`, 'utf8'));
  const isJoined = Number.parseInt(version, 10) >= 5;
  const hasOwn = process.argv.some((word) => /^--reporters?(=|$)/.test(word));
  const Reporter = reporterFor(run, home, hasOwn || isJoined, takeOffer());
  if (isJoined) {
    addReporter(home, new Reporter());
    return;
  }
  const flags = [...(hasOwn ? [] : ['--reporter=default']), `--reporter=${ownFile('vitest-reporter.mjs')}`];
  const end = process.argv.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
  shared.Reporter = Reporter;
}

function reporterFor(run: Run, home: string, keepsReporters: boolean, offer?: Offer): new () => object {
  const reported = new Set<FileTask>();
  let hasOneProject = true;
  let hasEnded = false;
  const report = (file: FileTask): void => {
    if (!reported.has(file)) reportFile(run, file);
    reported.add(file);
  };
  const end = (files: FileTask[], errors: unknown[], isFinished: boolean): void => {
    if (hasEnded) return;
    hasEnded = true;
    // Several projects may run one file. Its tests are then namesakes, and are numbered by the projects' names.
    for (const file of [...files].sort((a, b) => `${a.projectName}`.localeCompare(`${b.projectName}`))) report(file);
    for (const error of errors) {
      const file = (error as { VITEST_TEST_PATH?: string } | null)?.VITEST_TEST_PATH;
      run.report({ path: file ? pathOf(file) : '', titles: [OUTSIDE], status: 'failed', error });
    }
    run.release(isFinished);
  };
  return class {
    async onInit(vitest: Vitest & WithReporters & Stayer): Promise<void> {
      hasOneProject = vitest.projects.length === 1;
      prepare(vitest, (config) => controlFile(run, home, config));
      if (!keepsReporters) await restoreReporters(vitest, home);
      if (!offer || !vitest.reporters.every((each) => each === this || onlyPrints(each))) return;
      stayIfSafe(vitest, offer, run, () => {
        reported.clear();
        declaredSkips.clear();
        hasEnded = false;
        run.begin('vitest');
        chooseTests(vitest);
      });
    }

    onTestModuleCollected({ task }: { task: FileTask }): void {
      noteSkips(task);
    }

    /** The same before version 3. */
    onCollected(files: FileTask[] = []): void {
      for (const file of files) noteSkips(file);
    }

    onTestModuleEnd({ task }: { task: FileTask }): void {
      if (hasOneProject) report(task);
    }

    onTestRunEnd(modules: { task: FileTask }[], errors: unknown[], reason: string): void {
      end(
        modules.map(({ task }) => task),
        errors,
        reason !== 'interrupted',
      );
    }

    /** The only end that Vitest reports before version 3. */
    onFinished(files: FileTask[] = [], errors: unknown[] = []): void {
      end(files, errors, true);
    }
  };
}

function controlFile(run: Run, home: string, { isolate, pool = '', poolOptions }: Config): string {
  const sharesModules = isolate === false || poolOptions?.[pool]?.isolate === false;
  const path = ownFile(`vitest-control-${run.name}-${sharesModules}.mjs`);
  const from = JSON.stringify(pathToFileURL(`${home}/dist/index.js`).href);
  const call = `process[Symbol.for('${SHARED}')]?.addControl(vitest, ${sharesModules});`;
  writeFileSync(path, `import * as vitest from ${from};\n${call}\n`);
  return path;
}

function chooseTests(vitest: Vitest): void {
  const pattern = fullNamePattern();
  if (pattern) vitest.configOverride.testNamePattern = new RegExp(pattern);
  else delete vitest.configOverride.testNamePattern;
  if (leavesOutFiles()) vitest.config.passWithNoTests = true;
}

function prepare(vitest: Vitest, controlFor: (config: Config) => string): void {
  chooseTests(vitest);
  for (const config of new Set([vitest, ...vitest.projects].map((each) => each.config))) {
    config.bail = 0;
    const runsInNode = !config.browser?.enabled && /^(forks|threads)$/.test(config.pool ?? '');
    if (runsInNode) config.setupFiles = [controlFor(config), ...config.setupFiles];
    else noteUnseen();
    // V8 keeps one set of counts, and whoever takes them clears them.
    if (isMeasured && config.coverage) config.coverage.enabled = false;
    // Vitest 5 gives its scripts their source maps only for a debugger.
    if (isMeasured && config.inspector) config.inspector.openInMainProcess = true;
  }
  const { runFiles } = vitest;
  vitest.runFiles = function (specifications, ...rest) {
    if (this.config.coverage?.enabled && this.config.coverage.thresholds) noteFloor();
    for (const options of waivesFloors() ? [this.config.coverage, this.coverageProvider?.options] : []) {
      if (options) options.thresholds = undefined;
    }
    const chosen = specifications.filter((each) => selectsFile(pathOf(each.moduleId ?? each[1] ?? '')));
    return runFiles.call(this, chosen, ...rest);
  };
}

function reportFile(run: Run, file: FileTask): void {
  const path = pathOf(file.filepath);
  const errorsOf = ({ result }: Task): string => (result?.errors ?? []).map(textOf).join('\n');
  const visit = (task: Task, titles: string[], inherited: string): void => {
    const error = errorsOf(task);
    if (task.tasks) {
      for (const inner of task.tasks) visit(inner, [...titles, inner.name], error || inherited);
      if (error) run.report({ path, titles: [...titles, HOOK], status: 'failed', error });
    } else {
      const status = statusOf(task, inherited !== '');
      run.report({
        path,
        titles,
        status,
        ms: task.result?.duration,
        error: error || inherited || 'The test never ended.',
      });
    }
  };
  if (isInSource(file.filepath)) run.send({ kind: 'inline', path });
  if (!file.tasks?.length && file.result?.state === 'fail') run.broken(path, errorsOf(file));
  else visit(file, [], '');
}

function noteSkips({ id, mode, tasks = [] }: Task, isInSkipped = false): void {
  const isSkipped = isInSkipped || mode === 'skip' || mode === 'todo';
  if (isSkipped) declaredSkips.add(id);
  for (const task of tasks) noteSkips(task, isSkipped);
}

function statusOf({ id, mode, result, fails }: Task, isBelowFailure: boolean): TestStatus {
  if (result?.state === 'pass') return fails ? 'xfailed' : 'passed';
  if (result?.state === 'fail') return 'failed';
  if (declaredSkips.has(id) || result?.pending) return 'skipped';
  return /^(skip|todo)$/.test(result?.state ?? mode) && !isBelowFailure ? 'skipped' : 'failed';
}

function isInSource(file: string): boolean {
  try {
    return !/\.(test|spec)\.\w+$/.test(file) && readFileSync(file, 'utf8').includes('import.meta.vitest');
  } catch {
    // A plugin can give tests that stand in no file.
    return false;
  }
}

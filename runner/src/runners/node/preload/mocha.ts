import { resolve } from 'node:path';
import { assertionsWork } from './control.ts';
import { takeCoverage } from './coverage.ts';
import { afterRequire, hidePreload } from './hooks.ts';
import { type Result, Run } from './run.ts';
import { HOOK, idOf, leavesOutFiles, OUTSIDE, selects, selectsFile } from './selection.ts';
import { pathOf } from './settings.ts';

interface Runnable {
  type?: string;
  file?: string;
  duration?: number;
  parent?: Suite;
  titlePath(): string[];
}

interface Suite {
  file?: string;
  tests?: Runnable[];
  suites?: Suite[];
  on(event: 'pre-require', listener: (context: unknown, file: string) => void): void;
  addTest(test: Runnable): void;
  bail(isOn: boolean): void;
}

interface Runner {
  total?: number;
  on(event: string, listener: (test: Runnable, error?: unknown) => void): Runner;
  run(done: (failures: number) => void): void;
}

interface Mocha {
  files: string[];
  suite: Suite;
  options: { parallel?: boolean; bail?: boolean; failZero?: boolean; dryRun?: boolean };
  loadFiles(...values: unknown[]): unknown;
  loadFilesAsync(...values: unknown[]): Promise<unknown>;
  run(done?: (failures: number) => void): Runner;
}

interface MochaClass {
  prototype: Mocha;
  Suite: new (title: string) => Suite;
  Test: new (title: string, body: () => void) => Runnable;
  Runner: new (suite: Suite) => Runner;
}

const fileOf = ({ file, parent }: Runnable): string => {
  const found = file ?? parent?.file;
  return found ? pathOf(resolve(found)) : '';
};

/** Mocha takes one reporter, which stays the project's. Ours listens to the same events of the runner. */
export function joinMocha(): void {
  const joined = new Set<unknown>();
  afterRequire((exports, request) => {
    const found = exports as MochaClass | undefined;
    if (/mocha(\.c?js)?$/.test(request) && found?.prototype?.loadFiles && !joined.has(found)) {
      joined.add(found);
      join(found);
    }
    return exports;
  });
}

function join(Mocha: MochaClass): void {
  const { loadFilesAsync, run: runTests } = Mocha.prototype;
  const sessions = new Map<Mocha, Session | undefined>();
  const sessionOf = (mocha: Mocha): Session | undefined => {
    if (!sessions.has(mocha)) {
      const run = Run.claim('mocha');
      sessions.set(mocha, run && new Session(run, mocha));
    }
    return sessions.get(mocha);
  };
  Mocha.prototype.loadFilesAsync = function (...values) {
    const session = sessionOf(this);
    return loadFilesAsync.apply(this, values).then(
      () => session?.loaded(),
      (error) => {
        session?.failedToLoad(error);
        throw error;
      },
    );
  };
  Mocha.prototype.run = function (done) {
    const session = sessionOf(this);
    if (!session) return runTests.call(this, done);
    const runner = runTests.call(this, (failures) => {
      runControlTest(Mocha, (status) => {
        session.end(status);
        done?.(failures);
      });
    });
    session.listenTo(runner);
    return runner;
  };
}

/** It has a runner of its own, so the project's hooks, reporter and exit status never meet it. */
function runControlTest({ Suite, Test, Runner }: MochaClass, done: (status: string) => void): void {
  const suite = new Suite('');
  suite.addTest(
    new Test('control', () => {
      if (assertionsWork()) throw new Error('The control test fails, as it must.');
    }),
  );
  new Runner(suite).run((failures) => done(failures > 0 ? 'failed' : 'passed'));
}

class Session {
  private loading = '';
  private running: string | undefined;
  private readonly reported = new Set<Runnable>();
  private readonly failedHooks: [Suite, unknown][] = [];

  constructor(
    private readonly run: Run,
    private readonly mocha: Mocha,
  ) {
    const { options, suite } = mocha;
    if (!options.parallel) hidePreload();
    options.bail = false;
    suite.bail(false);
    if (leavesOutFiles()) options.failZero = false;
    // In one process, any file may set up the others, by a root hook or a global. So all are loaded.
    if (options.parallel) mocha.files = mocha.files.filter((file) => selectsFile(pathOf(resolve(file))));
    suite.on('pre-require', (_, file) => {
      this.loading = pathOf(resolve(file));
    });
  }

  /** Takes out the tests that were not chosen. */
  loaded(suite = this.mocha.suite): void {
    suite.tests = suite.tests?.filter((test) => selects(fileOf(test), idOf(fileOf(test), test.titlePath())));
    for (const inner of suite.suites ?? []) this.loaded(inner);
  }

  failedToLoad(error: unknown): void {
    this.run.broken(this.loading, error);
    this.run.release(false);
  }

  listenTo(runner: Runner): void {
    if (runner.total) this.run.send({ kind: 'plan', total: runner.total });
    const enter = ({ file }: Runnable): void => {
      if (file !== this.running) takeCoverage(this.running && resolve(this.running), true);
      this.running = file;
    };
    runner
      .on('suite', enter)
      .on('test', enter)
      .on('end', () => enter({} as Runnable));
    runner.on('pass', (test) => this.report(test, this.mocha.options.dryRun ? 'skipped' : 'passed'));
    runner.on('pending', (test) => this.report(test, 'skipped'));
    runner.on('fail', (failed, error) => {
      if (failed.type === 'test') return this.report(failed, 'failed', error);
      const titles = failed.type === 'hook' ? [...failed.titlePath().slice(0, -1), HOOK] : [OUTSIDE];
      this.run.report({ path: fileOf(failed), titles, status: 'failed', error });
      if (failed.type === 'hook' && failed.parent) this.failedHooks.push([failed.parent, error]);
    });
  }

  end(control: string): void {
    for (const [suite, error] of this.failedHooks) this.failUnreached(suite, error);
    this.run.send({ kind: 'control', status: control });
    this.run.release(true);
    process.on('uncaughtExceptionMonitor', (error) => {
      this.run.report({ path: '', titles: [OUTSIDE], status: 'failed', error });
    });
  }

  /** Mocha says nothing of the tests that a failed hook kept from running. */
  private failUnreached(suite: Suite, error: unknown): void {
    const names = new Set([...this.reported].map((test) => idOf(fileOf(test), test.titlePath())));
    const isUnreached = (test: Runnable): boolean => !names.has(idOf(fileOf(test), test.titlePath()));
    for (const test of testsIn(suite).filter(isUnreached)) {
      this.report(test, (test as { isPending?(): boolean }).isPending?.() ? 'skipped' : 'failed', error);
    }
  }

  /** A test can fail after it has passed, as when it calls `done` twice. */
  private report(test: Runnable, status: Result['status'], error?: unknown): void {
    const result = { path: fileOf(test), titles: test.titlePath(), status, ms: test.duration, error };
    if (this.reported.has(test)) this.run.amend(result);
    else this.run.report(result);
    this.reported.add(test);
  }
}

function testsIn({ tests = [], suites = [] }: Suite): Runnable[] {
  return [...tests, ...suites.flatMap(testsIn)];
}

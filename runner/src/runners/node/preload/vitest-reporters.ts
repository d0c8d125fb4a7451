import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

interface Reporter {
  onInit?(vitest: unknown): unknown;
}

type ReporterClass = new (options: unknown) => Reporter;
type Entry = string | [name: string, options?: unknown] | Reporter;

interface Server {
  config: { root: string; test?: { reporters?: Entry | Entry[] } };
}

export interface WithReporters {
  reporters: Reporter[];
  vite?: Server;
  /** The name of `vite` before version 3. */
  server: Server;
  import?(id: string): Promise<{ default: ReporterClass }>;
  runner: { executeId(id: string): Promise<{ default: ReporterClass }> };
}

/** These only print, as the default one does in their place. */
const PRINTING = /^(default|basic|verbose|dot|tree|agent|minimal|tap|tap-flat|github-actions|hanging-process|html)$/;

/** Whether a reporter is one of Vitest's own that keep nothing and fail nothing. */
export function onlyPrints(reporter: object): boolean {
  const name = String(reporter.constructor?.name).replace(/Reporter$/, '');
  return PRINTING.test(name.replace(/\B[A-Z]/g, '-$&').toLowerCase());
}

/** From version 5 on, a flag would leave no trace of the project's reporters. Its Node can `require` a module. */
export function addReporter(home: string, reporter: Reporter): void {
  const { prototype } = require(`${home}/dist/node.js`).PluginHarness;
  const { setVitest } = prototype;
  prototype.setVitest = function (vitest: WithReporters & { start(...values: unknown[]): unknown }) {
    const { start } = vitest;
    vitest.start = (...values) => {
      vitest.reporters.push(reporter);
      return start.apply(vitest, values);
    };
    // A global setup may start a Vitest of its own.
    prototype.setVitest = setVitest;
    return setVitest.call(this, vitest);
  };
}

/**
 * Before version 5, the flag that adds our reporter turns off those in the project's settings. A later step may read
 * what they write, and one of them may fail the run, so they are started again.
 */
export async function restoreReporters(vitest: WithReporters, home: string): Promise<void> {
  const { root, test } = (vitest.vite ?? vitest.server).config;
  const create = async (name: string, options: unknown = {}): Promise<Reporter> => {
    const entry = ['reporters', 'node'].map((each) => `${home}/dist/${each}.js`).find(existsSync) as string;
    const builtIn: ReporterClass | undefined = (await import(pathToFileURL(entry).href)).ReportersMap[name];
    const id = name.startsWith('.') ? resolve(root, name) : name;
    return new (builtIn ?? (await (vitest.import?.(id) ?? vitest.runner.executeId(id))).default)(options);
  };
  for (const each of Array.isArray(test?.reporters) ? test.reporters : [test?.reporters ?? 'default']) {
    const entry = typeof each === 'string' ? ([each] as [string]) : each;
    if (Array.isArray(entry) && PRINTING.test(entry[0])) continue;
    const reporter = Array.isArray(entry) ? await create(entry[0], entry[1]) : (entry as Reporter);
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

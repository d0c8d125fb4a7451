import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

interface Reporter {
  onInit?(vitest: unknown): unknown;
}

type ReporterClass = new (options: unknown) => Reporter;
type Entry = string | [name: string, options?: unknown] | Reporter;

interface ViteConfig {
  root: string;
  mode: string;
  configFile?: string;
  test?: { reporters?: Entry | Entry[] };
}

interface Server {
  config: ViteConfig;
}

export interface WithReporters {
  config: object;
  reporters: Reporter[];
  vite?: Server;
  /** The name of `vite` before version 3. */
  server: Server;
  import?(id: string): Promise<{ default: ReporterClass }>;
  runner: { executeId(id: string): Promise<{ default: ReporterClass }> };
}

/** These only print, as the default one does in their place. */
const PRINTING = /^(default|basic|verbose|dot|tree|agent|minimal|tap|tap-flat|github-actions|hanging-process|html)$/;

/**
 * The flag that adds our reporter turns off those in the project's settings. A later step may read what they write,
 * and one of them may fail the run, so they are started again.
 */
export async function restoreReporters(vitest: WithReporters, home: string): Promise<void> {
  const { root, test } = await withoutFlags(vitest, home);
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

/** From version 5 on, the flags have overwritten the settings, so these are read once more. */
async function withoutFlags({ vite, server, config }: WithReporters, home: string): Promise<ViteConfig> {
  const own = (vite ?? server).config;
  const { root, mode, configFile } = own;
  if (own.test !== config) return own;
  if (!configFile) return { root, mode };
  const { resolveConfig } = await import(pathToFileURL(`${home}/dist/node.js`).href);
  return resolveConfig({ root, mode, config: configFile });
}

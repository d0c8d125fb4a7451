import { readFileSync } from 'node:fs';
import type { Offer } from '../../offer.ts';
import { Leftovers } from './leftovers.ts';
import type { Run } from './run.ts';
import { furtherRuns } from './stay.ts';

interface Config {
  pool?: string;
  isolate?: boolean;
  poolOptions?: { forks?: { isolate?: boolean; singleFork?: boolean } };
  poolMatchGlobs?: unknown[];
  globalSetup?: string[];
  changed?: unknown;
  related?: unknown;
  experimental?: { preParse?: boolean };
  sequence: { shuffle?: unknown; sequencer: { name: string } };
  browser?: { enabled?: boolean };
  coverage?: { enabled?: boolean };
  typecheck?: { enabled?: boolean };
}

interface Project {
  config: Config;
  tmpDir?: string;
  vite: {
    config: {
      cacheDir: string;
      configFile?: string;
      configFileDependencies: string[];
      plugins: { name: string }[];
      resolve: { preserveSymlinks?: boolean };
    };
  };
}

/** What Vitest's watch mode uses between its runs. */
export interface Stayer {
  version: string;
  projects: Project[];
  logger: { log(line: string): void };
  _tmpDir?: string;
  /** From version 5 on, compiled files are kept by their content. */
  cache: { _modules?: { rootCache?: string } };
  state: { filesMap: Map<string, unknown>; idMap: Map<string, unknown> };
  invalidateFile?(path: string): void;
  runFiles(...values: unknown[]): Promise<unknown>;
}

const TRIED_VERSIONS = /^[345]\./;
/** Another plugin may keep what it has read of a file. */
const KNOWN_PLUGIN = /^(vite|vitest|builtin|native)(:|$)|^(alias|commonjs|vite-tsconfig-paths)$/;
/** Vite's compiler, the unused workers that Vitest 3 keeps ready, and the watchdog of Vitest 5. */
const HELPERS = /\/esbuild\0|\/tinypool\/|^vitest-watchdog/;

const LOADS =
  /\b(?:from|import|require)\s*\(?\s*['"](.*?)['"]|\b(?:import|require)\s*\(|\bprocess\.(?!env|cwd|platform)/g;
/** Vite follows relative imports, and the others can read none of the project's files. */
const HARMLESS = /^(\.|(node:)?(path|url|os|process)$|(vite|vitest|vite-tsconfig-paths|@vitejs)($|\/))/;

/** Has Vitest make further runs, unless its own process could carry something from one to the next. */
export function stayIfSafe(vitest: Stayer, offer: Offer, run: Run, beginAgain: () => void): void {
  const [project, ...others] = vitest.projects;
  if (!project || others.length > 0 || !TRIED_VERSIONS.test(vitest.version) || !vitest.invalidateFile) return;
  const { cacheDir, configFile, configFileDependencies, plugins, resolve } = project.vite.config;
  if (!isStateless(project.config) || !plugins.every(({ name }) => KNOWN_PLUGIN.test(name))) return;
  if (configFile && !(configFileDependencies.length > 0 && configFileDependencies.every(isClosed))) return;
  // Vite would know an edited file by a link's path, and keep its old code.
  if (resolve.preserveSymlinks) return;
  const caches = cacheDir.replace(/(?<=\/vitest)\/\w+$/, '');
  const own = (): string[] =>
    [project.tmpDir, vitest._tmpDir, caches, vitest.cache._modules?.rootCache].filter((folder) => folder !== undefined);
  const say = (line: string): void => {
    run.say(`${line}\n`);
    vitest.logger.log(line);
  };
  const { runFiles } = vitest;
  vitest.runFiles = async (...values) => {
    const leftovers = new Leftovers(offer, own, HELPERS);
    let result = await runFiles.apply(vitest, values);
    for await (const paths of furtherRuns(offer, say, leftovers, configFileDependencies)) {
      for (const path of paths) vitest.invalidateFile?.(path);
      vitest.state.filesMap.clear();
      vitest.state.idMap.clear();
      beginAgain();
      result = await runFiles.apply(vitest, values);
    }
    return result;
  };
}

/** Whether each test file gets a new process, and no code of the project and no random choice outlasts a run. */
function isStateless(config: Config): boolean {
  const { pool, isolate, poolOptions, sequence, browser, coverage, typecheck } = config;
  const sharesProcess = isolate === false || poolOptions?.forks?.isolate === false || poolOptions?.forks?.singleFork;
  const outlasting = [
    config.poolMatchGlobs?.length,
    config.globalSetup?.length,
    config.changed,
    config.related,
    config.experimental?.preParse,
    sequence.shuffle,
    sequence.sequencer.name !== 'BaseSequencer',
    ...[browser, coverage, typecheck].map((part) => part?.enabled),
  ];
  return pool === 'forks' && !sharesProcess && !outlasting.some(Boolean);
}

/** Whether a file of settings can have read nothing of the project but what Vite lists. */
function isClosed(path: string): boolean {
  return [...readFileSync(path, 'utf8').matchAll(LOADS)].every(([, name = '']) => HARMLESS.test(name));
}

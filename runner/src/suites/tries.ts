import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sumOf } from '../../../shared/collections.ts';
import { digestOf } from '../../../shared/digest.ts';
import type { Runtime } from '../../../shared/formats/observation.ts';
import { type Selection, type Suite, type SuiteReport, SuiteTry } from '../../../shared/formats/suite.ts';
import { whyUnsound } from '../../../shared/judge/suite/tries.ts';
import { jsonIn } from '../../../shared/text.ts';
import { quote } from '../environments/command.ts';
import type { Environment, EnvironmentRequest, Environments } from '../environments/environment.ts';
import { harnessOf, runnerOf } from '../runners/registry.ts';
import { writeAtomically } from '../system/atomic.ts';
import { markUsed, trimFolder } from '../system/cache-limit.ts';
import { checkedOut } from '../system/checked-out.ts';
import { remember } from '../system/concurrency.ts';
import { notify, startProgress } from '../system/events.ts';
import { cacheFolder } from '../system/installation.ts';
import type { Repository, Snapshot } from '../system/repository.ts';
import { packageIn } from './package.ts';
import type { Stay } from './resident.ts';
import type { Residents } from './residents.ts';
import { commandOn, runSuite, type SuiteJob } from './run.ts';

/** A shorter suite gains less from a second container than it costs. */
const SHORTEST_SHARD_MS = 2000;
const MOST_CACHED_BYTES = 256 * 1024 * 1024;

export interface TryOptions {
  /** What the tree is, for a person who waits. */
  label: string;
  selection?: Selection;
  isPart?: boolean;
  /** Data files whose readers should be noted. */
  watched?: string[];
  /** In place of the suite's own time limit. */
  seconds?: number;
  /** Leave out the optional tools of a command that was proposed. */
  isPlain?: boolean;
  attach?: SuiteJob['attach'];
  /** Runners that earlier tries left waiting. The code of those tries could have tampered with them. */
  residents?: Residents;
  /** Called as results come in. */
  onResults?(hasFailure: boolean): void;
  signal?: AbortSignal;
}

type Naming = Pick<SuiteJob, 'isDistinct'>;

interface FileOptions {
  seconds?: number;
  signal?: AbortSignal;
}

/** Runs a suite's command on trees of one project, in one image. */
export class SuiteRunner {
  readonly #files = new Map<string, Promise<SuiteTry>>();
  #trace: string | undefined;

  private constructor(
    readonly suite: Suite,
    readonly repository: Repository,
    private readonly environments: Environments,
    private readonly request: EnvironmentRequest,
    readonly runtime: Runtime,
    private readonly naming: Naming,
  ) {}

  /** `installed` is the tree on which the environment's install step runs. */
  static async open(
    suite: Suite,
    repository: Repository,
    installed: string,
    environments: Environments,
    naming: Naming = {},
  ): Promise<SuiteRunner> {
    const request = {
      spec: suite.environment,
      start: await checkedOut(repository, installed),
      checkout: repository.source,
      variables: suite.env,
    };
    const runtime = { ...(await environments.prepare(request)), harness: await harnessOf(suite) };
    return new SuiteRunner(suite, repository, environments, request, runtime, naming);
  }

  get canSelect(): boolean {
    return runnerOf(this.suite).canSelect;
  }

  run(tree: string, options: TryOptions): Promise<SuiteTry> {
    const { seconds = this.suite.seconds, isPlain } = options;
    return this.#run({ ...this.suite, seconds, ...(isPlain && { proposed: 'plain' }) }, tree, options);
  }

  /** Has the sandbox get ready for some further tries. */
  async standBy(count: number): Promise<void> {
    await this.environments.standBy?.(this.request, count);
  }

  /** Whether a narrowed try of a tree could be made by a runner that has made others. */
  async mayReuse(tree: string): Promise<boolean> {
    return (await this.#stayOn(await checkedOut(this.repository, tree), this.suite, true)) !== undefined;
  }

  async #stayOn(tree: Snapshot, suite: Suite, isNarrowed: boolean): Promise<Stay | undefined> {
    const { staying } = runnerOf(suite);
    if (!staying) return undefined;
    const command = await commandOn(tree, suite);
    if (!(await staying.isAllOf(command, packageIn(tree, suite.folder), isNarrowed))) return undefined;
    const footprint = await this.environments.footprintOf?.(this.request, tree);
    return footprint && { tree, command, footprint, reloads: staying.reloads };
  }

  /** Lends a fresh copy of a tree, for one command that is not the suite's. */
  async within<T>(tree: string, use: (place: Environment) => Promise<T>): Promise<T> {
    const environment = await this.environments.open(this.request, await checkedOut(this.repository, tree));
    try {
      return await use(environment);
    } finally {
      await environment.close();
    }
  }

  /** Runs one file of the whole suite. */
  async runFile(tree: string, file: string, { seconds = this.suite.seconds, signal }: FileOptions): Promise<SuiteTry> {
    const command = `set -- ${quote(file)}\n${this.suite.whole?.command}`;
    return { ...(await this.#run({ ...this.suite, command, seconds }, tree, { label: file, signal })), file };
  }

  /** The same on a trusted tree. Each numbered try is made once, however many patches are compared with it. */
  recallFile(tree: string, file: string, number: number, signal?: AbortSignal): Promise<SuiteTry> {
    const part = { file, number, command: this.suite.whole?.command };
    return remember(this.#files, JSON.stringify([tree, part]), async () => {
      const path = await this.#cachePath(tree, part);
      return readCached(path) ?? cache(path, await this.runFile(tree, file, { signal }));
    });
  }

  async #run(suite: Suite, tree: string, options: TryOptions): Promise<SuiteTry> {
    const { label, selection: wanted, isPart, watched, attach, residents, signal } = options;
    const selection = this.#narrow(wanted);
    const snapshot = await checkedOut(this.repository, tree);
    const open = (): Promise<Environment> => this.environments.open(this.request, snapshot);
    const stay = residents && !attach ? await this.#stayOn(snapshot, suite, wanted?.files !== undefined) : undefined;
    const environment = await (residents?.lend(open, stay) ?? open());
    const progress = startProgress(label, 0);
    let shown = 0;
    const onProgress = (done: number, total: number | null, hasFailure: boolean): void => {
      options.onResults?.(hasFailure);
      progress.advance(done - shown, total ?? 0);
      shown = done;
    };
    try {
      const report = await runSuite(
        environment,
        { suite, tree: snapshot, selection, isPart, watched, attach, ...this.naming },
        { signal, onProgress },
      );
      return { tree, ...(selection && { selection }), ...report };
    } finally {
      progress.finish();
      await environment.close();
    }
  }

  /** Caches tries without an image too. The caller must hold each one that it recalls against a fresh try. */
  async cacheByTrace(): Promise<void> {
    this.#trace = await this.environments.traceOf?.(this.request);
  }

  /** The cached try on a trusted tree, if there is one. Only an image's digest says what the tests ran with. */
  async recall(tree: string): Promise<SuiteTry | undefined> {
    return readCached(await this.#cachePath(tree));
  }

  async runAndCache(tree: string, options: TryOptions): Promise<SuiteTry> {
    return cache(await this.#cachePath(tree), await this.run(tree, options));
  }

  /** Splits the suite by file, by the times of an earlier try. The last part takes every file that no other has. */
  async runSplit(tree: string, earlier: SuiteTry, jobs: number, options: TryOptions): Promise<SuiteTry> {
    const files = earlier.files.filter(({ path }) => path).toSorted((a, b) => b.ms - a.ms);
    const count = Math.min(jobs, files.length, Math.floor(sumOf(files, ({ ms }) => ms) / SHORTEST_SHARD_MS));
    if (count < 2 || !this.canSelect) return this.run(tree, options);
    const parts = Array.from({ length: count }, () => ({ ms: 0, files: [] as string[] }));
    for (const { path, ms } of files) {
      const lightest = parts.reduce((least, part) => (part.ms < least.ms ? part : least));
      lightest.ms += ms;
      lightest.files.push(path);
    }
    const named = parts.slice(1).map(({ files }) => ({ files }));
    const selections = [...named, { exceptFiles: named.flatMap(({ files }) => files) }];
    const reports = await Promise.all(
      selections.map((selection) => this.run(tree, { ...options, selection, isPart: true })),
    );
    // A part may miss a coverage floor that the whole meets.
    if (reports.some(failsUnexplained)) return this.run(tree, options);
    return { ...joinReports(reports), tree, selection: this.#narrow(undefined), shards: count };
  }

  #narrow(selection: Selection | undefined): Selection | undefined {
    const { only } = this.suite;
    return !this.canSelect || !(selection || only) ? undefined : { ...selection, ...(only && { containing: only }) };
  }

  async #cachePath(tree: string, part?: object): Promise<string | null> {
    const { imageDigest = this.#trace, harness } = this.runtime;
    const key = await digestOf({ tree, imageDigest, harness, suite: this.suite, part, ...this.naming });
    return imageDigest ? join(cacheFolder(), 'suites', `${key}.json`) : null;
  }
}

function readCached(path: string | null): SuiteTry | undefined {
  const known = path && existsSync(path) ? SuiteTry.safeParse(jsonIn(readFileSync(path, 'utf8'))).data : undefined;
  if (path && known) markUsed(path);
  return known && { ...known, cached: true };
}

let isTrimmed = false;

function cache(path: string | null, result: SuiteTry): SuiteTry {
  const { end, reporter } = result;
  const isUnreportedPass = reporter === null && end.kind === 'exited' && end.code === 0;
  if (!path || end.kind !== 'exited' || (whyUnsound(result) && !isUnreportedPass)) return result;
  try {
    writeAtomically(path, JSON.stringify(result));
    if (!isTrimmed) trimFolder(dirname(path), MOST_CACHED_BYTES);
    isTrimmed = true;
  } catch {
    notify(`Cannot write to ${cacheFolder()}, so starting results are not kept. XDG_CACHE_HOME names another folder.`);
  }
  return result;
}

function failsUnexplained({ end, files }: SuiteTry): boolean {
  return end.kind === 'exited' && end.code !== 0 && !files.some(({ failed, broken }) => failed?.length || broken);
}

/** The whole is as sound as its worst part. */
function joinReports(parts: SuiteTry[]): SuiteReport {
  const worst =
    parts.find(({ end }) => end.kind === 'fault') ??
    parts.find(whyUnsound) ??
    parts.find(({ end }) => end.kind === 'exited' && end.code !== 0) ??
    (parts[0] as SuiteTry);
  return {
    ...worst,
    files: parts.flatMap(({ files }) => files),
    reads: parts.some(({ reads }) => reads) ? parts.flatMap(({ reads = [] }) => reads) : undefined,
    outputs: parts.flatMap(({ outputs }) => outputs),
    ms: Math.max(...parts.map(({ ms }) => ms)),
  };
}

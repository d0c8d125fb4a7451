import { posix } from 'node:path';
import { groupBy } from '../../../shared/collections.ts';
import { isClean } from '../../../shared/judge/analysis/tries.ts';
import { runnerOf } from '../runners/registry.ts';
import type { Coverage, CoveredLines } from '../runners/runner.ts';
import { fromFolder } from '../suites/package.ts';
import type { TryOptions } from '../suites/tries.ts';
import type { Bench, Tests, TrySpec } from './bench.ts';
import { type Change, toEdits } from './files.ts';

/** Which tests execute which lines of the changed files. */
export class Reach {
  readonly #byPath: Map<string, CoveredLines[]>;
  readonly #measured: Set<string>;

  constructor(
    { measured, covered }: Coverage,
    private readonly changes: Change[],
  ) {
    this.#measured = new Set(measured);
    this.#byPath = groupBy(covered, ({ path }) => path);
  }

  /** Only a run in which all tests passed measures anything. */
  get isTrusted(): boolean {
    return this.#measured.size > 0;
  }

  isMeasured(path: string): boolean {
    return this.#measured.has(path);
  }

  /** The runs that executed one of some lines. */
  runsOf(path: string, [first, last]: [number, number]): CoveredLines[] {
    return this.#byPath.get(path)?.filter(({ lines }) => lines.some((line) => first <= line && line <= last)) ?? [];
  }

  /** `undefined` where coverage cannot tell. */
  runsOfChange(change: number): CoveredLines[] | undefined {
    const { path, probes } = this.changes[change] as Change;
    if (!this.isMeasured(path) || probes.length === 0 || probes.some(({ lines }) => !lines)) return undefined;
    return probes.flatMap(({ lines }) => (lines ? this.runsOf(path, lines) : []));
  }

  /** `undefined` where any test may depend on them, as on code that runs when its file is loaded. */
  testsFor(changes: number[]): Tests | undefined {
    // An import that goes along with its use matters to no test but through that use.
    const run = changes.filter((change, index) => index === 0 || this.changes[change]?.hunks[0]?.sort !== 'import');
    const runs = run.flatMap((change) => this.runsOfChange(change) ?? [undefined]);
    const isAtLoad = run.some((change) =>
      this.changes[change]?.hunks.some(({ within, sort }) => !within && sort !== 'function'),
    );
    if (isAtLoad || runs.length === 0 || runs.some((each) => !each?.file)) return undefined;
    const distinct = (key: 'file' | 'id'): string[] => [...new Set(runs.map((each) => each?.[key] ?? ''))].toSorted();
    return { files: distinct('file'), ...(!distinct('id').includes('') && { ids: distinct('id') }) };
  }
}

/** Runs the suite once with the runner's own coverage. What a run that failed shows is not trusted. */
export async function measureReach(bench: Bench, wanted: number[]): Promise<Reach | undefined> {
  const { runner, changes, cache, reading } = bench.setup;
  const { folder = '' } = runner.suite;
  const sources = [...new Set(changes.flatMap(({ path, file }) => (file.source ? path : [])))];
  if (!runnerOf(runner.suite).cover || !wanted.some((change) => changes[change]?.probes.some(({ lines }) => lines)))
    return undefined;
  const spec: TrySpec = { kind: 'coverage', changes: [], edits: [] };
  const found = await cache.coverage({ sources, isPlain: bench.isPlain }, async () => {
    let coverage: Coverage = { measured: [], covered: [] };
    const attach: TryOptions['attach'] = async (job, own) => {
      const attachment = await own.cover?.({ ...job, sources: fromFolder(sources, folder) ?? [] });
      if (!attachment) return own.attach(job);
      return {
        ...attachment,
        read(ran) {
          const heard = attachment.read(ran);
          coverage = attachment.readCoverage(ran);
          return heard;
        },
      };
    };
    const seen = await bench.run(spec, attach);
    return seen && { seen, coverage };
  });
  if (!found) return undefined;
  const files = new Map(reading.watched.map(({ id, file }) => [id, file]));
  const fromRoot = (path: string): string => posix.join(folder, path);
  const covered = found.coverage.covered.map(({ path, lines, file, id }) => {
    const name = id === undefined ? undefined : reading.nameOf(id);
    return { path: fromRoot(path), lines, id: name, file: files.get(name ?? '') ?? (file && fromRoot(file)) };
  });
  const reach = new Reach(
    { measured: isClean(found.seen) ? found.coverage.measured.map(fromRoot) : [], covered },
    changes,
  );
  const told = wanted.filter((change) => reach.runsOfChange(change));
  bench.keep(
    { ...spec, changes: told },
    { ...found.seen, reached: told.filter((change) => reach.runsOfChange(change)?.length) },
  );
  return reach;
}

/** Makes changes raise: all at once, which settles it if no test comes to any, and else half by half. */
export async function raiseIn(bench: Bench, wanted: number[]): Promise<void> {
  const { changes } = bench.setup;
  const some = wanted.filter((change) => changes[change]?.probes.length);
  if (some.length === 0) return;
  const edits = some.flatMap((change) => {
    const { path, probes } = changes[change] as Change;
    return toEdits(
      path,
      probes.map(({ raise }) => raise),
    );
  });
  const made = await bench.try({ kind: 'raise', changes: some, edits });
  if (!made || isClean(made) || some.length === 1) return;
  const half = Math.ceil(some.length / 2);
  await Promise.all([raiseIn(bench, some.slice(0, half)), raiseIn(bench, some.slice(half))]);
}

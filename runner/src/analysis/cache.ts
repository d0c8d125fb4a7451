import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { canonicalJson } from '../../../shared/digest.ts';
import { type AnalysisTry, Search, Seen } from '../../../shared/formats/analysis.ts';
import { isClean } from '../../../shared/judge/analysis/tries.ts';
import { jsonIn } from '../../../shared/text.ts';
import type { Coverage } from '../runners/runner.ts';
import { writeAtomically } from '../system/atomic.ts';
import { markUsed, trimFolder } from '../system/cache-limit.ts';
import { cacheFolder } from '../system/installation.ts';

const MOST_BYTES = 32 * 2 ** 20;

type Spec = Pick<AnalysisTry, 'kind' | 'changes' | 'edits'>;

const Covered = z.object({
  seen: Seen,
  coverage: z.object({
    measured: z.array(z.string()),
    covered: z.array(
      z.object({ path: z.string(), lines: z.array(z.int()), file: z.optional(z.string()), id: z.optional(z.string()) }),
    ),
  }),
});
const Searches = z.array(Search);

/** Results by the content that they depend on. Nothing is kept until the analysis has shown that no test varies. */
export class TryCache {
  /** What a try's result depends on, where that is known to be less than the whole head. */
  contentOf: (spec: Spec) => unknown = () => undefined;
  readonly #made = new Map<string, unknown>();

  /** `setting` is the image, the suite and the version. Without one, nothing is read or kept. */
  constructor(
    private readonly setting: object | undefined,
    private readonly trees: { old: string; head: string },
    private readonly mayRead: boolean,
  ) {}

  async through(spec: Spec, rest: object, run: () => Promise<Seen | undefined>): Promise<Seen | undefined> {
    const content = this.contentOf(spec) ?? { ...this.trees, edits: spec.edits };
    // A limit says as much of the machine as of the code.
    const isKept = ({ end }: Seen): boolean => ['finished', 'stopped', 'command-failed', 'no-report'].includes(end);
    return this.#through({ kind: spec.kind, content, ...rest }, Seen, run, isKept, (seen) => ({
      ...seen,
      cached: true,
    }));
  }

  coverage(rest: object, run: () => Promise<{ seen: Seen; coverage: Coverage } | undefined>): ReturnType<typeof run> {
    const mark = (found: z.infer<typeof Covered>): typeof found => ({
      ...found,
      seen: { ...found.seen, cached: true },
    });
    return this.#through({ kind: 'coverage', ...this.trees, ...rest }, Covered, run, ({ seen }) => isClean(seen), mark);
  }

  /** Invented inputs can reach any code, so a search depends on the whole head. */
  async searches(rest: object, run: () => Promise<Search[]>, isWhole: (found: Search[]) => boolean): Promise<Search[]> {
    return (
      (await this.#through({ kind: 'searches', ...this.trees, ...rest }, Searches, run, isWhole, (found) => found)) ??
      []
    );
  }

  async #through<T>(
    about: object,
    schema: z.ZodMiniType<T>,
    run: () => Promise<T | undefined>,
    isKept: (value: T) => boolean,
    mark: (value: T) => T,
  ): Promise<T | undefined> {
    if (!this.setting) return run();
    const path = join(cacheFolder(), 'analysis', `${hash('sha256', canonicalJson([this.setting, about]))}.json`);
    const known =
      this.mayRead && existsSync(path) ? schema.safeParse(jsonIn(readFileSync(path, 'utf8'))).data : undefined;
    if (known) {
      markUsed(path);
      return mark(known);
    }
    const made = await run();
    if (made && isKept(made)) this.#made.set(path, made);
    return made;
  }

  save(): void {
    try {
      for (const [path, value] of this.#made) writeAtomically(path, JSON.stringify(value));
      if (this.#made.size > 0) trimFolder(join(cacheFolder(), 'analysis'), MOST_BYTES);
    } catch {
      // The base's results go to the same folder, and that failure has been said.
    }
  }
}

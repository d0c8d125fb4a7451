import type { SuiteReport, TestFile, TestStatus } from '../../../shared/formats/suite.ts';

const BEST_TO_WORST: TestStatus[] = ['passed', 'xfailed', 'skipped', 'failed'];
const MOST_OUTPUTS = 200;
const OUTPUT_LENGTH = 4096;

/** What a reader learned from a reporter or a JUnit file. */
export type Heard = Pick<SuiteReport, 'reporter' | 'finished' | 'control' | 'outside' | 'problem'>;

/** Gathers the results of one execution. A status only ever gets worse. */
export class Results {
  readonly #tests = new Map<string, { file: TestFile; status: TestStatus }>();
  readonly #files = new Map<string, TestFile>();
  readonly #outputs = new Map<string, string>();

  /** `clean` takes the temporary paths out of a text. */
  constructor(readonly clean: (text: string) => string) {}

  get size(): number {
    return this.#tests.size;
  }

  add(path: string, id: string, status: TestStatus): void {
    const test = this.#tests.get(id);
    if (!test) this.#tests.set(id, { file: this.#file(path), status });
    else if (BEST_TO_WORST.indexOf(status) > BEST_TO_WORST.indexOf(test.status)) test.status = status;
  }

  /** Notes the first line of a reported test's docstring. */
  describe(id: string, text: string): void {
    const file = this.#tests.get(id)?.file;
    if (!file) return;
    file.described ??= [];
    file.described.push({ id, text: wellFormed(text.slice(0, OUTPUT_LENGTH)) });
  }

  addTime(path: string, ms: number): void {
    this.#file(path).ms += ms;
  }

  markBroken(path: string): void {
    this.#file(path).broken = true;
  }

  /** Keeps the first text about a test or a file. Runners put the cause at either end, so a long one loses its middle. */
  explain(id: string, output: string): void {
    if (this.#outputs.size >= MOST_OUTPUTS || this.#outputs.has(id)) return;
    const text = this.clean(output).trim();
    const half = OUTPUT_LENGTH / 2 - 4;
    const kept = text.length > OUTPUT_LENGTH ? `${text.slice(0, half)}\n[...]\n${text.slice(-half)}` : text;
    if (kept) this.#outputs.set(id, wellFormed(kept));
  }

  toReport(): Pick<SuiteReport, 'files' | 'outputs'> {
    const files = new Map([...this.#files.values()].map((file) => [file, { ...file, ms: Math.round(file.ms) }]));
    for (const [id, { file, status }] of this.#tests) {
      const listed = files.get(file) as TestFile;
      listed[status] ??= [];
      listed[status].push(id);
    }
    return { files: [...files.values()], outputs: [...this.#outputs].map(([id, text]) => ({ id, text })) };
  }

  #file(path: string): TestFile {
    const file = this.#files.get(path) ?? { path, ms: 0 };
    this.#files.set(path, file);
    return file;
  }
}

/** Replaces halves of surrogate pairs, which a cut leaves and which Python's strings may hold. */
export function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}

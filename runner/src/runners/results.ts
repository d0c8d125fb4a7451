import type { SuiteReport, TestFile, TestStatus } from '../../../shared/formats/suite.ts';

const BEST_TO_WORST: TestStatus[] = ['passed', 'xfailed', 'skipped', 'failed'];
const MOST_OUTPUTS = 200;
const OUTPUT_LENGTH = 4096;

/** How runners say that a name or a module is missing. An attribute of `None` or `undefined` is a fault of the code. */
const LACKS_NAME = new RegExp(
  [
    /\b(ImportError|ModuleNotFoundError)\b/,
    /AttributeError: (?!'NoneType').* (has no attribute|does not have the attribute)/,
    /got an unexpected keyword argument|NameError: name .* is not defined/,
    /TypeError: .* is not a (function|constructor)|Cannot find (module|package)|does not provide an export named/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Gathers the results of one execution. A status only ever gets worse. */
export class Results {
  readonly #tests = new Map<string, { file: TestFile; status: TestStatus }>();
  readonly #files = new Map<string, TestFile>();
  readonly #outputs = new Map<string, string>();
  readonly #namesakes = new Map<string, number>();
  readonly #lacking = new Set<string>();
  readonly #reads: NonNullable<SuiteReport['reads']> = [];
  /** How many failed results and broken files have been heard of. */
  failures = 0;

  /** `clean` takes the temporary paths out of a text. Without `isDistinct`, namesakes share an id and its worst status. */
  constructor(
    readonly clean: (text: string) => string,
    readonly isDistinct = false,
  ) {}

  get size(): number {
    return this.#tests.size;
  }

  /** The id for a further test of this name: the name itself for the first, and then `name #2`. */
  idFor(name: string): string {
    if (!this.isDistinct || !this.#tests.has(name)) return name;
    const number = (this.#namesakes.get(name) ?? 1) + 1;
    this.#namesakes.set(name, number);
    return `${name} #${number}`;
  }

  /** `error` is the message that a test failed with, without its trace or source. */
  add(path: string, id: string, status: TestStatus, error = ''): void {
    const test = this.#tests.get(id);
    if (status === 'failed') this.failures += 1;
    if (!test) this.#tests.set(id, { file: this.#file(path), status });
    else if (BEST_TO_WORST.indexOf(status) > BEST_TO_WORST.indexOf(test.status)) test.status = status;
    if (status === 'failed' && LACKS_NAME.test(error.slice(0, 500))) this.#lacking.add(id);
  }

  /** Notes that a file's tests stand among the project's own code. */
  markInline(path: string): void {
    this.#file(path).inline = true;
  }

  /** Notes that a source file opened one of the watched files. */
  markRead(path: string, by: string): void {
    this.#reads.push({ path, by });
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
    this.failures += 1;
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

  toReport(): Pick<SuiteReport, 'files' | 'outputs' | 'reads'> {
    const files = new Map([...this.#files.values()].map((file) => [file, { ...file, ms: Math.round(file.ms) }]));
    for (const [id, { file, status }] of this.#tests) {
      const listed = files.get(file) as TestFile;
      listed[status] ??= [];
      listed[status].push(id);
      if (!this.#lacking.has(id)) continue;
      listed.lacking ??= [];
      listed.lacking.push(id);
    }
    const reads = this.#reads;
    return {
      ...(reads.length > 0 && { reads }),
      files: [...files.values()],
      outputs: [...this.#outputs].map(([id, text]) => ({ id, text })),
    };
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

import { posix } from 'node:path';
import type { Coverage, CoverageJob } from '../runner.ts';
import { type Call, textsIn } from '../shim.ts';
import { type Node, readSyntax } from '../syntax/parse.ts';

const BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm;
const STARTS_PROGRAMS = /"os\/exec"|\bos\.StartProcess\b|\/(testscript|icmd|gexec)"/;

/** Code that runs, and that Go's profile has no block for. */
interface Uncounted {
  /** The lines of the file's own variables and constants, which are set as its package loads. */
  declared: number[];
  /** A `case` is tested once its `switch` is reached. */
  cases: [line: number, switchLine: number][];
}

/** Reads the profiles of `go test -coverprofile`. They do not tell which test ran a line. */
export class GoCoverage {
  readonly #lines = new Map<string, Map<number, boolean>>();
  #isWhole = true;

  private constructor(
    private readonly root: string,
    private readonly sources: Map<string, Uncounted>,
  ) {}

  static async of({ tree, sources, place }: CoverageJob): Promise<GoCoverage> {
    const texts = await textsIn(tree, /\.go$/);
    const uncounted = new Map<string, Uncounted>();
    for (const path of sources.filter((each) => texts.has(each))) {
      const found = await readSyntax(path, texts.get(path) ?? '', uncountedIn);
      if (found) uncounted.set(path, found);
    }
    const coverage = new GoCoverage(place.root, uncounted);
    // What a test runs in another process is in no profile.
    const isOfTests = (path: string, text: string): boolean => path.endsWith('_test.go') || text.includes('"testing"');
    coverage.#isWhole = ![...texts].some(([path, text]) => isOfTests(path, text) && STARTS_PROGRAMS.test(text));
    return coverage;
  }

  get folders(): string[] {
    return [...new Set([...this.sources.keys()].map((path) => posix.join(this.root, posix.dirname(path))))];
  }

  take({ sections, status }: Call): void {
    const textOf = (wanted: string): string =>
      sections.flatMap(({ kind, text }) => (kind === wanted ? text : [])).join('');
    const folders = new Map(
      [...textOf('measured').matchAll(/^(.+)\t(.+)/gm)].map(([, name, folder]) => [name, folder]),
    );
    // A test program that dies writes no profile, and nor does a command that names a profile of its own.
    this.#isWhole &&= status === 0 && textOf('profile') !== '';
    for (const [, name = '', first, last, count] of textOf('profile').matchAll(BLOCK)) {
      const path = posix.relative(this.root, `${folders.get(posix.dirname(name)) ?? ''}/${posix.basename(name)}`);
      if (!this.sources.has(path)) continue;
      const lines = this.#lines.get(path) ?? new Map<number, boolean>();
      this.#lines.set(path, lines);
      for (const line of between(Number(first), Number(last))) lines.set(line, lines.get(line) || count !== '0');
    }
  }

  read(): Coverage {
    const covered = [...this.#lines].map(([path, counted]) => {
      const { declared, cases } = this.sources.get(path) as Uncounted;
      const lines = new Set([...declared, ...[...counted].flatMap(([line, hasRun]) => (hasRun ? line : []))]);
      for (const [line, switchLine] of cases) if (lines.has(switchLine)) lines.add(line);
      return { path, lines: [...lines].sort((a, b) => a - b) };
    });
    return { measured: this.#isWhole ? [...this.#lines.keys()] : [], covered };
  }
}

function between(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function uncountedIn(root: Node): Uncounted {
  const all = (node: Node, types: string[]): Node[] => node.descendantsOfType(types).filter((each) => each !== null);
  const lineOf = (node: Node): number => node.startPosition.row + 1;
  const linesOf = (node: Node): number[] => between(lineOf(node), node.endPosition.row + 1);
  const declared = all(root, ['var_declaration', 'const_declaration'])
    .filter(({ parent }) => parent?.id === root.id)
    .flatMap((node) => {
      const inFunctions = new Set(all(node, ['func_literal']).flatMap((each) => linesOf(each).slice(1)));
      return linesOf(node).filter((line) => !inFunctions.has(line));
    });
  const cases = all(root, ['expression_case', 'type_case', 'communication_case']);
  return { declared, cases: cases.map((node) => [lineOf(node), lineOf(node.parent ?? node)]) };
}

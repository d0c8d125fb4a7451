import type { ListedTests } from '../../formats/suite.ts';
import { isGood, type ReportedTest, type Tests } from './tries.ts';

/** What SWE-bench's lists ask for, in the runner's own ids. */
export interface Resolved {
  required: string[];
  /** Listed ids that the reference does not produce or skips, and namesakes of a listed test that it does not pass. */
  dropped: string[];
  /** Listed ids that fail with the reference. */
  failing: string[];
  /** The required tests that show the fault. */
  failToPass: string[];
  /** Tests of PASS_TO_PASS that the reference skips. */
  skipped: string[];
}

/** An instance with an empty FAIL_TO_PASS gets the tests that its reference mends. With no list at all, the rest too. */
export function completeLists(listed: ListedTests, start: Tests, reference: Tests): ListedTests {
  if (listed.failToPass.length > 0) return listed;
  const good = [...reference.values()].filter(isGood).map(({ id }) => id);
  const [failToPass = [], others = []] = [false, true].map((was) => good.filter((id) => isGood(start.get(id)) === was));
  return { failToPass, passToPass: listed.passToPass.length > 0 ? listed.passToPass : others };
}

/** The reference's tests say what each listed id stands for. All that pass with it must pass with a patch. */
export function resolveListed({ failToPass, passToPass }: ListedTests, reference: Tests, runner = 'python'): Resolved {
  const find = finderOf(reference, NAMERS.get(runner) ?? namesOf);
  const broken = [...reference.values()].filter(({ isBrokenFile }) => isBrokenFile);
  const [required, dropped, failing] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const listed of [...failToPass, ...passToPass]) {
    const tests = find(listed);
    if (tests.some(isGood)) {
      for (const test of tests) (isGood(test) ? required : dropped).add(test.id);
    } else {
      const isLost = tests.length === 0 && broken.some(({ file }) => NAMERS.has(runner) || mayLieIn(listed, file));
      (isLost || tests.some(({ status }) => status === 'failed') ? failing : dropped).add(listed);
    }
  }
  return {
    required: [...required],
    dropped: [...dropped],
    failing: [...failing],
    failToPass: failToPass.flatMap((listed) => find(listed).filter(isGood)).map(({ id }) => id),
    skipped: passToPass.flatMap(find).flatMap(({ id, status }) => (status === 'skipped' ? id : [])),
  };
}

function finderOf(tests: Tests, namer: (test: ReportedTest) => string[]): (listed: string) => ReportedTest[] {
  const all = [...tests.values()].filter(({ isBrokenFile }) => !isBrokenFile);
  const byName = new Map<string, ReportedTest[]>();
  for (const test of all) {
    for (const name of new Set(namer(test).map(tidy))) {
      const namesakes = byName.get(name) ?? [];
      byName.set(name, namesakes);
      namesakes.push(test);
    }
  }
  return (listed) => {
    const name = tidy(listed);
    const isCut = name.includes('::') && name.split('[').length > name.split(']').length;
    return byName.get(name) ?? (isCut ? all.filter(({ id }) => tidy(id).startsWith(name)) : []);
  };
}

/** Old versions of pytest put `::()` after a class. */
function tidy(name: string): string {
  return name.replaceAll('::()', '').replace(/\s+/g, ' ').trim();
}

/** The parts of an id after its file. */
const titlesOf = ({ id, file }: ReportedTest): string[] => (file ? id.slice(file.length + 2) : id).split('::');

const withoutFile = (test: ReportedTest): string[] => [test.id, titlesOf(test).join('::')];

/** Jest's parser lists a title alone, and the others put the groups, or also the file, before it. */
function namesInNode(test: ReportedTest): string[] {
  const titles = titlesOf(test);
  const grouped = titles.join(' > ');
  return [test.id, titles.at(-1) ?? '', titles.join(' ').replaceAll('#', ''), grouped, `${test.file} > ${grouped}`];
}

/** Maven's parser lists what `-Dtest` was given: a class, with or without its package and a method. */
function namesInMaven(test: ReportedTest): string[] {
  const folders = test.file.replace(/\.\w+$/, '').split('/');
  const classes = folders.map((_, from) => folders.slice(from).join('.'));
  const method = titlesOf(test)
    .at(-1)
    ?.replace(/[[(].*/s, '');
  return [test.id, ...classes, ...classes.map((name) => `${name}#${method}`)];
}

/** For each runner but Python's: the names under which the benchmark would list a test. */
const NAMERS = new Map([
  ['go', withoutFile],
  ['cargo', withoutFile],
  ['maven', namesInMaven],
  ['node', namesInNode],
]);

/** Every name under which one of the benchmark's log parsers for Python would list a test. */
function namesOf({ id, description }: ReportedTest): string[] {
  if (!id.includes('::')) {
    const [, owner, method] = /^(.*)\.([^.]*)$/s.exec(id) ?? [];
    return [id, `${method} (${owner})`, `${method} (${id})`, ...(description ? [description] : [])];
  }
  const [cut = ''] = id.replaceAll('MouseButton.LEFT', '1').replaceAll('MouseButton.RIGHT', '3').split(/\s/);
  const bare = id.replace(/\[.*/s, '').split('::').at(-1) ?? '';
  // The parser for requests and pylint keeps only the last part of a parameter that is a path.
  const shortened = cut.replace(/\](?!.*\]).*/, ']').replace(/^([^[]*\[)\/(?!\/)[^*]*(\/[^/*]*\])$/, '$1$2');
  return [id, id.split(/\s/)[0] ?? '', cut, shortened, bare];
}

/** Whether a test that was not reported may belong to a file that could not be loaded. */
function mayLieIn(listed: string, file: string): boolean {
  if (listed.includes('::')) return listed.startsWith(`${file}::`) || listed.startsWith(`${file}/`);
  const owner = /^\w+ \(([\w.]+)\)$/.exec(listed)?.[1];
  if (!owner) return /^test\w*$/.test(listed);
  const module = `.${file.replace(/(\/__init__)?\.py$/, '').replaceAll('/', '.')}`;
  return owner.split('.').some((_, index, parts) => module.endsWith(`.${parts.slice(0, index + 1).join('.')}`));
}

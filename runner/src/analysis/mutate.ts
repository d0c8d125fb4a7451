import { groupBy } from '../../../shared/collections.ts';
import type { Mutation, Seen } from '../../../shared/formats/analysis.ts';
import { isClean } from '../../../shared/judge/analysis/tries.ts';
import { excerpt } from '../../../shared/text.ts';
import { type Mutant, mutantsOf, OPERATORS } from '../runners/syntax/mutants.ts';
import { holds, type Source } from '../runners/syntax/tree.ts';
import type { Bench, Tests, TrySpec } from './bench.ts';
import { type Change, toEdits } from './files.ts';
import type { Survey } from './survey.ts';

const MOST = { statement: 3, change: 12 };
const SHOWN_LENGTH = 200;

const everyMutant = new WeakMap<Source, Mutant[]>();

/** A few mutants for each statement on a change's new lines: one for each in turn, and each of another kind. */
export function mutantsFor({ file: { source, newLines }, hunks }: Change): Mutant[] {
  if (!source) return [];
  const all = everyMutant.get(source) ?? mutantsOf(source);
  everyMutant.set(source, all);
  const own = all.filter(
    (mutant) => !mutant.dropsName && newLines?.has(mutant.line) && hunks.some(({ now }) => holds(now, mutant)),
  );
  const rank = ({ operator }: Mutant): number => OPERATORS.indexOf(operator);
  // Where an operator's boundary is moved, turning it round adds nothing.
  const moved = new Set(own.flatMap(({ operator, start }) => (operator === 'boundary' ? start : [])));
  const ranked = own
    .filter(({ operator, start }) => operator !== 'comparison' || !moved.has(start))
    .toSorted((a, b) => rank(a) - rank(b));
  const byStatement = [...groupBy(ranked, ({ statement }) => String(statement.start)).values()].map((some) =>
    inTurn([...groupBy(some, ({ operator }) => operator).values()]).slice(0, MOST.statement),
  );
  return inTurn(byStatement).slice(0, MOST.change);
}

/** The first of each list, then the second of each, and so on. */
function inTurn<T>(lists: T[][]): T[] {
  const numbered = lists.flatMap((list) => list.map((item, index) => ({ item, index })));
  return numbered.toSorted((a, b) => a.index - b.index).map(({ item }) => item);
}

/** Every change gets its first mutant before any gets its second. */
export async function tryMutants(bench: Bench, wanted: number[], survey: Survey): Promise<void> {
  const { changes } = bench.setup;
  const queue = inTurn(
    wanted.map((change) => mutantsFor(changes[change] as Change).map((mutant) => ({ change, mutant }))),
  );
  const toSpec = ({ change, mutant }: (typeof queue)[number], tests: Tests | undefined): TrySpec => {
    const { path, file } = changes[change] as Change;
    const mutation = toMutation(file.source as Source, mutant);
    return {
      kind: 'mutant',
      changes: [change],
      edits: toEdits(path, [mutant]),
      selection: bench.select(tests),
      mutation,
    };
  };
  const { guessed } = survey;
  const left = new Set(queue);
  // A guess can show that a mutant is caught, and never that it survives.
  await bench.each(guessed ? queue : [], async (each) => {
    if (await bench.try(toSpec(each, guessed), 0, (seen) => !isClean(seen))) left.delete(each);
  });
  const reach = left.size > 0 ? await survey.measure() : undefined;
  const doubtful: { spec: TrySpec; seen: Seen }[] = [];
  await bench.each([...left], (each) => {
    const spec = toSpec(each, reach?.testsFor([each.change]));
    return bench.try(spec, 0, (seen) => {
      const isDoubtful = spec.selection !== undefined && isClean(seen);
      if (isDoubtful) doubtful.push({ spec, seen });
      return !isDoubtful;
    });
  });
  // A test can notice code that it does not execute, such as a result that another test has cached.
  const unconfirmed = new Set(doubtful);
  await bench.each(doubtful, async (each) => {
    if (await bench.try({ ...each.spec, selection: undefined })) unconfirmed.delete(each);
  });
  for (const { spec, seen } of unconfirmed) bench.keep(spec, seen);
}

/** An insertion is shown with the rest of its line, as alone it would not say where it stands. */
function toMutation(source: Source, mutant: Mutant): Mutation {
  const { line, start, end, text, operator } = mutant;
  const rest = /^.{0,40}/.exec(source.text.slice(start, start + 40))?.[0].trimEnd() ?? '';
  const opening = operator === 'text' ? (source.text[start - 1] ?? '') : '';
  const quoted = opening && rest.includes(opening) ? rest.slice(0, rest.indexOf(opening) + 1) : rest;
  const [from, to] =
    start === end ? [opening + quoted, opening + text + quoted] : [source.textOf(mutant).trimEnd(), text];
  return {
    line,
    from: excerpt(from, SHOWN_LENGTH),
    to: operator === 'dropped-statement' ? '' : excerpt(to, SHOWN_LENGTH),
  };
}

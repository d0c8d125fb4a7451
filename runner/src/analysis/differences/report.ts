import * as z from 'zod/mini';
import { sumOf } from '../../../../shared/collections.ts';
import type { Difference, Search } from '../../../../shared/formats/analysis.ts';
import { firstDifference } from '../../../../shared/judge/values/compare.ts';
import { parseValue } from '../../../../shared/judge/values/parse.ts';
import { orNull } from '../../../../shared/judge/values/value.ts';
import { excerpt, plural } from '../../../../shared/text.ts';
import { wellFormed } from '../../runners/results.ts';

export const NO_TIME = 'The time ran out before any input was tried.';

const LONGEST_VALUE = 2000;
const LONGEST_TEST = 20_000;
const MOST_UNRECORDED = 3;

const Text = z.pipe(z.string(), z.transform(wellFormed));
/** A literal, a literal that leaves out an object, or `module:Class: message`. */
const Result = z.tuple([z.enum(['value', 'opaque', 'raised', 'missing']), Text]);
type Result = z.infer<typeof Result>;
const Found = z.object({
  call: Text,
  test: z.optional(Text),
  runs: z.object({ without: z.array(Result), with: z.array(Result) }),
});

/** What the sandbox says of its search for one change. */
export const Report = z.object({
  change: z.int(),
  end: z.enum(['finished', 'no-calls', 'time', 'lost', 'broken']),
  /** How many inputs ended in each way. */
  outcomes: z.record(z.string(), z.int().check(z.minimum(0))),
  found: z.nullish(Found),
  unrecorded: z.array(Text),
  isUnreached: z.optional(z.boolean()),
  error: z.optional(Text),
});
export type Report = z.infer<typeof Report>;

/** Why an input could not be compared, to follow a count. */
const UNCOMPARED: Record<string, string> = {
  raised: 'raised on both sides',
  guessed: 'raised on one side, with an argument whose type was a guess',
  missing: 'needed a name that only the change has',
  opaque: 'gave an object with nothing public to compare',
  unsteady: 'gave results that vary from run to run',
  time: 'ran too long',
  size: 'took too much memory or gave too large a value',
  crash: 'ended the interpreter',
  file: 'would have written a file',
  process: 'would have started or signalled a process',
  network: 'would have used the network',
  unloaded: 'could not be loaded outside the tests',
};

export function toSearch(report: Report, isRecordingCut: boolean): Search {
  const inputs = sumOf(Object.values(report.outcomes), (count) => count);
  const difference = report.found && toDifference(report.found);
  if (difference) return { change: report.change, inputs, difference };
  const note = notesOn(report, inputs, isRecordingCut).join(' ');
  return { change: report.change, inputs, ...(note && { note }) };
}

/** The last word is the host's: each side gave one result at least twice, they differ, and at most one is an exception. */
function toDifference({ call, test, runs }: z.infer<typeof Found>): Difference | undefined {
  const [old, fresh] = [steadyResult(runs.without), steadyResult(runs.with)];
  if (!old || !fresh || old[0] === 'missing' || !differ(old, fresh)) return undefined;
  const shown = { call: excerpt(call, LONGEST_TEST), without: toText(old), with: toText(fresh) };
  return { ...shown, ...(test && test.length <= LONGEST_TEST && { test }) };
}

function steadyResult([first, ...others]: Result[]): Result | undefined {
  return others.length > 0 && others.every((each) => `${each}` === `${first}`) ? first : undefined;
}

function differ(one: Result, other: Result): boolean {
  if (isException(one) || isException(other)) return isException(one) !== isException(other);
  if (one[0] !== 'value' || other[0] !== 'value') return one[0] !== other[0];
  const [old, fresh] = [one, other].map(([, text]) => orNull(() => parseValue(text)));
  return Boolean(old && fresh && firstDifference(old, fresh));
}

function isException([kind]: Result): boolean {
  return kind === 'raised' || kind === 'missing';
}

function toText(result: Result): string {
  const [, text] = result;
  return excerpt(
    isException(result) ? `raises ${text.replace(/^[^:]*:/, '').replace(/: $/, '')}` : text,
    LONGEST_VALUE,
  );
}

function notesOn(
  { end, outcomes, unrecorded, isUnreached, error }: Report,
  inputs: number,
  isRecordingCut: boolean,
): string[] {
  const causes = Object.entries(UNCOMPARED).flatMap(([key, words]) =>
    outcomes[key] ? `${outcomes[key]} ${words}` : [],
  );
  const notes = [
    end === 'no-calls' && unrecorded.length === 0 && 'No test was seen to make a call that could lead to it.',
    end === 'time' && (inputs === 0 ? NO_TIME : 'The time ran out.'),
    end === 'lost' && 'Loading the project outside its tests ended the interpreter.',
    end === 'broken' && 'The search failed.',
    Boolean(outcomes.differs) && `${plural(outcomes.differs ?? 0, 'input')} seemed to differ, which was not confirmed.`,
    causes.length > 0 && `Not compared: ${causes.join('; ')}.`,
    error && `The error was ${excerpt(error, 200)}.`,
    isUnreached && inputs > 0 && 'No input was seen to run the changed lines.',
    unrecorded.length > 0 && `Not recorded: ${excerpt(unrecorded.slice(0, MOST_UNRECORDED).join('; '), 400)}.`,
    isRecordingCut && 'The tests were stopped before all of their calls were recorded.',
  ];
  return notes.filter((note) => typeof note === 'string' && note !== '') as string[];
}

import { readReply } from '../../shared/derive/reader-1/reply.ts';
import { readSubmission } from '../../shared/derive/reader-2/read.ts';
import { firstDifference } from '../../shared/judge/values/compare.ts';
import { parseValue } from '../../shared/judge/values/parse.ts';
import { checkedToMarkdown } from '../../shared/present/export/markdown.ts';
import { toyTask } from '../support/toy-task.ts';
import { type Figure, median, rounded } from './figure.ts';
import type { Settings } from './settings.ts';

const MOST_GROWTH = 15;
const LEAST_MS = 200;

const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
/** A fixed shuffle: 7919 is a prime that divides none of the sizes. */
const shuffled = <T>(items: T[]): T[] => items.map((_, n) => items[(n * 7919) % items.length] as T);
const block = (n: number): string => `Try:\n\`\`\`python\ndef total(amounts):\n    return ${n}\n\`\`\`\n`;

/** Processor time, so that other work on the machine counts for little. */
function millisecondsOf(work: () => unknown): number {
  const start = process.cpuUsage();
  for (let count = 1; ; count++) {
    work();
    const { user, system } = process.cpuUsage(start);
    if (user + system > LEAST_MS * 1000) return (user + system) / 1000 / count;
  }
}

export async function measureGrowth({ rounds }: Settings): Promise<Figure[]> {
  const task = await toyTask();
  const withFile = (text: string) => ({ ...task, terms: { ...task.terms, files: { 'money.py': text } } });
  const reading =
    (reply: string, { terms } = task) =>
    () =>
      readSubmission(terms, { reply });
  const unordered = (write: (n: number, error: number) => string) => (size: number) => {
    const [expected, observed] = [times(size, (n) => write(n, 0)), shuffled(times(size, (n) => write(n, 1e-7)))];
    const [one, other] = [parseValue(`[${expected}]`), parseValue(`[${observed}]`)];
    return () => firstDifference(one, other, { match: 'unordered', tolerance: 1e-6 });
  };
  const cases: [string, number, (size: number) => () => unknown][] = [
    ['repeated blocks (1 MB), reader 2', 20_000, (size) => reading(block(1).repeat(size))],
    ['different blocks (1 MB), reader 2', 20_000, (size) => reading(times(size, block).join(''))],
    ['repeated blocks (1 MB), reader 1', 20_000, (size) => () => readReply(task, block(1).repeat(size))],
    [
      'SEARCH/REPLACE blocks on as many lines',
      15_000,
      (size) =>
        reading(
          times(size, (n) => `<<<<<<< SEARCH\nx${n} = 0\n=======\nx${n} = 1\n>>>>>>> REPLACE\n`).join(''),
          withFile(`${times(size, (n) => `x${n} = 0\n`).join('')}def total(): ...\n`),
        ),
    ],
    [
      'reordered lines, as Markdown',
      15_000,
      (size) => {
        const lines = times(size, (n) => `x${n} = ${n}\n`);
        const proposal = { files: { 'money.py': shuffled(lines).join('') }, rule: 'files' };
        return () =>
          checkedToMarkdown(withFile(lines.join('')), null, {
            outcome: 'failed',
            reason: 'wrong-value',
            proposal,
            execution: null,
          });
      },
    ],
    ['unordered floats with a tolerance', 5000, unordered((n, error) => `${n + 0.5 + error}`)],
    [
      'unordered floats, all near and one wrong',
      5000,
      unordered((n, error) => `${n === 7 && error ? 9.5 : 0.5 + n * 1e-10 + error}`),
    ],
    [
      'unordered points with a tolerance',
      5000,
      unordered((n, error) => `(${(n % 70) + 0.5 + error}, ${Math.floor(n / 70)})`),
    ],
  ];
  return cases.map(([name, size, prepare]) => {
    const [tenth, whole] = [prepare(size / 10), prepare(size)];
    for (const work of [tenth, whole]) work();
    // Ten small runs are timed together, so that both sizes pay for the collection of their garbage.
    const small = median(times(rounds, () => millisecondsOf(() => times(10, tenth)))) / 10;
    const large = median(times(rounds, () => millisecondsOf(whole)));
    return {
      measure: `${rounded(size)} ${name}`,
      value: `${rounded(large)} ms, ${rounded(large / small)} times a tenth of them`,
      target: { text: `at most ${MOST_GROWTH} times`, met: large <= small * MOST_GROWTH },
    };
  });
}

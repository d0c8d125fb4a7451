import type * as z from 'zod';
import { excerpt, messageOf, plural } from '../../../shared/text.ts';
import { InputError } from './errors.ts';

const MOST_PROBLEMS = 10;
const WAY_OUT = 'Write one JSON object on each line.';

export interface LineReader<T, Item> {
  schema: z.ZodType<T>;
  /** Returns what the line stands for, or what is wrong with it. */
  read(data: T, place: string): Item | string;
}

/** Reads JSON Lines, skipping blank ones. The bad lines are named together, before any line is used. */
export function parseJsonLines<T, Item extends object>(
  path: string,
  text: string,
  reader: LineReader<T, Item>,
): Item[] {
  if (text.trimStart().startsWith('[')) throw new InputError(`${path}: this is a JSON array. ${WAY_OUT}`);
  const items: Item[] = [];
  const problems: string[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const place = `${path}:${index + 1}`;
    // Trimming also takes the byte order mark at the seam of files that were joined end to end.
    const item = readLine(line.trim(), place, reader);
    if (typeof item === 'string') problems.push(`${place}: ${item}`);
    else items.push(item);
  }
  if (problems.length === 0) return items;
  const more = problems.length > MOST_PROBLEMS ? [`and ${plural(problems.length - MOST_PROBLEMS, 'more line')}.`] : [];
  throw new InputError([...problems.slice(0, MOST_PROBLEMS), ...more, 'Nothing was run.'].join('\n'));
}

function readLine<T, Item>(line: string, place: string, { schema, read }: LineReader<T, Item>): Item | string {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch (error) {
    return `not JSON (${excerpt(messageOf(error), 120)}). ${WAY_OUT}`;
  }
  const parsed = schema.safeParse(json, { error: wordIssue });
  if (parsed.success) return read(parsed.data, place);
  return parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the line'} ${message}.`).join(' ');
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is missing';
  return issue.expected === 'string' ? 'must be text' : `must be a JSON ${issue.expected}`;
}

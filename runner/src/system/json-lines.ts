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
  // Trimming also takes the byte order mark at the seam of files that were joined end to end.
  const lines = text.split('\n').map((line, index) => [`${path}:${index + 1}`, line.trim()] as const);
  return gather(
    lines.filter(([, line]) => line),
    (line, place) => readLine(line, place, reader),
  );
}

/** Reads JSON Lines, an array of records, or an object that holds each record under its field `key`. */
export function parseRecords<T, Item extends object>(
  path: string,
  text: string,
  key: string,
  reader: LineReader<T, Item>,
): Item[] {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const isOneValue = /^\s*(\[|\{\s*\n)/.test(text);
    if (isOneValue) throw new InputError(`${path}: not JSON (${excerpt(messageOf(error), 120)}). It may be cut short.`);
  }
  if (Array.isArray(json)) return readRecords(path, json, reader);
  if (!isObject(json)) return parseJsonLines(path, text, reader);
  if (key in json) return readRecords(path, [json], reader);
  const named = Object.entries(json).map(
    ([name, record]) =>
      [`${path}, ${excerpt(name, 80)}`, isObject(record) ? { [key]: name, ...record } : record] as const,
  );
  return gather(named, (record, place) => readRecord(record, place, reader));
}

export function readRecords<T, Item extends object>(
  path: string,
  records: unknown[],
  reader: LineReader<T, Item>,
): Item[] {
  const numbered = records.map((record, index) => [`${path}, record ${index + 1}`, record] as const);
  return gather(numbered, (record, place) => readRecord(record, place, reader));
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function gather<Given, Item extends object>(
  all: (readonly [place: string, given: Given])[],
  read: (given: Given, place: string) => Item | string,
): Item[] {
  const items: Item[] = [];
  const problems: string[] = [];
  for (const [place, given] of all) {
    const item = read(given, place);
    if (typeof item === 'string') problems.push(`${place}: ${item}`);
    else items.push(item);
  }
  if (problems.length === 0) return items;
  const more = problems.length > MOST_PROBLEMS ? [`and ${plural(problems.length - MOST_PROBLEMS, 'more line')}.`] : [];
  throw new InputError([...problems.slice(0, MOST_PROBLEMS), ...more, 'Nothing was run.'].join('\n'));
}

function readLine<T, Item>(line: string, place: string, reader: LineReader<T, Item>): Item | string {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch (error) {
    return `not JSON (${excerpt(messageOf(error), 120)}). ${WAY_OUT}`;
  }
  return readRecord(json, place, reader);
}

function readRecord<T, Item>(json: unknown, place: string, { schema, read }: LineReader<T, Item>): Item | string {
  const parsed = schema.safeParse(json, { error: wordIssue });
  if (parsed.success) return read(parsed.data, place);
  return parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the line'} ${message}.`).join(' ');
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is missing';
  return issue.expected === 'string' ? 'must be text' : `must be a JSON ${issue.expected}`;
}

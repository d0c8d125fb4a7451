import type * as z from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { readText } from './text.ts';

/** Reads JSON Lines, skipping blank ones. The first bad line is named before any is used. */
export function readJsonLines<T>(path: string, schema: z.ZodType<T>): { line: number; data: T }[] {
  const rows = [...readText(path).split('\n').entries()].filter(([, text]) => text.trim() !== '');
  if (rows.length === 0) throw new InputError(`${path}: the file is empty.`);
  return rows.map(([index, text]) => {
    const place = `${path}:${index + 1}`;
    const parsed = schema.safeParse(parseLine(place, text), {
      error: ({ input }) => (input === undefined ? 'is missing' : undefined),
    });
    if (parsed.success) return { line: index + 1, data: parsed.data };
    const faults = parsed.error.issues.map(({ path: field, message }) =>
      [field.join('.'), message].filter(Boolean).join(': '),
    );
    throw new InputError(`${place}: ${faults.join('; ')}.`);
  });
}

function parseLine(place: string, text: string): unknown {
  try {
    // Files that were joined end to end have a byte order mark at each seam.
    return JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    throw new InputError(
      `${place}: not JSON (${messageOf(error)}). The file holds one whole JSON object on each line.`,
    );
  }
}

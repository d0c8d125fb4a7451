// Formats 1 and 2 are frozen. docs/formats.md says how to add a field.
import * as z from 'zod/mini';

export const LATEST_FORMAT = 2;
export type Format = 1 | typeof LATEST_FORMAT;

type Versioned<T> = Omit<T, 'format'> & { format: Format };

/**
 * Reads a stored record into the model: format 1 by its frozen schema, and format 2 by that schema with `fields`.
 * The model only adds to format 1, so the upgrade changes no value, and digests of it are those of the stored form.
 */
export function versioned<Frozen extends z.ZodMiniObject, Fields extends z.core.$ZodShape>(
  frozen: Frozen,
  fields: Fields,
): z.ZodMiniType<Versioned<z.infer<z.ZodMiniObject<z.util.Extend<Frozen['shape'], Fields>>>>> {
  const latest = z.extend(frozen, { ...fields, format: z.literal(LATEST_FORMAT) });
  return z.discriminatedUnion('format', [frozen, latest]) as never;
}

/** The lowest format that can hold a value. It is tested as JSON, which leaves out undefined members. */
export function formatOf(frozen: z.ZodMiniType, value: unknown): Format {
  return frozen.safeParse(JSON.parse(JSON.stringify(value))).success ? 1 : LATEST_FORMAT;
}

/** A record as it is stored: with the lowest format that can hold it, as its first member. */
export function withFormat<T extends object>(frozen: z.ZodMiniType, record: T): { format: Format } & T {
  return { format: formatOf(frozen, { format: 1, ...record }), ...record };
}

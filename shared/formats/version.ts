import * as z from 'zod/mini';

/** Every record is written in this format. docs/formats.md says how to add a field. */
export const LATEST_FORMAT = 3;

/** A later format only adds to an earlier one, so one schema reads them all, and changes no value that a digest covers. */
export const Format = z.literal([1, 2, LATEST_FORMAT]);
export type Format = z.infer<typeof Format>;

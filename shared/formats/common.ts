import * as z from 'zod/mini';

export const Digest = z.string().check(z.regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 digest in lower-case hex'));

/** A run's or campaign's id. It is safe in a file name, a URL and a command line. */
export const Id = z
  .string()
  .check(z.regex(/^[a-z0-9][a-z0-9-]{0,79}$/, 'must be lower-case letters, digits and hyphens'));

/** UTC, as `Date.toISOString` writes it. */
export const Time = z.iso.datetime();

export const Count = z.int().check(z.nonnegative());
export const PositiveInt = z.int().check(z.positive());
export const NonNegative = z.number().check(z.nonnegative());

/** An exact amount of US dollars, as decimal text. See `shared/money.ts`. */
export const Usd = z.string().check(z.regex(/^\d{1,9}(\.\d{1,12})?$/, 'must be a decimal amount'));

/** A short code, such as `bad-syntax`. Readers accept codes that they do not know. */
export const Reason = z.string().check(z.regex(/^[a-z0-9-]{1,60}$/));

/** A Python literal, as text. See `shared/judge/values/`. */
export const Literal = z.string();

export function isProjectPath(path: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it refuses
  if (path.length > 240 || /[\\:\u0000-\u001f\u007f]/.test(path)) return false;
  return path.split('/').every((part) => !['', '.', '..', '__proto__'].includes(part));
}

export const ProjectPath = z
  .string()
  .check(
    z.refine(isProjectPath, 'must be a relative path inside the project, with forward slashes and no . or .. parts'),
  );

/** Text files by their path in the project. Line ends are LF. */
export const Files = z.record(ProjectPath, z.string());
export type Files = z.infer<typeof Files>;

import { stringsOf } from './run.ts';
import { mapTexts, Scanner } from './scanner.ts';
import { isPlaceholder, settingsOf } from './settings.ts';

/** The fields of records that hold source code, checks and the names of tests. */
const CODE = new Set(['diff', 'files', 'proposal', 'examples', 'hidden', 'setup']);

/**
 * A copy of a text or a record for others to read, without the secrets that `publish` would redact or hold back. It is
 * for showing, and need not verify. Give it the record and not its rendering: escaping or cutting a secret hides it
 * from the patterns, and the record tells a fixture's made-up token from a real one.
 */
export function sanitize<T>(value: T): T {
  const scanner = new Scanner().knowing([...process.argv, ...settingsOf(value)]);
  const code = codeOf(value).join('\n');
  const isFixture = (text: string): boolean => isPlaceholder(text) || code.includes(text);
  const redact = (text: string): string => scanner.redact(text, isFixture);
  // A test's id stands in each try, and a suite has thousands.
  const known = new Map<string, string>();
  return mapTexts(value, (text) => {
    if (!known.has(text)) known.set(text, isPatchWithKey(text) ? redactByLine(text, redact) : redact(text));
    return known.get(text) as string;
  });
}

function isPatchWithKey(text: string): boolean {
  return text.startsWith('diff --git ') && text.includes('PRIVATE KEY');
}

/** One mark for a key of several lines would leave the patch's hunks shorter than they say. */
function redactByLine(patch: string, redact: (text: string) => string): string {
  let isInKey = false;
  return patch
    .replace(/^([-+ ])(.*)/gm, (line, sign: string, text: string) => {
      if (text.includes('-----') || /^(--- |\+\+\+ )/.test(line))
        isInKey = /-----BEGIN [^-]*PRIVATE KEY/.test(text) && !text.includes('-----END ');
      else if (isInKey) return `${sign}[redacted:private-key]`;
      return sign + redact(text);
    })
    .replace(/^@@.*/gm, redact);
}

function codeOf(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => (CODE.has(key) ? stringsOf(item) : codeOf(item)));
}

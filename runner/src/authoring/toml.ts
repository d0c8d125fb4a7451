import type { HttpStep } from '../../../shared/formats/task.ts';
import { UNSEEN } from '../../../shared/text.ts';
import type { CheckFile } from '../tasks/file.ts';

type Field = string | number | boolean | Field[] | { [key: string]: Field };

/** A check as `init` writes it. Its fields keep their order. */
export type CheckDraft = Omit<Partial<CheckFile>, 'exchange'> & { id: string };

/** Takes the kind of TOML string that needs the fewest escapes, as Python and JSON are full of quotes. */
export function formatString(text: string): string {
  const isVisible = text.search(UNSEEN) < 0 && !/\p{Surrogate}/u.test(text);
  if (isVisible && text.includes('\n') && !text.includes("'''") && !text.endsWith("'")) return `'''\n${text}'''`;
  if (isVisible && /["\\]/.test(text) && !/['\n]/.test(text)) return `'${text}'`;
  const toEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, '\ufffd')).replace(UNSEEN, toEscape);
}

export function formatField(value: Field): string {
  if (typeof value === 'string') return formatString(value);
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return `[${value.map(formatField).join(', ')}]`;
  return `{ ${toLines(value).join(', ')} }`;
}

export function toLines(fields: Record<string, Field | undefined>): string[] {
  return Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : `${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)} = ${formatField(value)}`,
  );
}

/** Tables to put under a `[[checks]]` table, after its own fields. */
export function formatHttpSteps(steps: HttpStep[]): string {
  return steps.map((step) => ['[[checks.http]]', ...toLines(step)].join('\n')).join('\n\n');
}

export function formatCheck({ http = [], setup, ...fields }: CheckDraft): string {
  const { id, covers, public: isPublic, ...rest } = fields;
  const statements = setup?.includes('\n') ? `${setup}\n` : setup || undefined;
  const table = ['[[checks]]', ...toLines({ id, covers, public: isPublic, setup: statements, ...rest })].join('\n');
  return http.length > 0 ? `${table}\n\n${formatHttpSteps(http)}` : table;
}

export function toComment(text: string): string {
  return text
    .replace(UNSEEN, ' ')
    .split('\n')
    .map((line) => `# ${line}`.trimEnd())
    .join('\n');
}

import { parse, TomlError } from 'smol-toml';
import type * as z from 'zod';
import { InputError } from '../system/errors.ts';
import { suggestNearest } from '../system/nearest.ts';
import { adviceOnCharacters, Faults } from './faults.ts';
import { CheckFile, ExchangeStepFile, HttpStepFile, LimitsFile, TASK_FORMAT, TaskFile } from './file.ts';
import { EnvironmentFile, ProjectFile, SettingsFile, SuiteFile } from './suite-file.ts';

const TABLES: Record<string, z.ZodObject> = {
  checks: CheckFile,
  exchange: ExchangeStepFile,
  http: HttpStepFile,
  limits: LimitsFile,
  project: ProjectFile,
  suite: SuiteFile,
  environment: EnvironmentFile,
};
const TYPE_NAMES: Record<string, string> = {
  string: 'text in quotes',
  array: 'a list in brackets',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
  object: 'a table',
  record: 'a table',
};

/** Parses a task.toml, or throws. The caller adds any further problems to the empty `faults`. */
export function parseTaskFile(path: string, text: string): { file: TaskFile; faults: Faults } {
  const data = parseToml(path, text);
  if (typeof data.format === 'number' && data.format > TASK_FORMAT) {
    throw new InputError(`${path}: format ${data.format} is from a newer version of patchdesk. Upgrade patchdesk.`);
  }
  const checks: unknown[] = Array.isArray(data.checks) ? data.checks : [];
  const faults = new Faults(
    path,
    text,
    checks.map((check) => (check as { id?: unknown }).id),
  );
  return { file: readFields(TaskFile, data, faults), faults };
}

export function parseSettingsFile(path: string, text: string): SettingsFile {
  return readFields(SettingsFile, parseToml(path, text), new Faults(path, text, []));
}

function readFields<Schema extends z.ZodObject>(schema: Schema, data: unknown, faults: Faults): z.infer<Schema> {
  const parsed = schema.safeParse(data, { error: wordIssue });
  for (const issue of parsed.error?.issues ?? []) {
    if (issue.code !== 'unrecognized_keys') faults.add(issue.path, `${issue.message}.`);
    else
      for (const key of issue.keys)
        faults.add([...issue.path, key], `unknown field.${adviceOn(key, issue.path, schema)}`);
  }
  faults.assertNone();
  return parsed.data as z.infer<Schema>;
}

function parseToml(path: string, text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new InputError(
      `${path}:${error.line}: not valid TOML: ${cause}.${adviceOnCharacters(text.split('\n')[error.line - 1])}\n${error.codeblock.trimEnd()}`,
    );
  }
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value')
    return `must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`;
  if (issue.code === 'too_big')
    return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : ''}`;
  if (issue.code === 'too_small') {
    if (issue.origin === 'string' || issue.origin === 'array') return 'is empty';
    return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
  }
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is missing' : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
}

function adviceOn(key: string, path: PropertyKey[], top: z.ZodObject): string {
  const table = TABLES[String(path.findLast((part) => typeof part === 'string'))];
  if (table && Object.hasOwn(top.shape, key)) return ' It belongs at the top of the file, before any [table].';
  return suggestNearest(key, Object.keys((table ?? top).shape));
}

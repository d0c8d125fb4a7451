import * as z from 'zod/mini';
import { jsonIn, toPlainText } from '../../text.ts';

import { formatReplacement } from './replace.ts';

const text = z.catch(z.optional(z.string()), undefined);
const texts = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, text]));

const PATH = ['path', 'file', 'filename', 'file_path', 'name'];
const CODE = ['content', 'source', 'code', 'fixed_code', 'solution', 'diff', 'patch'];
const SEARCH = ['search', 'old', 'old_string', 'old_str'];
const REPLACE = ['replace', 'new', 'new_string', 'new_str'];
const WORDS = ['summary', 'explanation', 'message', 'reason'];
const QUESTION = ['question', 'clarify', 'CLARIFY', 'clarification', 'clarifying_question'];
const DECISION = ['decision', 'action', 'type', 'status', 'kind'];

const Fields = z.object(texts(...PATH, ...CODE, ...SEARCH, ...REPLACE, ...WORDS, ...QUESTION, ...DECISION));
type Fields = z.infer<typeof Fields>;
const Lists = z.object({
  files: z.nullish(z.union([z.record(z.string(), z.string()), z.array(Fields)])),
  edits: z.nullish(z.array(Fields)),
  questions: z.nullish(z.array(z.string())),
  clarify: z.optional(z.unknown()),
});

const ToolCall = z.object({ arguments: z.record(z.string(), z.unknown()) });

export interface JsonAnswer {
  /** Code, diffs and SEARCH/REPLACE blocks, as a reply in Markdown would hold them. */
  pieces: { path?: string; text: string }[];
  summary?: string;
  question?: string;
}

/** Reads a reply written as a JSON object. Returns `null` for any other text, other JSON included. */
export function readJsonAnswer(reply: string): JsonAnswer | null {
  if (!reply.trimStart().startsWith('{')) return null;
  const given = jsonIn(reply);
  const json = ToolCall.safeParse(given).data?.arguments ?? given;
  const [fields, lists] = [Fields.safeParse(json).data, Lists.safeParse(json).data];
  if (!fields || !lists) return null;
  const { files, edits, questions, clarify } = lists;
  const listed = Array.isArray(files)
    ? files
    : Object.entries(files ?? {}).map(([path, content]) => ({ path, content }));
  const path = first(fields, PATH.slice(0, -1));
  const pieces = [...listed, ...(edits ?? []), { ...fields, name: undefined }].flatMap((each) => toPiece(each, path));
  const summary = first(fields, WORDS);
  const isAsking = clarify === true || DECISION.some((key) => /clarif|^ask|^question/i.test(fields[key] ?? ''));
  const isPatching = pieces.length > 0 && !isAsking && first(fields, DECISION) !== undefined;
  const asked = first(fields, QUESTION) ?? (questions?.join('\n') || undefined);
  const question =
    isPatching || /^(none|n\/a)\.?$/i.test(asked ?? '') ? undefined : (asked ?? (isAsking ? summary : undefined));
  return pieces.length > 0 || question ? { pieces, summary, question } : null;
}

function first(fields: Fields, keys: string[]): string | undefined {
  return keys.map((key) => fields[key]).find((value) => value?.trim());
}

function toPiece(fields: Fields, outerPath: string | undefined): JsonAnswer['pieces'] {
  const search = first(fields, SEARCH);
  const replacement = REPLACE.map((key) => fields[key]).find((value) => value !== undefined);
  const isEdit = search !== undefined && replacement !== undefined;
  const code = isEdit ? formatReplacement(search, replacement) : first(fields, CODE);
  return code === undefined ? [] : [{ path: first(fields, PATH) ?? outerPath, text: toPlainText(code) }];
}

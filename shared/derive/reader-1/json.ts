import * as z from 'zod/mini';

const text = z.nullish(z.string());
const NamedFile = z.object({ path: text, file: text, content: text, source: text, code: text });

const JsonReply = z.extend(NamedFile, {
  files: z.nullish(z.union([z.record(z.string(), z.string()), z.array(NamedFile)])),
  diff: text,
  patch: text,
  summary: text,
  question: text,
  clarify: z.optional(z.unknown()),
});

export interface JsonAnswer {
  files: { path?: string; text: string }[];
  diff?: string;
  summary?: string;
  question?: string;
}

/** Reads a reply written as a JSON object. Returns `null` for any other text, other JSON included. */
export function readJsonAnswer(reply: string): JsonAnswer | null {
  if (!reply.trimStart().startsWith('{')) return null;
  const data = JsonReply.safeParse(parseOrNull(reply)).data;
  if (!data) return null;
  const listed = Array.isArray(data.files)
    ? data.files
    : Object.entries(data.files ?? {}).map(([path, content]): z.infer<typeof NamedFile> => ({ path, content }));
  const files = [...listed, data].flatMap(({ path, file, content, source, code }) => {
    const body = content ?? source ?? code;
    return typeof body === 'string' && (body !== '' || path) ? { path: path ?? file ?? undefined, text: body } : [];
  });
  const question = (typeof data.clarify === 'string' && data.clarify) || data.question || undefined;
  const diff = data.diff || data.patch || undefined;
  return files.length > 0 || diff || question ? { files, diff, question, summary: data.summary ?? undefined } : null;
}

function parseOrNull(reply: string): unknown {
  try {
    return JSON.parse(reply);
  } catch {
    return null;
  }
}

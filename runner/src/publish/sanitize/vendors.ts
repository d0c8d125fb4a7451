import { rules } from '@secretlint/secretlint-rule-preset-recommend';

/** Ours find these, and keep JSON whole. The last would let a comment in a patch turn the search off. */
const LEFT_OUT = /-(aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
/** Every vendor's token has such a run, and most texts have none. */
const MAY_HOLD_TOKEN = /(?<![A-Za-z0-9])(?=[a-z]*[A-Z0-9])[A-Za-z0-9]{12}/;

type Range = [start: number, end: number];
type Handlers = { file(source: { content: string; filePath: string }): void };

let found: Range[] = [];

// Secretlint's engine is asynchronous, and a line must be sanitized as it is printed. Its rules are plain functions.
// They get only the part of the engine that they use, so package.json pins their version.
const context = { createTranslator: () => () => '', report: ({ range }: { range: Range }) => found.push(range) };
const handlers = rules
  .filter(({ meta }) => !LEFT_OUT.test(meta.id))
  .map((each) => each.create(context as never, {}) as unknown as Handlers);

/** Where a text holds tokens in the forms that Secretlint maintains. */
export function findVendorTokens(content: string): Range[] {
  found = [];
  if (MAY_HOLD_TOKEN.test(content)) for (const each of handlers) each.file({ content, filePath: '' });
  return found;
}

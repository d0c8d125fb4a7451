import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

/** A method in one of zod's tables, such as `    email(params) {…},`. */
const METHOD = /^ {4}(?:async )?(\w+)(?:: (?:async )?function \w+)?\(.*\) \{\n(?: {5,}.*\n)+? {4}\},\n/gm;
const JSON_SCHEMA_HOOK = /^ +inst\._zod\.processJSONSchema = .*;\n/gm;
const STANDARD_SCHEMA = /^ {4}[gs]et "~standard"\(.*\) \{\n(?: {5,}.*\n)+? {4}\},\n/gm;
const DERIVED_FACT =
  /^ {4}\w+: \(inst\) => (?:.*processors\..*,|\{\n(?: {5,}.*\n)*? {5,}.*processors\..*\n(?: {5,}.*\n)*? {4}\},)\n/gm;

function readSources(folder: string): string {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  return names.map((name) => readFileSync(join(folder, name), 'utf8')).join('\n');
}

/**
 * zod hangs every method, a JSON Schema writer and a compiler on every schema, where no bundler can see that they are unused.
 * They are a fifth of the first page's script. This drops each method that neither our code nor zod's own calls.
 * Should zod's layout change, the patterns match nothing and the page is only larger.
 */
export function slimZod(sourceFolders: string[]): Plugin {
  return {
    name: 'slim-zod',
    transform: {
      filter: { id: /zod[\\/]v4[\\/]classic[\\/]schemas\.js$/ },
      handler(code) {
        const ours = sourceFolders.map(readSources).join('\n');
        const isCalled = (name: string): boolean =>
          new RegExp(`(?<!\\bz)\\.${name}\\(`).test(ours) ||
          new RegExp(`(this|inst|schema|\\))\\??\\.${name}\\b`).test(code);
        return code
          .replace(METHOD, (method, name: string) => (isCalled(name) ? method : ''))
          .replace(JSON_SCHEMA_HOOK, '')
          .replace(STANDARD_SCHEMA, '')
          .replace(DERIVED_FACT, '')
          .replace('$ZodObjectJIT', '$ZodObject');
      },
    },
  };
}

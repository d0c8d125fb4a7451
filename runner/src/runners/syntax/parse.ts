import { createRequire } from 'node:module';
import { extname } from 'node:path';
import type { Node, Parser } from '@vscode/tree-sitter-wasm';
import { remember } from '../../system/concurrency.ts';

export type { Node };

export type Grammar = 'python' | 'javascript' | 'typescript' | 'tsx' | 'go' | 'rust' | 'java';

const EXTENSIONS: Record<Grammar, string[]> = {
  python: ['.py', '.pyi'],
  javascript: ['.js', '.mjs', '.cjs', '.jsx'],
  typescript: ['.ts', '.mts', '.cts'],
  tsx: ['.tsx'],
  go: ['.go'],
  rust: ['.rs'],
  java: ['.java'],
};

const parsers = new Map<string, Promise<Parser>>();
let started: Promise<void> | undefined;

export function grammarOf(path: string): Grammar | undefined {
  return (Object.keys(EXTENSIONS) as Grammar[]).find((grammar) => EXTENSIONS[grammar].includes(extname(path)));
}

/** The library is loaded on first use, as most changes need no parser. */
function parserFor(grammar: Grammar): Promise<Parser> {
  return remember(parsers, grammar, async () => {
    const require = createRequire(import.meta.url);
    const library: typeof import('@vscode/tree-sitter-wasm') = require('@vscode/tree-sitter-wasm');
    started ??= library.Parser.init();
    await started;
    const wasm = require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
    return new library.Parser().setLanguage(await library.Language.load(wasm));
  });
}

export async function loadParsers(grammars: Grammar[]): Promise<void> {
  await Promise.all(grammars.map(parserFor));
}

/** Reads a source file's syntax tree, whose nodes last only while `read` runs. `undefined` for an unknown language. */
export async function readSyntax<T>(
  path: string,
  text: string,
  read: (root: Node, grammar: Grammar) => T,
): Promise<T | undefined> {
  const grammar = grammarOf(path);
  const tree = grammar && (await parserFor(grammar)).parse(text);
  if (!grammar || !tree) return undefined;
  try {
    return read(tree.rootNode, grammar);
  } finally {
    tree.delete();
  }
}

export function childrenOf(node: Node): Node[] {
  return node.children.filter((child) => child !== null);
}

/** A node's code without its comments and layout. */
export function tokensOf(node: Node): string {
  if (node.type.endsWith('comment')) return '';
  if (node.childCount === 0 || node.type.includes('string')) return `${node.text} `;
  const inner = childrenOf(node).map(tokensOf).join('');
  // In Python the layout says where a block ends.
  return node.type === 'block' ? `{ ${inner}} ` : inner;
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Applies splices that do not overlap. */
export function spliced(text: string, splices: Splice[]): string {
  let at = 0;
  let result = '';
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(at, splice.start) + splice.text;
    at = splice.end;
  }
  return result + text.slice(at);
}

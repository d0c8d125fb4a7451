import { html, type TemplateResult } from 'lit';
import { download } from '../download.ts';
import { count } from '../format.ts';
import type { Span } from '../pd-text.ts';
import { visible } from '../visible.ts';
import type { Token } from './highlighter.ts';

export const LONGEST_LINE = 1000;

/** How many lines of a file or diff are put on the page at a time. */
export const LINES_AT_ONCE = 600;

function covering<T extends Span>(spans: T[], offset: number): T | undefined {
  return spans.find(({ start, end }) => start <= offset && offset < end);
}

function excerptNote(text: string): TemplateResult {
  return html`<button class="button small" @click=${() => download('line.txt', text)}>Excerpt: download all ${count(text.length)} characters</button>`;
}

/** One line of source, with its syntax coloured and its changed stretches marked. */
export function renderLine(text: string, tokens: Token[] = [], marks: Span[] = []): unknown[] {
  const length = Math.min(text.length, LONGEST_LINE);
  const edges = [0, length, ...[...tokens, ...marks].flatMap(({ start, end }) => [start, end])];
  const cuts = [...new Set(edges)].filter((edge) => edge <= length).sort((a, b) => a - b);
  const pieces = cuts.slice(0, -1).map((start, index) => {
    const piece = visible(text.slice(start, cuts[index + 1]));
    const kind = covering(tokens, start)?.kind;
    if (covering(marks, start)) return html`<mark class=${kind ?? ''}>${piece}</mark>`;
    return kind ? html`<span class=${kind}>${piece}</span>` : piece;
  });
  return text.length > length ? [...pieces, '… ', excerptNote(text)] : pieces;
}

export function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

/** Highlighting runs on the page's own thread, so a file above this size stays plain. */
const LARGEST = 60_000;

/** The languages of the analysis. The grammar of TSX reads JavaScript and TypeScript too. */
const GRAMMARS = [
  { lang: 'python', paths: /\.pyi?$/, load: () => import('shiki/langs/python.mjs') },
  { lang: 'tsx', paths: /\.[cm]?[jt]sx?$/, load: () => import('shiki/langs/tsx.mjs') },
  { lang: 'go', paths: /\.go$/, load: () => import('shiki/langs/go.mjs') },
  { lang: 'rust', paths: /\.rs$/, load: () => import('shiki/langs/rust.mjs') },
  { lang: 'java', paths: /\.java$/, load: () => import('shiki/langs/java.mjs') },
];

/** The tokens of each line of a file. A file that is not coloured has none, and reads just as well. */
export async function highlight(path: string, source: string): Promise<Token[][]> {
  const known = GRAMMARS.find(({ paths }) => paths.test(path));
  if (!known || source.length > LARGEST) return [];
  const [{ tokenize }, grammar] = await Promise.all([import('./highlighter.ts'), known.load()]);
  return tokenize(source, known.lang, grammar);
}

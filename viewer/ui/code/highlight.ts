import type { Token } from './highlighter.ts';

/** Colouring runs on the page's own thread, so a file above this size stays plain. */
const LARGEST = 60_000;

/** The tokens of each line of a file. A file that is not coloured has none, and reads just as well. */
export async function highlight(path: string, source: string): Promise<Token[][]> {
  if (!/\.pyi?$/.test(path) || source.length > LARGEST) return [];
  const { tokenize } = await import('./highlighter.ts');
  return tokenize(source);
}

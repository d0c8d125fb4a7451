import { definitionOf, type Outline, type Statement } from '../answer/outline.ts';
import { wordsOf } from './names.ts';

/** Whether a block can stand as the whole file: all that it leaves out is imports that nothing mentions. */
export function isWholeFile(start: Outline, block: Outline, checkWords: Set<string>): boolean {
  const words = wordsOf(block.text);
  const isDispensable = (name: string): boolean => name !== '*' && !words.has(name) && !checkWords.has(name);
  return start.statements.every(({ names, isImport }) =>
    names.every((name) => definitionOf(block, name) || (isImport && isDispensable(name))),
  );
}

/**
 * Lays a function into its file. A statement that the file already has replaces it in place, a new import goes with
 * the file's imports, and anything else stands beside the function.
 */
export function splice(start: Outline, block: Outline, target: Statement): string {
  const lines = start.text.replace(/\n?$/, '\n').split(/(?<=\n)/);
  const blockLines = block.text.replace(/\n?$/, '\n').split(/(?<=\n)/);
  const replacements = new Map<Statement, string[]>([[target, []]]);
  const imports: string[] = [];
  let next = 0;
  for (const statement of block.statements) {
    const text = blockLines.slice(next, statement.last).join('').replace(/^\n+/, '');
    next = statement.last;
    if (text === '') continue;
    if (statement.isImport) {
      if (!lines.includes(text)) imports.push(text);
      continue;
    }
    const twin = statement.names.map((name) => definitionOf(start, name)).find((each) => each && !each.isImport);
    const place = twin?.names.every((name) => statement.names.includes(name)) ? twin : target;
    replacements.set(place, [...(replacements.get(place) ?? []), text]);
  }
  for (const [{ first, last }, texts] of replacements)
    lines.fill('', first - 1, last).fill(texts.join('\n\n'), first - 1, first);
  const isFuture = (text: string): boolean => text.includes('from __future__');
  lines.splice(importsEnd(start), 0, ...imports.filter((text) => !isFuture(text)));
  return [...imports.filter(isFuture), ...lines].join('');
}

/** The last line of the file's opening docstring and imports. */
function importsEnd({ statements, text }: Outline): number {
  const lines = text.split('\n');
  const isOpening = ({ isImport, first }: Statement): boolean => isImport || /^r?["']/.test(lines[first - 1] ?? '');
  const count = statements.findIndex((statement) => !isOpening(statement));
  return statements[count - 1]?.last ?? 0;
}

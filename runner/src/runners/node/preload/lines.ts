import type { Profiler } from 'node:inspector';
import { SourceMap, type SourceMapPayload, type SourceMapping } from 'node:module';

/** For each character of a script, whether V8 counted it as executed. An inner range overrides the one around it. */
export function executedIn(script: string, functions: Profiler.FunctionCoverage[]): Uint8Array {
  const executed = new Uint8Array(script.length);
  const ranges = functions.flatMap((each) => each.ranges);
  ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  for (const { startOffset, endOffset, count } of ranges) executed.fill(Number(count > 0), startOffset, endOffset);
  return executed;
}

/** The executed lines of a file whose text the script holds as it is, or with its types blanked out. */
export function plainLines(script: string, executed: Uint8Array, text: string): number[] | undefined {
  const start = script.indexOf(text);
  const isBlanked = (): boolean => text.split('').every((unit, at) => script[at] === unit || script[at] === ' ');
  if (start < 0 && !isBlanked()) return undefined;
  let at = Math.max(start, 0);
  return text.split('\n').flatMap((line, index) => {
    const from = at;
    at += line.length + 1;
    return tokensIn(line).some((column) => executed[from + column]) ? index + 1 : [];
  });
}

/** The executed lines of each source of a compiled script. `shift` is the length of a wrapper on its first line. */
export function mappedLines(
  script: string,
  executed: Uint8Array,
  payload: SourceMapPayload,
  shift: number,
): Map<string, Set<number>> {
  const map = new SourceMap(payload);
  const found = new Map(payload.sources.map((source) => [source, new Set<number>()]));
  let from = 0;
  for (const [index, line] of script.split('\n').entries()) {
    const margin = index === 0 ? shift : 0;
    for (const column of tokensIn(line)) {
      if (column < margin || !executed[from + column]) continue;
      // This is the nearest mapping at or before the token, and so may belong to code that did not run.
      const entry = map.findEntry(index, column - margin) as SourceMapping;
      const isOwn = entry.generatedLine === index && executed[from + margin + entry.generatedColumn];
      if (isOwn) found.get(entry.originalSource)?.add(entry.originalLine + 1);
    }
    from += line.length + 1;
  }
  return found;
}

function tokensIn(line: string): number[] {
  return [...line.matchAll(/\w+|\S/g)].map(({ index }) => index);
}

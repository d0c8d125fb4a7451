import { definitionsIn, keyOf } from './definitions.ts';
import { readSyntax, spliced } from './parse.ts';
import { emptying } from './probes.ts';
import { isFunction } from './statements.ts';
import { descendantsOf, Source } from './tree.ts';

/** Empties the functions that `after` has and `before` lacks. Tests that stand among them are left. */
export async function withNewFunctionsEmptied(path: string, before: string, after: string): Promise<string> {
  const known = new Set(await readSyntax(path, before, (root) => definitionsIn(root).map(keyOf)));
  const starts = await readSyntax(path, after, (root) => {
    const found = new Set<number>();
    let done = 0;
    for (const definition of definitionsIn(root)) {
      const { kind, node, marks } = definition;
      const isTest = marks.some(({ type, text }) => type === 'attribute_item' && /\btest\b/.test(text));
      if (isTest) done = Math.max(done, node.endIndex);
      if (kind !== 'function' || node.startIndex < done || known.has(keyOf(definition))) continue;
      found.add(node.startIndex);
      done = node.endIndex;
    }
    return found;
  });
  const source = await Source.read(path, after);
  if (!source) return after;
  const added = descendantsOf(source.root).filter((node) => isFunction(node) && starts?.has(node.start));
  return spliced(
    after,
    added.flatMap((defined) => emptying(source, defined) ?? []),
  );
}

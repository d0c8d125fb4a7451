import { definitionsIn, keyOf } from './definitions.ts';
import { type Grammar, readSyntax, type Splice, spliced } from './parse.ts';

/** A compiled language needs a value of the right type, which only a body that never returns can stand for. */
const EMPTY_BODIES: Record<Grammar, string> = {
  python: 'pass',
  javascript: '{}',
  typescript: '{ return undefined as never; }',
  tsx: '{ return undefined as never; }',
  go: '{ panic("emptied") }',
  rust: '{ unimplemented!() }',
  java: '{ throw new UnsupportedOperationException(); }',
};

/** Empties the functions that `after` has and `before` lacks. Tests that stand among them are left. */
export async function withNewFunctionsEmptied(path: string, before: string, after: string): Promise<string> {
  const known = new Set(await readSyntax(path, before, (root) => definitionsIn(root).map(keyOf)));
  const splices = await readSyntax(path, after, (root, grammar) => {
    const found: Splice[] = [];
    let done = 0;
    for (const definition of definitionsIn(root)) {
      const { kind, node, body, marks } = definition;
      const isTest = marks.some(({ type, text }) => type === 'attribute_item' && /\btest\b/.test(text));
      if (isTest) done = Math.max(done, node.endIndex);
      if (kind !== 'function' || !body || node.startIndex < done || known.has(keyOf(definition))) continue;
      const first = body.firstNamedChild;
      const doctest =
        grammar === 'python' && first && first.text.includes('>>>') && first.firstNamedChild?.type === 'string';
      found.push({ start: body.startIndex, end: body.endIndex, text: doctest ? first.text : EMPTY_BODIES[grammar] });
      done = node.endIndex;
    }
    return found;
  });
  return spliced(after, splices ?? []);
}

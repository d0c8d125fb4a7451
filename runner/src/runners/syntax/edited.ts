import { type Definition, definitionsIn, keyOf } from './definitions.ts';
import { readSyntax, tokensOf } from './parse.ts';

interface Source {
  names: string[];
  isTitled: boolean;
  code: string;
}

/**
 * Returns whether an edit to a file changes the source of a test in it. Where a test's source cannot be found, any
 * edit but the adding of whole definitions counts.
 */
export async function editedTestsIn(path: string, before: string, after: string): Promise<(id: string) => boolean> {
  const [old, now] = await Promise.all([before, after].map((text) => sourcesIn(path, text)));
  if (!old || !now) return () => true;
  const kept = new Set(now.map((source) => keyOf(source) + source.code));
  const isAnyEdited = old.length === 0 || old.some((source) => !kept.has(keyOf(source) + source.code));
  return (id) => {
    const name = id.startsWith(path) ? id.slice(path.length) : id;
    const [was, is] = [old, now].map((sources) =>
      sourcesOf(name, sources)
        .map(({ code }) => code)
        .join('\n'),
    );
    return was || is ? was !== is : isAnyEdited;
  };
}

function sourcesIn(path: string, text: string): Promise<Source[] | undefined> {
  return readSyntax(path, text, (root) => {
    const all = definitionsIn(root);
    const groups = new Set(
      all.flatMap(({ kind, names }) => (kind === 'titled' ? keyOf({ names: names.slice(0, -1) }) : [])),
    );
    const isTest = (each: Definition): boolean => each.kind !== 'scope' && !groups.has(keyOf(each));
    return all.filter(isTest).map(({ names, kind, node, marks }) => ({
      names,
      isTitled: kind === 'titled',
      code: [...marks, node].map(tokensOf).join(''),
    }));
  });
}

/** The definitions whose names an id holds best. An inherited test's id names another class than its source does. */
function sourcesOf(id: string, sources: Source[]): Source[] {
  const words = new Set(id.replace(/\[.*|\(subtest .*/s, '').split(/[^\p{L}\p{N}_$]+/u));
  const scores = sources.map(({ names, isTitled }) => {
    const holds = (name: string): boolean => (isTitled ? id.includes(name) : words.has(name));
    return holds(names.at(-1) ?? '') ? names.filter(holds).join('').length : 0;
  });
  const best = scores.reduce((most, score) => Math.max(most, score), 1);
  return sources.filter((_, index) => scores[index] === best);
}

import { definitionsIn } from '../derive/reader-2/names.ts';
import { parse } from '../derive/reader-2/python.ts';
import type { Proposal } from '../formats/run.ts';
import type { Terms } from '../formats/task.ts';

export interface Removed {
  path: string;
  /** A function, a class, a module's variable, or `Class.method`. */
  name: string;
}

/** The definitions that the starting code has and a proposal does not. Checks may pass without them. */
export function removedBy({ files }: Terms, proposal: Proposal | null | undefined): Removed[] {
  return Object.entries(proposal?.files ?? {}).flatMap(([path, text]) => {
    const imported = path.endsWith('.py') ? parse(text).statements.flatMap(({ names }) => names) : [];
    const defined = new Set(definitionsIn(path, text));
    const kept = new Set([...defined, ...imported]);
    const isLost = (name: string): boolean =>
      !kept.has(name) && (!name.includes('.') || defined.has(name.split('.')[0] ?? ''));
    return [...new Set(definitionsIn(path, proposal?.change?.before[path] ?? files[path] ?? ''))]
      .filter(isLost)
      .map((name) => ({ path, name }));
  });
}

export function describeRemoved(removed: Removed[]): string {
  return removed.map(({ path, name }) => `${name} (${path})`).join(', ');
}

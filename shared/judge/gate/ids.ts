import type { SuiteTry } from '../../formats/suite.ts';
import { testsOf, whyUnsound } from '../suite/tries.ts';

/** The command as a whole stands as one more test. It fails where no failed test accounts for its failure. */
export const COMMAND = '(the test command)';

/** An id without its parameters and without the words that hold a digit, which tests of one table share. */
export function familyOf(id: string): string {
  const start = id.indexOf('::') + 1;
  const name = id.slice(start).replace(/\[.*\]/s, '[*]');
  return id.slice(0, start) + name.replace(/[A-Za-z\d]+/g, (word) => (/\d/.test(word) ? '*' : word));
}

export interface StableIds {
  /** Gives a test whose id differs from run to run the name of its family. */
  nameOf(id: string): string;
  isUnstable(name: string): boolean;
}

/** Learns which ids differ from run to run, from the tries of the base that ran the same files. */
export function stableIds(tries: SuiteTry[]): StableIds {
  const [first, ...others] = tries.filter((each) => !whyUnsound(each) && !each.selection?.ids);
  const steady = testsOf(first ?? { files: [] });
  const families = new Set<string>();
  for (const other of others) {
    const again = testsOf(other);
    const files = other.selection?.files && new Set(other.selection.files);
    const ran = new Set(other.files.flatMap(({ path, broken }) => (broken ? [] : path)));
    for (const { id, file, isBrokenFile } of [...steady.values()]) {
      if (isBrokenFile || again.has(id) || !ran.has(file) || (files && !files.has(file))) continue;
      steady.delete(id);
      families.add(familyOf(id));
    }
  }
  return {
    nameOf: (id) => (families.size > 0 && !steady.has(id) && families.has(familyOf(id)) ? familyOf(id) : id),
    isUnstable: (name) => families.has(name) && !steady.has(name),
  };
}

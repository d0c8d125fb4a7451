// Verification builds feedback again, so this list never changes.
import type { Terms } from '../../formats/task.ts';

const STANDARD = new Set(
  `Arithmetic Assertion Attribute Connection EOF FileExists FileNotFound HTTP Import Index JSONDecode Key Lookup Memory
  ModuleNotFound Name NotImplemented OS Overflow Permission Recursion Runtime Syntax Timeout Type UnboundLocal Unicode
  UnicodeDecode UnicodeEncode URL Value ZeroDivision`
    .split(/\s+/)
    .map((name) => `${name}Error`)
    .concat('InvalidOperation', 'StopIteration'),
);

/**
 * The first of an exception's classes that is a usual one, or that the starting code defines. A candidate can give a
 * class of its own any name, and so spell a hidden input in it.
 */
export function knownTypeOf({ files }: Terms, types: string[]): string {
  const defined = Object.values(files).flatMap((text) => text.match(/(?<=^[ \t]*class )\w+/gm) ?? []);
  return types.find((name) => STANDARD.has(name) || defined.includes(name)) ?? 'Exception';
}

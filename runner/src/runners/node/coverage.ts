import * as z from 'zod/mini';
import { jsonIn } from '../../../../shared/text.ts';
import type { Coverage, CoverageJob } from '../runner.ts';
import type { CoverageNote } from './preload/protocol.ts';

const Note: z.ZodMiniType<CoverageNote> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('lines'), path: z.string(), lines: z.array(z.int()), file: z.optional(z.string()) }),
  z.object({ kind: z.literal('unmapped'), path: z.string() }),
  z.object({ kind: z.literal('unseen') }),
]);

/** A source that nobody was seen to load is not measured: a build may have copied it, or a test may read it as text. */
export function readCoverage({ sources, tree }: CoverageJob, bytes: Uint8Array | undefined): Coverage {
  const texts = `${Buffer.from(bytes ?? [])}`.split('\n').filter(Boolean);
  const notes = texts.map((text): CoverageNote => Note.safeParse(jsonIn(text)).data ?? { kind: 'unseen' });
  const found = notes.filter((note) => note.kind === 'lines');
  const loaded = new Set(found.map(({ path }) => path));
  const unmapped = new Set(notes.flatMap((note) => (note.kind === 'unmapped' ? note.path : [])));
  const tracked = new Set(tree.entries.map(({ path }) => path));
  // What was built, and has no source map, may hold any source.
  const isWhole = notes.every(({ kind }) => kind !== 'unseen') && [...unmapped].every((path) => tracked.has(path));
  return {
    measured: sources.filter((path) => isWhole && loaded.has(path) && !unmapped.has(path)),
    covered: found.flatMap(({ kind: _, ...covered }) => (covered.lines.length > 0 ? covered : [])),
  };
}

import { sha256, utf8 } from '../../digest.ts';
import { type Signer, toEnvelope } from '../signature.ts';
import type { Source } from '../sources/source.ts';
import { type Chain, charactersOf, readSegmentLines } from './chain.ts';
import { type Entry, HEAD_TYPE, type Head, headPath, nameOfHead, segmentPath } from './format.ts';
import { countEntry, sumTotals } from './totals.ts';

/** Small enough that a reader's first page needs one request, and that one more run rewrites little. */
const FULL_SEGMENT = { entries: 200, characters: 256 * 1024 };

/** A chain that exists in `source`, or the id of a new one. */
export type ChainStart = { chain: Chain; source: Source } | { id: string; preview?: true };

export interface Extension {
  chain: Chain;
  /** The new segments, then the new head. */
  files: Map<string, string>;
  /** The old head, and the old last segment if a longer one has taken its place. */
  replaced: string[];
}

/** Works out the files that append entries to a chain. There must be at least one entry. */
export async function appendEntries(
  start: ChainStart,
  entries: Entry[],
  signer: Signer,
  at: string,
): Promise<Extension> {
  const old = 'chain' in start ? start.chain.head : { chain: start.id, preview: start.preview, segments: [] };
  const totals = sumTotals('totals' in old ? [old.totals] : []);
  const head: Head = { format: 1, chain: old.chain, at, segments: [...old.segments], totals, preview: old.preview };
  const files = new Map<string, string>();
  const replaced: string[] = [];
  let lines: string[] = [];
  if ('chain' in start) {
    replaced.push(headPath(start.chain.name));
    const last = await readSegmentLines(start.source, start.chain, head.segments.length - 1);
    if (!isFull(last)) {
      lines = last;
      replaced.push(segmentPath(head.segments.pop()?.digest ?? ''));
    }
  }
  for (const [number, entry] of entries.entries()) {
    const previous = head.segments.at(-1)?.digest ?? null;
    if (lines.length === 0) lines.push(JSON.stringify({ format: 1, chain: head.chain, previous }));
    lines.push(JSON.stringify(entry));
    countEntry(totals, entry);
    if (!isFull(lines) && number < entries.length - 1) continue;
    const text = `${lines.join('\n')}\n`;
    const digest = await sha256(text);
    files.set(segmentPath(digest), text);
    head.segments.push({ digest, entries: lines.length - 1, at });
    lines = [];
  }
  const name = nameOfHead(head);
  files.set(headPath(name), `${JSON.stringify(toEnvelope(signer, HEAD_TYPE, utf8(JSON.stringify(head))))}\n`);
  return { chain: { name, signer: signer.fingerprint, head }, files, replaced };
}

function isFull(lines: string[]): boolean {
  return lines.length > FULL_SEGMENT.entries || charactersOf(lines) >= FULL_SEGMENT.characters;
}

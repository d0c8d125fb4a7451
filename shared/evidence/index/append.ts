import { sha256, utf8 } from '../../digest.ts';
import { LATEST_FORMAT } from '../../formats/version.ts';
import { type Signer, toEnvelope } from '../signature.ts';
import type { Source } from '../sources/source.ts';
import { type Chain, charactersOf, readSegmentLines } from './chain.ts';
import { countEntry, sumTotals } from './contents.ts';
import { type Entry, HEAD_TYPE, type Head, headPath, nameOfHead, segmentPath } from './format.ts';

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

/** Computes the files that append entries to a chain. There must be at least one entry. */
export async function appendEntries(
  start: ChainStart,
  entries: Entry[],
  signer: Signer,
  at: string,
): Promise<Extension> {
  const old = 'chain' in start ? start.chain.head : { chain: start.id, preview: start.preview, segments: [] };
  const totals = sumTotals('totals' in old ? [old.totals] : []);
  const segments: Head['segments'] = [...old.segments];
  const files = new Map<string, string>();
  const replaced: string[] = [];
  let open: string[] | undefined;
  if ('chain' in start) {
    replaced.push(headPath(start.chain.name));
    const last = await readSegmentLines(start.source, start.chain, segments.length - 1);
    // A header never changes, as earlier heads sign it. So a segment of an earlier format stays closed.
    if (last.format === LATEST_FORMAT && !isFull(last.lines)) {
      open = last.lines;
      replaced.push(segmentPath(segments.pop()?.digest ?? ''));
    }
  }
  for (const [number, entry] of entries.entries()) {
    open ??= [JSON.stringify({ format: LATEST_FORMAT, chain: old.chain, previous: segments.at(-1)?.digest ?? null })];
    open.push(JSON.stringify(entry));
    countEntry(totals, entry);
    if (number + 1 < entries.length && !isFull(open)) continue;
    const text = `${open.join('\n')}\n`;
    const digest = await sha256(text);
    files.set(segmentPath(digest), text);
    segments.push({ digest, entries: open.length - 1, at });
    open = undefined;
  }
  const head: Head = { format: LATEST_FORMAT, chain: old.chain, at, segments, totals, preview: old.preview };
  const name = nameOfHead(head);
  files.set(headPath(name), `${JSON.stringify(toEnvelope(signer, HEAD_TYPE, utf8(JSON.stringify(head))))}\n`);
  return { chain: { name, signer: signer.fingerprint, signers: [signer.fingerprint], head }, files, replaced };
}

function isFull(lines: string[]): boolean {
  return lines.length > FULL_SEGMENT.entries || charactersOf(lines) >= FULL_SEGMENT.characters;
}

import { Envelope } from '../../formats/envelope.ts';
import type { Format } from '../../formats/version.ts';
import { parseAs, parseJson, readJson, toText } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { EvidenceError } from '../problems.ts';
import { openEnvelope } from '../signature.ts';
import type { Source } from '../sources/source.ts';
import { readByDigest, readFile } from '../sources/source.ts';
import { Entry, HEAD_TYPE, Head, headPath, isChainOf, nameOfHead, SegmentHeader, segmentPath } from './format.ts';

/** One append-only list of entries, known by its verified head. */
export interface Chain {
  /** The head's name: what a reader remembers, and what `verify --since` takes. */
  name: string;
  signer: string;
  /** Every key that signed the head, its own among them. */
  signers: string[];
  head: Head;
}

export type Segment = { format: Format; lines: string[] };

export function readChain(source: Source, name: string): Promise<Chain> {
  const path = headPath(name);
  return readFile(source, path, LIMITS.smallFileBytes, async (bytes) => {
    const { payload, signers } = await openEnvelope(readJson(Envelope, bytes, path), HEAD_TYPE, path);
    const head = readJson(Head, payload, path);
    const signer = signers.find((each) => isChainOf(each, head.chain));
    if (!signer) throw new EvidenceError('bad-signature', path, "It is not its signer's chain.");
    if (nameOfHead(head) !== name)
      throw new EvidenceError('broken-chain', path, 'It is not the head that it is named for.');
    return { name, signer, signers, head };
  });
}

export function charactersOf(lines: string[]): number {
  return lines.reduce((sum, line) => sum + line.length, 0);
}

/** A segment's format and its lines, header first, after checking that it belongs at this position of the chain. */
export async function readSegmentLines(source: Source, { head }: Chain, position: number): Promise<Segment> {
  const { digest = '', entries = 0 } = head.segments[position] ?? {};
  const path = segmentPath(digest);
  const lines = toText(await readByDigest(source, path, digest), path).split('\n', LIMITS.segmentEntries + 3);
  if (lines.pop() !== '' || lines.length !== entries + 1) {
    throw new EvidenceError('broken-chain', path, `It does not hold the ${entries} entries that its head states.`);
  }
  const header = parseAs(SegmentHeader, parseJson(lines[0] ?? '', path), path);
  if (header.chain !== head.chain || header.previous !== (head.segments[position - 1]?.digest ?? null)) {
    throw new EvidenceError('broken-chain', path, 'It does not follow the segment before it.');
  }
  return { format: header.format, lines };
}

/** `onSize` gets the segment's length before its entries are parsed, and may refuse it. */
export async function readSegment(
  source: Source,
  chain: Chain,
  position: number,
  onSize?: (characters: number, path: string) => void,
): Promise<Entry[]> {
  const path = segmentPath(chain.head.segments[position]?.digest ?? '');
  const { lines } = await readSegmentLines(source, chain, position);
  onSize?.(charactersOf(lines), path);
  return lines.slice(1).map((line) => parseAs(Entry, parseJson(line, path), path));
}

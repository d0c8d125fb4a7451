import './native.ts';
import { basename, dirname } from 'node:path';
import { sha256 } from '../../../shared/digest.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import { LIMITS } from '../../../shared/evidence/limits.ts';
import { EvidenceError } from '../../../shared/evidence/problems.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import { download } from '../../../shared/evidence/sources/url.ts';
import { readReceipts, type SignedReceipt, signReceipts } from '../../../shared/evidence/witness/receipt.ts';
import { Receipt } from '../../../shared/formats/receipt.ts';
import { plural } from '../../../shared/text.ts';
import { writeAtomically } from '../system/atomic.ts';
import { InputError, StoppedError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import type { Workspace } from '../system/workspace.ts';
import { folderSource } from './folder.ts';
import { openOutbox } from './outbox.ts';
import { Scanner } from './sanitize/scanner.ts';

/** Signs receipts into one file, and returns its path. Its default name comes from its content, so none is replaced. */
export async function writeReceipts(
  receipts: Receipt[],
  signer: Signer,
  { out, where }: { out?: string; where?: string },
): Promise<string> {
  const scanner = new Scanner();
  const shown = receipts.map((receipt) => scanner.redactAll(Receipt.parse(receipt)));
  const text = signReceipts(shown, signer, where && scanner.redactCertain(where));
  const path = out ?? `receipt-${(await sha256(text)).slice(0, 12)}.jsonl`;
  writeAtomically(path, text);
  return path;
}

/** Reads files of signed receipts from paths or URLs. One that does not verify is refused whole. */
export async function loadReceipts(places: string[]): Promise<SignedReceipt[]> {
  try {
    return (await Promise.all(places.map(async (place) => readReceipts(await readPlace(place), place)))).flat();
  } catch (error) {
    throw error instanceof EvidenceError ? new InputError(error.message) : error;
  }
}

async function readPlace(place: string): Promise<Uint8Array> {
  const options = { limit: LIMITS.fileBytes };
  const isUrl = /^https?:\/\//i.test(place) && URL.canParse(place);
  const reading = await (isUrl
    ? download(new URL(place), options)
    : folderSource(dirname(place)).read(basename(place), options));
  if (reading.kind === 'found') return reading.bytes;
  if (reading.kind === 'missing') throw new InputError(`${place}: there is no such file.`);
  throw new (reading.code === 'not-loaded' ? StoppedError : InputError)(`${place}: ${reading.detail}`);
}

/** Keeps receipts for the next publish, those that disagree too. */
export async function acceptReceipts(workspace: Workspace, places: string[]): Promise<void> {
  const receipts = await loadReceipts(places);
  const outbox = openOutbox(workspace);
  const index = await (await openIndex(folderSource(workspace.evidence))).loadAll();
  const known = receipts.filter(({ receipt }) => index.getRecord(receipt.bundle) || outbox.has(receipt.run));
  if (known.length === 0)
    throw new InputError(`${places.join(', ')}: no receipt is of a run in ${workspace.evidence}.`);
  for (const receipt of known) await outbox.addWitness(receipt);
  const others = receipts.length - known.length;
  if (others > 0) notify(`Left out ${plural(others, 'receipt')} of runs that this evidence does not list.`);
}

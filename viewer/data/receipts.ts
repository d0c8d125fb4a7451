import { utf8 } from '../../shared/digest.ts';
import { readReceipts, type SignedReceipt } from '../../shared/evidence/witness/receipt.ts';
import type { Site } from './site.ts';

/** The receipts that the reader has dropped on this page. They last until it is reloaded. */
export const droppedReceipts: SignedReceipt[] = [];

/** The receipts that no index lists: the reader's, and those of the demo that serves this page. */
export async function broughtReceipts({ receipts }: Site): Promise<SignedReceipt[]> {
  return [...(receipts ? await readReceipts(utf8(receipts), 'site.json') : []), ...droppedReceipts];
}

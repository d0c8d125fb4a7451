import type { SignedReceipt } from '../../shared/evidence/witness/receipt.ts';

/** The receipts that the reader has dropped on this page. They last until it is reloaded. */
export const droppedReceipts: SignedReceipt[] = [];

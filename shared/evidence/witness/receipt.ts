import * as z from 'zod/mini';
import { utf8 } from '../../digest.ts';
import { Envelope } from '../../formats/envelope.ts';
import { Receipt } from '../../formats/receipt.ts';
import { Format, LATEST_FORMAT } from '../../formats/version.ts';
import { parseAs, parseJson, readJson } from '../json.ts';
import { EvidenceError } from '../problems.ts';
import { openEnvelope, type Signer, toEnvelope } from '../signature.ts';

export const RECEIPT_TYPE = 'application/vnd.patchdesk.receipt+json';
export const LONGEST_WHERE = 300;

/** `where` is the witness's own account of where it replayed, such as the address of a CI job. */
export const ReceiptPayload = z.strictObject({
  format: Format,
  receipt: Receipt,
  where: z.optional(z.string().check(z.maxLength(LONGEST_WHERE))),
});

/** A receipt whose signatures have verified. It names its bundle by digest, so it holds wherever it is kept. */
export interface SignedReceipt {
  receipt: Receipt;
  where?: string;
  signers: string[];
  envelope: Envelope;
}

/** The text of a file of receipts: one DSSE envelope a line. */
export function signReceipts(receipts: Receipt[], signer: Signer, where?: string): string {
  const toLine = (receipt: Receipt): string => {
    const payload = utf8(JSON.stringify({ format: LATEST_FORMAT, receipt, where }));
    return `${JSON.stringify(toEnvelope(signer, RECEIPT_TYPE, payload))}\n`;
  };
  return receipts.map(toLine).join('');
}

export async function openReceipt(envelope: Envelope, file: string): Promise<SignedReceipt> {
  const { payload, signers } = await openEnvelope(envelope, RECEIPT_TYPE, file);
  const { receipt, where } = readJson(ReceiptPayload, payload, file);
  return { receipt, where, signers, envelope };
}

/** Reads a file of receipts, however its envelopes are spaced. Throws unless every one of them verifies. */
export async function readReceipts(bytes: Uint8Array, file: string): Promise<SignedReceipt[]> {
  const text = new TextDecoder().decode(bytes);
  if (!text.includes('payloadType')) {
    throw new EvidenceError('malformed', file, 'It holds no signed receipt. patchdesk replay --sign writes one.');
  }
  const envelopes = text.split(/(?<=\})\s*(?=\{)/).map((each) => parseAs(Envelope, parseJson(each, file), file));
  return Promise.all(envelopes.map((envelope) => openReceipt(envelope, file)));
}

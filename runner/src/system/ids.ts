import { randomBytes } from 'node:crypto';

/** The id of a run or a gated change. */
export function newRecordId(): string {
  return randomBytes(6).toString('hex');
}

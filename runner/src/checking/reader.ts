import type { Policy } from '../../../shared/formats/run.ts';
import { InputError } from '../system/errors.ts';

/** The reader of a new run, as its policy holds it. Reader 1 is left out, so that its runs stay in format 1. */
export function chooseReader(name = process.env.PATCHDESK_READER || '2'): Pick<Policy, 'reader'> {
  if (name !== '1' && name !== '2') throw new InputError(`PATCHDESK_READER must be 1 or 2, and it is ${name}.`);
  return name === '1' ? {} : { reader: 2 };
}

import * as z from 'zod/mini';
import { Digest } from '../../formats/common.ts';
import { Survivor } from '../../formats/validation.ts';
import { readJson } from '../json.ts';
import { readByDigest } from '../sources/read.ts';
import type { Source } from '../sources/source.ts';
import { survivorsPath, type ValidationEntry } from './format.ts';

const SurvivorsFile = z.strictObject({
  format: z.literal(1),
  nonce: Digest,
  survivors: z.array(Survivor),
  padding: z.string(),
});

/** The mutants that a validation's checks did not catch. */
export async function readSurvivors(source: Source, { survivors }: ValidationEntry): Promise<Survivor[] | 'withheld'> {
  if (!survivors) return [];
  if (survivors.withheld) return 'withheld';
  const path = survivorsPath(survivors.digest);
  return readJson(SurvivorsFile, await readByDigest(source, path, survivors.digest), path).survivors;
}

import * as z from 'zod/mini';
import { Digest } from '../../formats/common.ts';
import { NearMiss, Survivor } from '../../formats/validation.ts';
import { Format } from '../../formats/version.ts';
import { formatWithholdable, readJson } from '../json.ts';
import type { Source } from '../sources/source.ts';
import { readByDigest } from '../sources/source.ts';
import { survivorsPath, type ValidationEntry } from './format.ts';

export const SurvivorsFile = z.strictObject({
  format: Format,
  nonce: Digest,
  survivors: z.array(Survivor),
  nearMisses: z.optional(z.array(NearMiss)),
  padding: z.string(),
});

/** The wrong code that a validation tried. It gives the reference and the checks away, so sealing withholds it. */
export interface WrongCode {
  /** The mutants that no check caught. */
  survivors: Survivor[];
  /** Absent from a validation that did not keep them. */
  nearMisses?: NearMiss[] | undefined;
}

export function formatWrongCode({ survivors, nearMisses }: WrongCode): string {
  return formatWithholdable({ survivors, ...(nearMisses?.[0] && { nearMisses }) });
}

export async function readWrongCode(source: Source, { survivors }: ValidationEntry): Promise<WrongCode | 'withheld'> {
  if (!survivors) return { survivors: [] };
  if (survivors.withheld) return 'withheld';
  const path = survivorsPath(survivors.digest);
  return readJson(SurvivorsFile, await readByDigest(source, path, survivors.digest), path);
}

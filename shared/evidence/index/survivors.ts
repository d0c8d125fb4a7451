import * as z from 'zod/mini';
import * as v1 from '../../formats/v1/index.ts';
import { Survivor } from '../../formats/validation.ts';
import { versioned } from '../../formats/version.ts';
import { formatWithholdable, readJson } from '../json.ts';
import type { Source } from '../sources/source.ts';
import { readByDigest } from '../sources/source.ts';
import { survivorsPath, type ValidationEntry } from './format.ts';

const SurvivorsFile = versioned(v1.SurvivorsFile, { survivors: z.array(Survivor) });

export function formatSurvivors(survivors: Survivor[]): string {
  return formatWithholdable(v1.SurvivorsFile, { survivors }).text;
}

/** The mutants that a validation's checks did not catch. */
export async function readSurvivors(source: Source, { survivors }: ValidationEntry): Promise<Survivor[] | 'withheld'> {
  if (!survivors) return [];
  if (survivors.withheld) return 'withheld';
  const path = survivorsPath(survivors.digest);
  return readJson(SurvivorsFile, await readByDigest(source, path, survivors.digest), path).survivors;
}

import { writeFile } from 'node:fs/promises';
import { toChartSvg } from '../../../../shared/present/statistics/cost-chart-svg.ts';
import type { Entrant } from '../../../../shared/present/statistics/entrants.ts';
import { toRankings } from '../../../../shared/present/statistics/ranking.ts';
import { messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';

/** Draws the report's first ranking. */
export async function writeChart(file: string, entrants: Entrant[]): Promise<void> {
  const [ranking] = toRankings(entrants);
  if (!ranking) {
    throw new InputError('--chart needs a model and another side that ran the same tasks. Name them, or give --all.');
  }
  await writeFile(file, toChartSvg(ranking)).catch((error: unknown) => {
    throw new InputError(`The chart could not be written to ${file}: ${messageOf(error)}`);
  });
}

import { expect, test } from 'vitest';
import { choosePair } from '../../../viewer/pages/compare/choose-pair.ts';
import { campaignOf, entrantsOf, times } from '../../support/summaries.ts';

function opensOn(...campaigns: ReturnType<typeof campaignOf>[]) {
  return choosePair(entrantsOf(...campaigns))?.map(({ id }) => id);
}

const unsolved = ['a', 'b'].map((id) => campaignOf(id, times(5, 'failed')));
const solvedOne = (id: string, prompt: number) =>
  campaignOf(id, [{ outcome: 'passed', task: 'other' }], { policy: { prompt } });

test('Compare opens on a pair that solved something, before a larger one that solved nothing', () => {
  expect(opensOn(...unsolved, solvedOne('c', 1), solvedOne('d', 1))).toEqual(['c', 'd']);
});

test('Compare opens on a comparable pair, whatever the others solved', () => {
  expect(opensOn(...unsolved, solvedOne('c', 1), solvedOne('d', 2))).toEqual(['a', 'b']);
});

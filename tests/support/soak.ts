import { inject } from 'vitest';

/** The number of cases for a long random test: all of them in `npm run test:slow`, and a tenth in `npm test`. */
export function soakRuns(all: number) {
  return inject('isSlowSet') ? all : all / 10;
}

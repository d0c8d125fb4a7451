export const SIGNIFICANCE = 0.05;

/** The standard normal quantile for a two-sided 95% interval. */
const Z = 1.959963984540054;

export interface Interval {
  low: number;
  high: number;
}

/** Wilson's 95% score interval for a proportion. With no trials, nothing is known. */
export function wilsonInterval(successes: number, trials: number): Interval {
  if (trials === 0) return { low: 0, high: 1 };
  const centre = successes + Z ** 2 / 2;
  const spread = Z * Math.sqrt((successes * (trials - successes)) / trials + Z ** 2 / 4);
  const scale = trials + Z ** 2;
  return {
    low: successes === 0 ? 0 : (centre - spread) / scale,
    high: successes === trials ? 1 : (centre + spread) / scale,
  };
}

/** The chance that k of a task's answers, drawn without replacement, hold one that passes: 1 - C(n-c, k) / C(n, k). */
export function passAtK(answers: number, passing: number, k: number): number {
  if (k > answers) throw new RangeError(`pass@${k} needs ${k} answers, and there are ${answers}.`);
  let allFail = 1;
  for (let drawn = 0; drawn < k && allFail > 0; drawn++) allFail *= (answers - passing - drawn) / (answers - drawn);
  return 1 - allFail;
}

/** The two-sided p-value of the exact McNemar test, from the pairs that only the first or only the second side won. */
export function mcNemarExact(onlyFirst: number, onlySecond: number): number {
  const pairs = onlyFirst + onlySecond;
  // Terms are carried as logarithms, since 2 ** -pairs is zero in floating point from 1,075 pairs on.
  let logTerm = -pairs * Math.LN2;
  let tail = 0;
  for (let wins = 0; wins <= Math.min(onlyFirst, onlySecond); wins++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((pairs - wins) / (wins + 1));
  }
  return Math.abs(onlyFirst - onlySecond) <= 1 ? 1 : Math.min(1, 2 * tail);
}

import { countOf } from '../../collections.ts';
import type { RankedRow } from './ranking.ts';
import { describeDollars } from './wording.ts';

/** The part of the width that the scale keeps when some rows have no place on it. */
const SCALE_BESIDE_UNKNOWN = 0.66;
const UNKNOWN_FROM = 0.74;
/** Past this ratio of the dearest to the cheapest, a linear scale would pile the cheap ones up. */
const MOST_LINEAR_RATIO = 20;
const NEAR = { across: 0.03, up: 0.06 };

export interface Tick {
  at: number;
  text: string;
}

export interface ChartPoint<Row> {
  row: Row;
  x: number;
  y: number;
  low: number;
  high: number;
  /** A label stands above its interval. This many earlier labels stand there too, so it must step up. */
  crowded: number;
}

/** Solve rate against cost. Every position is a share of the plot, from its left or its bottom. */
export interface CostChart<Row> {
  /** What the cost axis measures. `null` when no row has a cost. */
  costTitle: string | null;
  costTicks: Tick[];
  rateTicks: Tick[];
  /** Where the band begins that holds the rows of unknown cost, which are never drawn at zero. */
  unknownFrom: number | null;
  points: ChartPoint<Row>[];
}

/** Lays out the models among the rows: by dollars, or by tokens if none has a price. */
export function toCostChart<Row extends RankedRow>(all: Row[]): CostChart<Row> {
  const rows = all.filter(({ kind }) => kind === 'model');
  const isPriced = rows.some(({ cost }) => cost.usdPerTask !== null);
  const costOf = ({ cost }: Row): number | null => (isPriced ? cost.usdPerTask : cost.tokensPerTask);
  const known = rows.flatMap((row) => costOf(row) ?? []);
  const unknown = rows.filter((row) => costOf(row) === null);
  const width = unknown.length > 0 ? SCALE_BESIDE_UNKNOWN : 1;
  const from = known.length > 0 ? UNKNOWN_FROM : 0;
  const scale = scaleOf(known);
  const top = [0.2, 0.4, 0.6].find((most) => rows.every(({ solved }) => solved.high <= most)) ?? 1;
  const placed = rows.map((row) => {
    const { count, total, low, high } = row.solved;
    const cost = costOf(row);
    const inBand = from + ((1 - from) * (unknown.indexOf(row) + 0.5)) / unknown.length;
    const x = cost === null ? inBand : scale.place(cost) * width;
    return { row, x, y: count / total / top, low: low / top, high: high / top };
  });
  const measure = isPriced ? 'Estimated cost a task' : 'Tokens a task, as no price is known';
  const write = isPriced ? describeDollars : new Intl.NumberFormat('en', { notation: 'compact' }).format;
  return {
    costTitle: known.length === 0 ? null : `${measure}${scale.isLogarithmic ? ' (log scale)' : ''}`,
    costTicks: scale.ticks.map((value) => ({ at: scale.place(value) * width, text: write(value) })),
    rateTicks: [0, 0.25, 0.5, 0.75, 1].map((at) => ({ at, text: `${Math.round(at * top * 100)}%` })),
    unknownFrom: unknown.length > 0 ? from : null,
    points: placed.map((point, index) => ({
      ...point,
      crowded: countOf(
        placed.slice(0, index),
        ({ x, high }) => Math.abs(x - point.x) < NEAR.across && Math.abs(high - point.high) < NEAR.up,
      ),
    })),
  };
}

function scaleOf(values: number[]): { ticks: number[]; isLogarithmic: boolean; place(value: number): number } {
  const [least, most] = [Math.min(...values), Math.max(0, ...values)];
  if (most === 0) return { ticks: values.slice(0, 1), isLogarithmic: false, place: () => 0.5 };
  if (least > 0 && most / least > MOST_LINEAR_RATIO) {
    const [first, last] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const ticks = Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
    return { ticks, isLogarithmic: true, place: (value) => (Math.log10(value) - first) / (last - first) };
  }
  const unit = 10 ** Math.floor(Math.log10(most / 3));
  const step = unit * ([1, 2, 5].find((times) => times * unit * 3 > most) ?? 10);
  const steps = Math.floor(most / step) + 1;
  const ticks = Array.from({ length: steps + 1 }, (_, index) => index * step);
  return { ticks, isLogarithmic: false, place: (value) => value / (steps * step) };
}

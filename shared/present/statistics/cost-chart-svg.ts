import { excerpt, plural, showUnseen } from '../../text.ts';
import { type ChartPoint, type CostChart, toCostChart } from './cost-chart.ts';
import type { RankedRow, Ranking } from './ranking.ts';
import { describeCost, describeInterval, describeRate, letterOf, nameOf, notesOn } from './wording.ts';

const WIDTH = 800;
const PLOT = { left: 64, top: 92, width: 690, height: 280 };
const BOTTOM = PLOT.top + PLOT.height;
const LEGEND_TOP = BOTTOM + 84;
const ROW_HEIGHT = 56;
const [INK, MUTED, RULE, BAND, ACCENT] = ['#1a1e26', '#565e6d', '#dadde4', '#f1f2f5', '#2f4dcf'];

type Row = RankedRow & { letter: string };

const across = (share: number): number => Math.round(PLOT.left + share * PLOT.width);
const up = (share: number): number => Math.round(BOTTOM - share * PLOT.height);

/** XML has no way to write most control characters or a lone surrogate, so they are spelled out or replaced. */
function escaped(words: string): string {
  return showUnseen(words)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function text(x: number, y: number, words: string, attributes = `fill="${MUTED}"`): string {
  return `<text x="${x}" y="${y}" ${attributes}>${escaped(words)}</text>`;
}

function describeRow(row: Row): string {
  const { solved, cost } = row;
  return `${describeRate(solved)}, interval ${describeInterval(solved)} · ${describeCost(cost)}`;
}

/** A ranking's chart as a file that stands alone, with every figure written out in its legend. */
export function toChartSvg(ranking: Ranking): string {
  const rows = ranking.rows
    .filter(({ kind }) => kind === 'model')
    .map((row, index): Row => ({ ...row, letter: letterOf(index) }));
  const chart = toCostChart(rows);
  const title = `Tasks solved against cost, on the same ${plural(ranking.tasks.length, 'task')}`;
  const notes = notesOn(rows);
  const notesTop = LEGEND_TOP + rows.length * ROW_HEIGHT + 4;
  const height = notesTop + notes.length * 18 + 8;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12">`,
    `<title>${title}</title>`,
    `<desc>${escaped(rows.map((row) => `${nameOf(row)}, ${row.approachLabel}: ${describeRow(row)}.`).join(' '))}</desc>`,
    '<rect width="100%" height="100%" fill="#ffffff"/>',
    text(24, 30, title, `fill="${INK}" font-size="16" font-weight="600"`),
    text(24, 49, 'Each bar is a 95% Wilson interval.'),
    ...drawAxes(chart),
    ...chart.points.flatMap(drawPoint),
    ...rows.flatMap((row, index) => {
      const y = LEGEND_TOP + index * ROW_HEIGHT;
      return [
        text(24, y, row.letter, `fill="${ACCENT}" font-weight="600"`),
        text(48, y, excerpt(nameOf(row), 100), `fill="${INK}" font-weight="600"`),
        text(48, y + 16, describeRow(row)),
        text(48, y + 32, `${row.approachLabel} · campaign ${row.campaign}`),
      ];
    }),
    ...notes.map((note, index) => text(24, notesTop + index * 18, note)),
    '</svg>\n',
  ].join('\n');
}

function drawAxes({ costTitle, costTicks, rateTicks, unknownFrom }: CostChart<Row>): string[] {
  const centred = `fill="${MUTED}" text-anchor="middle"`;
  const band = (from: number): string[] => [
    `<rect x="${across(from)}" y="${PLOT.top}" width="${across(1) - across(from)}" height="${PLOT.height}" fill="${BAND}"/>`,
    text(across((from + 1) / 2), BOTTOM + 24, 'Cost unknown', centred),
  ];
  return [
    ...(unknownFrom === null ? [] : band(unknownFrom)),
    ...rateTicks.flatMap(({ at, text: words }) => [
      `<path d="M${across(0)} ${up(at)}H${across(1)}" stroke="${RULE}"/>`,
      text(PLOT.left - 10, up(at) + 4, words, `fill="${MUTED}" text-anchor="end"`),
    ]),
    ...costTicks.map(({ at, text: words }) => text(across(at), BOTTOM + 24, words, centred)),
    ...(costTitle ? [text(across((unknownFrom ?? 1) / 2), BOTTOM + 46, costTitle, centred)] : []),
  ];
}

function drawPoint({ row, x, y, low, high, crowded }: ChartPoint<Row>): string[] {
  const at = across(x);
  return [
    `<path d="M${at} ${up(low)}V${up(high)}m-4 0h8M${at - 4} ${up(low)}h8" stroke="${ACCENT}" stroke-width="1.5"/>`,
    `<circle cx="${at}" cy="${up(y)}" r="5" fill="${ACCENT}"/>`,
    text(at, up(high) - 9 - crowded * 12, row.letter, `fill="${INK}" font-weight="600" text-anchor="middle"`),
  ];
}

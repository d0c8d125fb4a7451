import type { Command } from 'commander';
import { toFigures } from '../../../../shared/present/statistics/figures.ts';
import { toRankings } from '../../../../shared/present/statistics/ranking.ts';
import { openCatalog } from '../../publish/catalog.ts';
import { InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { addFormatFlags, type FormatOptions, formatOf } from '../flags/common.ts';
import { print, printJson } from '../output.ts';
import { writeChart } from '../report/chart.ts';
import { figuresCsv, tasksCsv } from '../report/csv.ts';
import { gatherReport } from '../report/gather.ts';
import { reportSections } from '../report/report-sections.ts';
import { toMarkdownText, toPlainText } from '../report/sections.ts';
import { entrantsOf, latestCampaign, selectEntrants } from '../report/select.ts';

interface Options extends FormatOptions {
  all?: boolean;
  tasks?: boolean;
  chart?: string;
}

export function register(program: Command): void {
  const command = program
    .command('report')
    .description('figures for campaigns, published or not')
    .argument(
      '[campaign...]',
      "a campaign's id or its start, CAMPAIGN:MODEL, or a model (default: the latest campaign)",
    )
    .option('--all', 'every campaign')
    .option('--tasks', 'also list each task; in CSV, one line for each')
    .option('--chart <file>', 'also draw tasks solved against cost, as an SVG file')
    .addHelpText('after', '\nExample:\n  patchdesk report --all --format csv > figures.csv');
  addFormatFlags(command, ['table', 'json', 'markdown', 'csv']).action(report);
}

async function report(names: string[], options: Options): Promise<void> {
  const { all = false, tasks = false } = options;
  const format = formatOf(options);
  if (all && names.length > 0) throw new InputError('Name campaigns or give --all, not both.');
  const catalog = await openCatalog(workspaceAt(options));
  const entrants = entrantsOf(catalog);
  const named = [...new Set(names.flatMap((name) => selectEntrants(entrants, name)))];
  const unnamed = all ? entrants : latestCampaign(entrants);
  const chosen = names.length > 0 ? named : unnamed;
  if (options.chart !== undefined) await writeChart(options.chart, chosen);
  if (format === 'csv') return print((tasks ? tasksCsv : figuresCsv)(chosen.map(toFigures)));
  const rows = await gatherReport(catalog, chosen);
  const rankings = toRankings(chosen);
  if (format === 'json') return printJson({ campaigns: rows, rankings });
  print((format === 'markdown' ? toMarkdownText : toPlainText)(reportSections(rows, rankings, { tasks })));
}

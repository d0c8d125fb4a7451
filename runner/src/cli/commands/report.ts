import type { Command } from 'commander';
import { joinSavedChecks } from '../../../../shared/present/statistics/authors.ts';
import { toFigures } from '../../../../shared/present/statistics/figures.ts';
import { toRankings } from '../../../../shared/present/statistics/ranking.ts';
import { openCatalog } from '../../publish/catalog.ts';
import { InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { addFormatFlags, type FormatOptions, formatOf } from '../flags/common.ts';
import { print, printJson } from '../output.ts';
import { benchmarkSections, differencesCsv } from '../report/benchmark-sections.ts';
import { writeChart } from '../report/chart.ts';
import { figuresCsv, tasksCsv } from '../report/csv.ts';
import { gatherReport } from '../report/gather.ts';
import { toHarnessReport } from '../report/harness-report.ts';
import { readPublished } from '../report/published.ts';
import { reportSections } from '../report/report-sections.ts';
import { toMarkdownText, toPlainText } from '../report/sections.ts';
import { entrantsOf, latestCampaign, onlyOne, selectEntrants } from '../report/select.ts';

interface Options extends FormatOptions {
  all?: boolean;
  tasks?: boolean;
  chart?: string;
  against?: string;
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
    .option('--against <file>', 'published verdicts: list each that differs, with the tests behind it')
    .addHelpText('after', '\nExample:\n  patchdesk report --all --format csv > figures.csv');
  addFormatFlags(command, ['table', 'json', 'markdown', 'csv', 'swebench']).action(report);
}

async function report(names: string[], options: Options): Promise<void> {
  const { all = false, tasks = false, against } = options;
  const format = formatOf(options);
  if (all && names.length > 0) throw new InputError('Name campaigns or give --all, not both.');
  if (format === 'swebench' && against !== undefined)
    throw new InputError("The harness's report has no place for --against. Choose another format.");
  const published = against === undefined ? undefined : readPublished(against);
  const catalog = await openCatalog(workspaceAt(options));
  const entrants = entrantsOf(catalog);
  const named = [
    ...new Map(names.flatMap((name) => selectEntrants(entrants, name)).map((each) => [each.id, each])).values(),
  ];
  const unnamed = all ? joinSavedChecks(entrants) : latestCampaign(entrants);
  const chosen = names.length > 0 ? named : unnamed;
  if (options.chart !== undefined) await writeChart(options.chart, chosen);
  if (format === 'swebench')
    return printJson(toHarnessReport(onlyOne(chosen, "The harness's report is of one model, and this")));
  if (format === 'csv' && !published) return print((tasks ? tasksCsv : figuresCsv)(chosen.map(toFigures)));
  const rows = await gatherReport(catalog, chosen, published);
  if (published && rows.every((row) => row.against?.compared === 0)) {
    throw new InputError(
      `${against} has a verdict for none of the tasks that were run. Name another file or campaign.`,
    );
  }
  if (format === 'csv') return print(differencesCsv(rows));
  const rankings = toRankings(chosen);
  if (format === 'json') return printJson({ campaigns: rows, rankings });
  print(
    (format === 'markdown' ? toMarkdownText : toPlainText)([
      ...reportSections(rows, rankings, { tasks }),
      ...benchmarkSections(rows),
    ]),
  );
}

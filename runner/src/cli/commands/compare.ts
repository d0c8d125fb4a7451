import type { Command } from 'commander';
import { compareEntrants } from '../../../../shared/present/statistics/compare.ts';
import { openCatalog } from '../../publish/catalog.ts';
import { Exit, InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { addFormatFlags, type FormatOptions, formatOf } from '../flags/common.ts';
import { print, printJson } from '../output.ts';
import { comparisonSections } from '../report/comparison-sections.ts';
import { toMarkdownText, toPlainText } from '../report/sections.ts';
import { entrantsOf, selectOne } from '../report/select.ts';

export function register(program: Command): void {
  const command = program
    .command('compare')
    .description('say whether two campaigns are comparable, and whether one solves more tasks')
    .argument('<a>', "a campaign's id or its start, CAMPAIGN:MODEL, or a model that only one campaign ran")
    .argument('<b>', 'the other side, named likewise')
    .addHelpText('after', '\nExample:\n  patchdesk compare gpt-3.5-turbo-0613 starcoder --format markdown');
  addFormatFlags(command, ['table', 'json', 'markdown']).action(compare);
}

async function compare(a: string, b: string, options: FormatOptions): Promise<void> {
  const format = formatOf(options);
  const entrants = entrantsOf(await openCatalog(workspaceAt(options)));
  const [first, second] = [selectOne(entrants, a), selectOne(entrants, b)];
  if (first.id === second.id) throw new InputError(`Both names stand for ${first.id}. Name two different sides.`);
  const comparison = compareEntrants(first, second);
  if (format === 'json') printJson(comparison);
  else print((format === 'markdown' ? toMarkdownText : toPlainText)(comparisonSections(comparison)));
  if (comparison.verdict === 'nothing-to-pair') process.exitCode = Exit.inconclusive;
}

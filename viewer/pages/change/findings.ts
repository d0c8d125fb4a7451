import { html, type TemplateResult } from 'lit';
import type { Change } from '../../../shared/formats/change.ts';
import { splitPatch } from '../../../shared/judge/suite/patch.ts';
import { changeLists, describeFailure } from '../../../shared/present/change/facts.ts';
import { failuresOf, mainTry, questionedEdits } from '../../../shared/present/change/tests.ts';
import { toNotes } from '../../ui/analysis-notes.ts';
import type { DiffNote } from '../../ui/code/notes.ts';
import { count } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { testAppearance, testRows } from '../../ui/suite/pd-tests.ts';

/** Few, so that the diff stays near. */
const ROWS_AT_ONCE = 8;

/** What a change's page shows between its four answers and its diff. */
export interface Findings {
  /** The failures, and the tests and files that a pass does not vouch for. */
  concerns: TemplateResult[];
  fixes: TemplateResult[];
  /** The test files whose edits a person is asked about. */
  suspects: string[];
  notes: DiffNote[];
}

export function toFindings(change: Change): Findings {
  const { fixed, added, accepted } = change.findings;
  const lists = changeLists(change).filter(([, items]) => items !== change.testPaths);
  const isFix = ([, items]: [string, string[]]): boolean => items === fixed || items === added;
  const toFold = (list: [string, string[]]): TemplateResult => {
    if (isFix(list)) return renderList(list, outputsOn(change, 'base', 'headTestsOnBase'), 'On the old code');
    if (list[1] === accepted) return renderList(list, outputsOn(change, 'baseTestsOnHead'), 'As the base wrote it');
    return renderList(list, outputsOn(change, 'head'), 'On the head');
  };
  return {
    concerns: [...renderFailures(change), ...lists.filter((list) => !isFix(list)).map(toFold)],
    fixes: lists.filter(isFix).map(toFold),
    suspects: splitPatch(questionedEdits(change)).flatMap(({ from, to }) => to ?? from ?? []),
    notes: toNotes(change.analysis),
  };
}

function renderFailures(change: Change): TemplateResult[] {
  const rows = failuresOf(change).map((failure) => {
    const [tone, symbol] = testAppearance(failure);
    return {
      id: describeFailure(failure),
      mark: html`<span class="symbol ${tone}">${icon(symbol)}</span>`,
      output: failure.output,
    };
  });
  return rows.length > 0 ? [html`${testRows(rows, { size: ROWS_AT_ONCE, noun: 'failure' })}`] : [];
}

/** What the runner said of each test. A later tree's word replaces an earlier one's. */
function outputsOn(change: Change, ...trees: (keyof Change['trees'])[]): Map<string, string> {
  const outputs = trees.flatMap((tree) => mainTry(change, tree)?.outputs ?? []);
  return new Map(outputs.map(({ id, text }) => [id, text]));
}

function renderList([label, ids]: [string, string[]], outputs: Map<string, string>, where: string): TemplateResult {
  const rows = ids.map((id) => ({ id, output: outputs.get(id) }));
  return html`<details class="folded flush" open>
    <summary>${label} (${count(ids.length)})</summary>
    ${testRows(rows, { size: ROWS_AT_ONCE, noun: 'name', caption: `${where}:` })}
  </details>`;
}

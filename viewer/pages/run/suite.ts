import { html, type TemplateResult } from 'lit';
import type { SuiteExecution, SuiteTry } from '../../../shared/formats/suite.ts';
import { summarizeAnalysis } from '../../../shared/present/analysis.ts';
import { listTests, suiteFacts } from '../../../shared/present/suite.ts';
import type { Column } from '../../data/columns.ts';
import { toNotes } from '../../ui/analysis-notes.ts';
import '../../ui/code/pd-patch.ts';
import { renderFacts } from '../../ui/facts.ts';
import { notice } from '../../ui/states.ts';
import '../../ui/suite/pd-tests.ts';
import { triesFold } from '../../ui/suite/tries.ts';
import type { RunView } from './run-view.ts';

export function renderSuitePatch({ shown: { attempt, execution }, params }: RunView): TemplateResult {
  const { change, files: after = {} } = attempt?.proposal ?? {};
  const analysis = execution?.suite?.analysis;
  return html`${analysis && html`<p>${summarizeAnalysis(analysis)}.</p>`}
    <pd-patch .notes=${toNotes(analysis)} .diff=${{ patch: change?.patch ?? '', before: change?.before ?? {}, after }}
    .testPaths=${execution?.suite?.setAside ?? []} .chosen=${params.get('file')} .split=${params.get('diff') === 'split'}
    testNote="It belongs to the tests, so the trusted ones ran without this change."></pd-patch>`;
}

/** A suite's tests on the shown attempt, and what ran them. */
export function renderSuiteTests({ run, shown, columns }: RunView): TemplateResult {
  const { execution, name } = shown.execution ? shown : (columns[0] as Column);
  if (!execution) return notice('plain', 'No test ran');
  const tests = listTests(run.task, run.start, execution).slice(run.task.terms.outline.length);
  return html`
    ${run.task.hidden ? '' : notice('plain', 'Withheld', 'The hidden tests, what they said and each try are sealed. Their ids and statuses are not.', 'lock')}
    <pd-tests .name=${name} .tests=${tests}></pd-tests>
    <div class="card">
      <header><h3>What ran</h3></header>
      <div class="divided">
        ${renderFacts(suiteFacts(run.task, execution, shown.attempt?.proposal ?? null))}
        ${triesFold([...new Set([run.start?.suite, execution.suite])].flatMap(namedTries))}
      </div>
    </div>`;
}

function namedTries(suite: SuiteExecution | undefined): [string, SuiteTry][] {
  if (!suite?.tries) return [];
  const { start, patched } = suite.trees;
  const nameOf = (tree: string): string =>
    tree === start ? 'The starting code' : tree === patched ? 'The patch' : 'The reference';
  return suite.tries.map((each) => [nameOf(each.tree), each]);
}

import { html, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { Change } from '../../../shared/formats/change.ts';
import { changeFacts } from '../../../shared/present/change/facts.ts';
import { changeToMarkdown } from '../../../shared/present/change/markdown.ts';
import { listChangeTests } from '../../../shared/present/change/tests.ts';
import type { VerifiedChange } from '../../data/open-record.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { download } from '../../ui/download.ts';
import { renderFacts } from '../../ui/facts.ts';
import { duration } from '../../ui/measures.ts';
import { downloadName, offer, offerBundle, offerReplay } from '../../ui/record/downloads.ts';
import { renderBundleParts } from '../../ui/record/files.ts';
import '../../ui/record/pd-review.ts';
import { notice } from '../../ui/states.ts';
import '../../ui/suite/pd-tests.ts';
import { triesFold } from '../../ui/suite/tries.ts';

/** Where several trees are the same, the first of these names it. */
const TREE_NAMES: [keyof Change['trees'], string][] = [
  ['base', 'The base'],
  ['head', 'The head'],
  ['baseTestsOnHead', 'The base’s tests on the new code'],
  ['headTestsOnBase', 'The head’s tests on the old code'],
  ['baseSettingsOnHead', 'The head, with the base’s settings'],
  ['newNamesOnBase', 'The head’s tests on the old code, with the new names'],
  ['emptied', 'The head, with its new functions emptied'],
];

/** Every test, and what ran them. */
export function renderTests({ change, report }: VerifiedChange): TemplateResult {
  const { id, trees, tries, runner, rules, startedAt, finishedAt } = change;
  const nameOf = (tree: string): string => TREE_NAMES.find(([key]) => trees[key] === tree)?.[1] ?? tree;
  const facts: [string, string][] = [
    ...changeFacts(change),
    ['Time', duration(Math.max(0, Date.parse(finishedAt) - Date.parse(startedAt)))],
    ['Gated by', `patchdesk ${runner}, under version ${rules} of the gate’s rules`],
    ['Id', id],
  ];
  return html`
    ${report.sealed ? notice('plain', 'Withheld', 'What the tests said is sealed. Their ids and statuses are not.', 'lock') : ''}
    <pd-tests name="The change" .tests=${listChangeTests(change)}></pd-tests>
    <div class="card">
      <header><h3>What ran</h3></header>
      <div class="divided">${renderFacts(facts)}${triesFold(tries.map((each) => [nameOf(each.tree), each]))}</div>
    </div>
    ${renderBundleParts(report)}`;
}

/** Each file is made in the page from verified bytes. */
export function renderExport(store: EvidenceStore, verified: VerifiedChange): TemplateResult {
  const { change, bundle, report } = verified;
  const { id, repository, diff } = change;
  const name = (ending: string): string => downloadName(repository.split('/').at(-1) ?? '', bundle, ending);
  const savePatch = diff.patch ? () => download(name('.patch'), diff.patch) : null;
  const saveSummary = (): void => download(name('.md'), changeToMarkdown(change, [`Bundle: \`${bundle}\``]));
  return html`<div class="columns">
    <ul class="card bare divided">
      ${offer('Download patch', savePatch ? html`For <code>git apply</code> on the base.` : 'It changes no file.', savePatch, true)}
      ${offerBundle(report, name('.zip'))}
      ${offer('Download summary', 'Markdown for a pull request.', saveSummary)}
      ${offerReplay(store, verified, name('.zip'), true)}
    </ul>
    ${keyed(bundle, html`<pd-review subject="this change" .bundle=${bundle} .run=${id} .attempt=${1} .name=${name('-review.json')}></pd-review>`)}
  </div>`;
}

import { html, type TemplateResult } from 'lit';
import { countPassed } from '../../../shared/judge/outcome.ts';
import { reasonLabel, SUITE_WITNESS } from '../../../shared/present/labels.ts';
import { type Column, toColumns } from '../../data/columns.ts';
import type { VerifiedRun } from '../../data/open-run.ts';
import { link } from '../../data/route.ts';
import { answerStrip, linkMatch } from '../../ui/answers.ts';
import { counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { cellStatus, checkStatus, moveOf, originBadge, tally } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { isCorrected } from './choose.ts';

const MOST_CHECKS = 12;

/** The first grid marks no changes, because the starting code that it changed is not on this page. */
const NO_CHANGES = { recovered: [], broke: [] };

function tell({ run, summary }: VerifiedRun): [heading: string, story: unknown] {
  const model = html`<b>${visible(run.model, 100)}</b>`;
  if (isCorrected(summary)) {
    return [
      'A failure, and its correction',
      html`${model} proposed a patch that failed. Told which checks failed, it corrected it.`,
    ];
  }
  const none = 'No model here corrected a failed repair in full';
  return run.origin === 'reference'
    ? [
        'Faulty code, and its reference repair',
        `${none}, so this is the repair that comes with the task, not a model’s answer.`,
      ]
    : ['Faulty code, and a proposed repair', html`${none}. This is an answer by ${model}.`];
}

function renderGrid(bundle: string, column: Column, checks: string[], total: number): TemplateResult {
  const row = (check: string): TemplateResult => {
    const result = column.results.get(check);
    const move = moveOf(column, check);
    return html`<li class=${move ?? result?.status ?? ''}>
      <a data-stop href=${link(['run', bundle], { step: 'failure', check, on: column.number })}>
        <code>${visible(check, 80)}</code>
        ${result?.status === 'failed' && !move ? checkStatus('failed', `failed: ${reasonLabel(result.reason)}`) : cellStatus(column, check)}
      </a>
    </li>`;
  };
  return html`<div class="card">
    <header class="row spread"><h3>${column.name}</h3>${column.execution ? tally(countPassed(column.execution), total) : ''}</header>
    <ul class="checks bare divided">
      ${checks.map(row)}
      ${total > checks.length ? html`<li class="padded small muted">and ${counted(total - checks.length, 'more check')}</li>` : ''}
    </ul>
  </div>`;
}

/** One verified run as two grids of checks: before the repair, and after it. */
export function renderFeature(verified: VerifiedRun): TemplateResult {
  const { run, summary, bundle, report } = verified;
  const columns = toColumns(run);
  const after = columns[summary.selected] as Column;
  const before = columns[isCorrected(summary) ? summary.selected - 1 : 0] as Column;
  const ids = (after.execution?.results ?? run.task.terms.outline).map(({ id }) => id);
  const failedFirst = [...new Set([...after.changes.recovered, ...after.changes.broke, ...ids])];
  const kept = new Set(failedFirst.slice(0, ids.length > MOST_CHECKS + 2 ? MOST_CHECKS : ids.length));
  const checks = ids.filter((id) => kept.has(id));
  const [heading, story] = tell(verified);
  return html`<section class="stack" aria-labelledby="feature">
    <div class="row spread">
      <div class="stack tight">
        <div class="row"><h2 id="feature">${heading}</h2>${originBadge(run.origin)}</div>
        <p class="muted">“${visible(run.task.terms.title, 200)}.” ${story} ${summary.suite && `Its results are ${SUITE_WITNESS}.`}</p>
      </div>
      <a class="button primary" href=${link(['run', bundle])}>Open this run ${icon('right')}</a>
    </div>
    <div class="columns">${renderGrid(bundle, { ...before, changes: NO_CHANGES }, checks, ids.length)}${renderGrid(bundle, after, checks, ids.length)}</div>
    <div class="card padded row spread">
      ${answerStrip(report)}
      <span class="row small">
        ${linkMatch(report.signer ? [report.signer] : [])}
        <span class="muted">${verified.fromCache ? 'The host did not deliver this run. This is a copy that your browser kept.' : 'Your browser just verified this run.'}</span>
        <a href=${link('verify')}>Verify everything</a>
      </span>
    </div>
  </section>`;
}

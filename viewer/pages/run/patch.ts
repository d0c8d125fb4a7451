import { html, type TemplateResult } from 'lit';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import { withoutAdvice } from '../../../shared/present/without-advice.ts';
import '../../ui/code/pd-diff.ts';
import type { Column } from '../../data/columns.ts';
import { amend, go, type Params } from '../../data/route.ts';
import { sourceFiles } from '../../ui/code/pd-source.ts';
import { select } from '../../ui/labelled.ts';
import { meaningOf } from '../../ui/meanings.ts';
import { empty, notice } from '../../ui/states.ts';
import { OUTCOME_APPEARANCE, outcomeWords } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { renderEffects } from './effects.ts';
import { renderClaim, renderMessages } from './messages.ts';
import { columnAt, type RunView } from './run-view.ts';
import { renderSuitePatch } from './suite.ts';

const NO_SOURCE: Params = { source: null, file: null, line: null };

/** The second step: what an attempt changed, what the model claims of it, and the words that passed between them. */
export function renderPatch(view: RunView): TemplateResult {
  const { columns, params, shown, run } = view;
  if (run.task.terms.suite) {
    const patch = shown.files ? renderSuitePatch(view) : renderNoPatch(shown);
    return html`${patch}${renderEffects(view, columns[0] as Column)}${renderClaim(run, shown)}${renderMessages(run, shown)}`;
  }
  const withFiles = columns.filter(({ files }) => files);
  const base = columnAt(withFiles, params.get('base')) ?? (columns[0] as Column);
  const source = columnAt(withFiles, params.get('source'));
  const code = source?.files
    ? html`<p class="muted">The whole files of: <b>${source.name}</b></p>
        ${sourceFiles(source.files, run.task.terms.editable, { file: params.get('file'), line: Number(params.get('line')) })}`
    : renderDiffs(base, shown, params.get('diff') === 'split');
  const controls = shown.files || source ? renderControls(view, base, source !== undefined) : '';
  return html`${controls}${code}${renderEffects(view, base)}${renderClaim(run, shown)}${renderMessages(run, shown)}`;
}

function renderControls({ columns, shown, params }: RunView, base: Column, isSource: boolean): TemplateResult {
  const options = (among: Column[]) => among.map(({ number, name }): [string, string] => [String(number), name]);
  const choose = (name: string) => (value: string) => go(amend({ [name]: value, ...NO_SOURCE }), { replace: true });
  const isSplit = params.get('diff') === 'split';
  const corrected = shown.attempt?.kind === 'correction' && shown.files ? shown.number - 1 : null;
  return html`<div class="row controls">
    <div class="row" ?hidden=${columns.length === 2}>
      ${select('Against', options(columns.filter(({ files }) => files)), String(base.number), choose('base'))}
      ${
        corrected === null || corrected === base.number
          ? ''
          : html`<a class="small" href=${amend({ base: corrected, ...NO_SOURCE })}>Only the correction</a>`
      }
    </div>
    <span class="segments" role="group" aria-label="How to show the code">
      <a href=${amend({ diff: null, ...NO_SOURCE })} aria-current=${!isSource && !isSplit}>Unified</a>
      <a href=${amend({ diff: 'split', ...NO_SOURCE })} aria-current=${!isSource && isSplit}>Split</a>
      <a href=${amend({ ...NO_SOURCE, source: shown.files ? shown.number : 0 })} aria-current=${isSource}>Whole files</a>
    </span>
  </div>`;
}

function renderDiffs(base: Column, shown: Column, split: boolean): unknown {
  const [before, after] = [base.files, shown.files];
  if (!before || !after) return renderNoPatch(shown);
  const paths = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(
    (path) => before[path] !== after[path],
  );
  if (paths.length === 0) {
    return html`<div class="card">${empty('No changes', `${shown.name} has the same code as ${base.name.toLowerCase()}.`)}</div>`;
  }
  return paths.map(
    (path) =>
      html`<pd-diff .path=${path} .oldText=${before[path] ?? ''} .newText=${after[path] ?? ''} .split=${split}></pd-diff>`,
  );
}

function renderNoPatch({ attempt }: Column): TemplateResult | string {
  if (!attempt) return '';
  const [tone, symbol] = OUTCOME_APPEARANCE[attempt.outcome];
  const said = attempt.exchange?.question ?? withoutAdvice(attempt.exchange?.detail);
  return notice(
    tone === 'bad' ? 'warn' : tone,
    `No patch. ${outcomeWords(attempt.outcome)} (${reasonLabel(attempt.reason)})`,
    html`<p>${meaningOf(attempt.outcome, !!attempt.agent)}</p>${said && html`<blockquote class="quoted written">${visible(said)}</blockquote>`}`,
    symbol,
  );
}

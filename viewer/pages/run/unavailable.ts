import { html, type TemplateResult } from 'lit';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { isFinding, type Problem } from '../../../shared/evidence/problems.ts';
import { STATE_LABELS } from '../../../shared/present/answers.ts';
import type { ReportAndEntry } from '../../data/open-run.ts';
import { link } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { signerRow } from '../../ui/answer-list.ts';
import { answerStrip } from '../../ui/answers.ts';
import { fileTable } from '../../ui/file-table.ts';
import { counted } from '../../ui/format.ts';
import { listedAs } from '../../ui/listed-as.ts';
import { moment } from '../../ui/measures.ts';
import { notLookedUp } from '../../ui/not-looked-up.ts';
import { problemList } from '../../ui/problems.ts';
import { runTable } from '../../ui/run-table.ts';
import { empty, notice } from '../../ui/states.ts';
import { originBadge, outcomeStatus } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

export function renderUnknown(store: EvidenceStore, id: string, matches: ListedRun[] = []): TemplateResult {
  if (matches.length > 0) return renderMatches(id, matches);
  if (store.hasIndex && store.indexProblems.length > 0) return notLookedUp('run');
  return html`<h1>No such run</h1>
    <div class="card">
      ${empty(
        'This evidence does not list it',
        html`Nothing here has the id <code>${visible(id, 80)}</code>. <a href=${link('runs')}>See every run</a>`,
      )}
    </div>`;
}

const MOST_MATCHES = 25;

/** An id that is the start of several runs' ids. */
function renderMatches(id: string, matches: ListedRun[]): TemplateResult {
  return html`<h1>Which run?</h1>
    <p>${counted(matches.length, 'run')} have an id that starts with <code>${visible(id, 80)}</code>.
      ${matches.length > MOST_MATCHES ? `These are the first ${MOST_MATCHES}.` : ''}</p>
    <div class="card">${runTable(matches.slice(0, MOST_MATCHES))}</div>`;
}

/** A run that the signed index counts, and whose files are not published. */
export function renderNoFiles({ state, reason, summary, at }: ListedRun): TemplateResult {
  return html`<h1>${visible(summary.title)}</h1>
    ${notice(
      'plain',
      STATE_LABELS[state],
      html`Its files are not published. The signed index still records the run and its outcome, so it counts in every total.`,
      'lock',
    )}
    <dl class="facts card padded">
      <dt>Reason given</dt><dd>${visible(reason ?? 'None')}</dd>
      <dt>Outcome</dt><dd>${outcomeStatus(summary.outcome)} <span class="muted">(as the index says; not recomputed)</span></dd>
      <dt>Origin</dt><dd>${originBadge(summary.origin)}</dd>
      <dt>Model</dt><dd>${visible(summary.model)}</dd>
      <dt>Run</dt><dd><code>${summary.id}</code></dd>
      <dt>Entered</dt><dd>${moment(at)}</dd>
    </dl>`;
}

function explain(problems: Problem[], isIntact: boolean): [title: string, lead: string] {
  if (problems.some(({ code }) => code === 'newer-format')) {
    return ['This run needs a newer viewer', 'A later version of patchdesk wrote it, so this one cannot verify it.'];
  }
  if (!problems.some(isFinding)) {
    return [
      'Could not load this run',
      'The host did not deliver its files. That says nothing about the evidence itself.',
    ];
  }
  return isIntact
    ? ['This run is not trusted', 'Its files agree with each other, but anyone can write a record that does.']
    : ['This run failed verification', 'Nothing from it is shown, because it is not the record that it claims to be.'];
}

/** Shows the problems and the names of files, and nothing that was read from the bundle's content. */
export function renderRefused(
  store: EvidenceStore,
  { report, listed }: ReportAndEntry,
  showAnyway?: () => void,
): TemplateResult {
  const [title, lead] = explain(report.problems, showAnyway !== undefined);
  return html`<h1>${title}</h1>
    ${listed ? listedAs(listed) : ''}
    ${notice(report.problems.some(isFinding) ? 'bad' : 'warn', lead, problemList(report.problems))}
    <div class="card">
      <div class="padded">${answerStrip(report)}</div>
      ${report.files.length > 0 ? fileTable(report.files) : ''}
    </div>
    ${showAnyway && report.signer ? html`<div class="stack tight"><h2>Its signer</h2>${signerRow(store, report.signer)}</div>` : ''}
    <p class="row">
      ${
        showAnyway
          ? html`<button class="button" @click=${showAnyway}>Show it anyway</button>`
          : html`<button class="button" @click=${() => location.reload()}>Try again</button>`
      }
      <a href=${link('verify')}>Go to Verify</a>
    </p>`;
}

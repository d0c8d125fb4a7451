import { html, type TemplateResult } from 'lit';
import type { Listed } from '../../../shared/evidence/index/format.ts';
import { isFinding, type Problem } from '../../../shared/evidence/problems.ts';
import { STATE_LABELS } from '../../../shared/present/answers.ts';
import type { ReportAndEntry } from '../../data/open-record.ts';
import { link } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { signerRow } from '../answer-list.ts';
import { answerStrip } from '../answers.ts';
import { changeStatus, changeTable, commitRange } from '../change-table.ts';
import { fileTable } from '../file-table.ts';
import { counted, words } from '../format.ts';
import { listedAs } from '../listed-as.ts';
import { moment } from '../measures.ts';
import { notLookedUp } from '../not-looked-up.ts';
import { problemList } from '../problems.ts';
import { runTable } from '../run-table.ts';
import { empty, notice } from '../states.ts';
import { originBadge, outcomeStatus } from '../status.ts';
import { visible } from '../visible.ts';

type Kind = Listed['kind'];

export function renderUnknown(store: EvidenceStore, kind: Kind, id: string, matches: Listed[] = []): TemplateResult {
  if (matches.length > 0) return renderMatches(store, id, matches);
  if (store.hasIndex && store.indexProblems.length > 0) return notLookedUp(kind);
  return html`<h1>No such ${kind}</h1>
    <div class="card">
      ${empty(
        'This evidence does not list it',
        html`Nothing here has the id <code>${visible(id, 80)}</code>. <a href=${link(`${kind}s`)}>See every ${kind}</a>`,
      )}
    </div>`;
}

const MOST_MATCHES = 25;

/** An id that is the start of several records' ids. */
function renderMatches({ damaged }: EvidenceStore, id: string, matches: Listed[]): TemplateResult {
  const shown = matches.slice(0, MOST_MATCHES);
  const runs = shown.filter((each) => each.kind === 'run');
  const changes = shown.filter((each) => each.kind === 'change');
  const noun = matches.every(({ kind }) => kind === 'run') ? 'run' : 'record';
  return html`<h1>Which ${noun}?</h1>
    <p>${counted(matches.length, noun)} have an id that starts with <code>${visible(id, 80)}</code>.
      ${matches.length > MOST_MATCHES ? `These are the first ${MOST_MATCHES}.` : ''}</p>
    ${runs.length > 0 ? html`<div class="card">${runTable(runs)}</div>` : ''}
    ${changes.length > 0 ? html`<div class="card">${changeTable(changes, { damaged })}</div>` : ''}`;
}

/** A record that the signed index lists, and whose files are not published. */
export function renderNoFiles({ kind, state, reason, summary, at }: Listed): TemplateResult {
  const counts = kind === 'run' ? ', so it counts in every total' : '';
  const facts =
    kind === 'run'
      ? html`<dt>Origin</dt><dd>${originBadge(summary.origin)}</dd>
          <dt>Model</dt><dd>${visible(summary.model)}</dd>`
      : html`<dt>Repository</dt><dd>${visible(summary.repository)}</dd>
          <dt>Commits</dt><dd>${commitRange(summary)}</dd>
          <dt>Author</dt><dd>${visible(summary.author)}</dd>`;
  const outcome = kind === 'run' ? outcomeStatus(summary.outcome) : changeStatus(summary);
  return html`<h1>${visible(summary.title)}</h1>
    ${notice(
      'plain',
      STATE_LABELS[state],
      `Its files are not published. The signed index still records the ${kind} and its outcome${counts}.`,
      'lock',
    )}
    <dl class="facts card padded">
      <dt>Reason given</dt><dd>${visible(reason ?? 'None')}</dd>
      <dt>Outcome</dt><dd>${outcome} <span class="muted">(as the index says; not recomputed)</span></dd>
      ${facts}
      <dt>${words(kind)}</dt><dd><code>${summary.id}</code></dd>
      <dt>Entered</dt><dd>${moment(at)}</dd>
    </dl>`;
}

function explain(kind: Kind, problems: Problem[], isIntact: boolean): [title: string, lead: string] {
  if (problems.some(({ code }) => code === 'newer-format')) {
    return [
      `This ${kind} needs a newer viewer`,
      'A later version of patchdesk wrote it, so this one cannot verify it.',
    ];
  }
  if (!problems.some(isFinding)) {
    return [
      `Could not load this ${kind}`,
      'The host did not deliver its files. That says nothing about the evidence itself.',
    ];
  }
  return isIntact
    ? [`This ${kind} is not trusted`, 'Its files agree with each other, but anyone can write a record that does.']
    : [
        `This ${kind} failed verification`,
        'Nothing from it is shown, because it is not the record that it claims to be.',
      ];
}

/** Shows the problems and the names of files, and nothing that was read from the bundle's content. */
export function renderRefused(
  store: EvidenceStore,
  kind: Kind,
  { report, listed }: ReportAndEntry,
  showAnyway?: () => void,
): TemplateResult {
  const [title, lead] = explain(kind, report.problems, showAnyway !== undefined);
  return html`<h1>${title}</h1>
    ${listed ? listedAs(store.asShown(listed)) : ''}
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

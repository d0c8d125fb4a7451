import { html, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import type { VerifiedChange } from '../../data/open-record.ts';
import { amend, currentRoute } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import type { PdPatch } from '../../ui/code/pd-patch.ts';
import '../../ui/code/pd-patch.ts';
import { TONE_ICONS } from '../../ui/states.ts';
import { status } from '../../ui/status.ts';
import { View } from '../../ui/view.ts';
import { type Answer, whatBroke, whatIsChecked, whatItFixes, whatWasEdited } from './answers.ts';
import './change.css';
import { type Findings, toFindings } from './findings.ts';
import { renderExport, renderTests } from './record.ts';

/** A link names one as its `step`. All but `fixes` are a run's steps too, so links to a gate's old page lead on. */
type Place = 'failure' | 'fixes' | 'patch' | 'evidence' | 'export';

interface Section {
  place: Place;
  title: string;
  /** Its name in the bar. */
  short: string;
  body: unknown;
}

/** A change under review: four answers, each a link to the part of the page that shows it. */
@customElement('pd-change-review')
export class PdChangeReview extends View {
  @property({ attribute: false }) store!: EvidenceStore;
  @property({ attribute: false }) verified!: VerifiedChange;
  @property({ attribute: false }) params!: URLSearchParams;
  private findings!: Findings;

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('verified')) this.findings = toFindings(this.verified.change);
  }

  protected override updated(changed: PropertyValues<this>): void {
    if (changed.has('params') && changed.get('params')?.get('step') !== this.params.get('step')) this.show();
  }

  override render(): TemplateResult {
    const sections = this.toSections();
    const renderSection = ({ place, title, body }: Section): TemplateResult =>
      html`<section id="step-${place}" class="stack" tabindex="-1" aria-labelledby="title-${place}">
        <h2 id="title-${place}">${title}</h2>${body}
      </section>`;
    return html`${this.renderAnswers()}
      <nav class="steps" aria-label="Parts of this change">
        ${sections.map(({ place, short }) => html`<a href=${linkTo(place)} @click=${this.onClick}>${short}</a>`)}
      </nav>
      ${sections.map(renderSection)}`;
  }

  private renderAnswers(): TemplateResult {
    const { change } = this.verified;
    const { concerns, fixes, suspects, notes } = this.findings;
    const questions: [string, Answer, string][] = [
      ['Did it break anything?', whatBroke(change), linkTo(concerns.length > 0 ? 'failure' : 'evidence')],
      ['What does it fix?', whatItFixes(change), linkTo(fixes.length > 0 ? 'fixes' : 'evidence')],
      ['Were tests edited?', whatWasEdited(change), linkTo('patch', suspects[0] ?? change.testPaths[0])],
      ['Which lines do the tests check?', whatIsChecked(change), linkTo('patch', notes[0]?.path, notes[0]?.id)],
    ];
    return html`<ul class="bare questions">
      ${questions.map(
        ([question, { tone, lead, detail }, href]) => html`<li class="card padded stack tight">
          <a href=${href} @click=${this.onClick}>${question}</a>
          ${status([tone, TONE_ICONS[tone]], lead)}
          <span class="small muted">${detail}</span>
        </li>`,
      )}
    </ul>`;
  }

  private toSections(): Section[] {
    const { store, verified } = this;
    const card = (parts: unknown[]): unknown => parts.length > 0 && html`<div class="card divided">${parts}</div>`;
    const evidence = html`${guard([verified], () => renderTests(verified))}
      <pd-replays .view=${{ report: verified.report, store }}></pd-replays>`;
    const sections: Section[] = [
      { place: 'failure', title: 'What needs attention', short: 'Attention', body: card(this.findings.concerns) },
      { place: 'fixes', title: 'What it fixes', short: 'Fixes', body: card(this.findings.fixes) },
      { place: 'patch', title: 'The diff', short: 'Diff', body: this.renderDiff() },
      { place: 'evidence', title: 'The tests', short: 'Tests', body: evidence },
      { place: 'export', title: 'Export', short: 'Export', body: renderExport(store, verified) },
    ];
    return sections.filter(({ body }) => body);
  }

  private renderDiff(): TemplateResult {
    const { diff, testPaths } = this.verified.change;
    const isSplit = this.params.get('diff') === 'split';
    return html`<div class="row diff-controls">
        <span class="small muted keys"><kbd>j</kbd> and <kbd>k</kbd> walk the edits</span>
        <span class="segments" role="group" aria-label="How to show the code">
          <a href=${amend({ diff: null })} aria-current=${!isSplit}>Unified</a>
          <a href=${amend({ diff: 'split' })} aria-current=${isSplit}>Split</a>
        </span>
      </div>
      <pd-patch .diff=${diff} .testPaths=${testPaths} .suspects=${this.findings.suspects}
        .notes=${this.findings.notes} .chosen=${this.params.get('file')} .split=${isSplit}></pd-patch>`;
  }

  /** A click leads there even when the address already names the place. Any other is shown once the address changes. */
  private onClick({ currentTarget }: Event): void {
    const [, query] = (currentTarget as HTMLAnchorElement).hash.split('?');
    if (new URLSearchParams(query).get('step') === this.params.get('step')) this.show();
  }

  private show(): void {
    requestAnimationFrame(() => {
      const { params } = currentRoute();
      const [section, file] = [document.getElementById(`step-${params.get('step')}`), params.get('file')];
      section?.scrollIntoView();
      section?.focus({ preventScroll: true });
      if (file !== null) void this.querySelector<PdPatch>('pd-patch')?.show(file, params.get('note'));
    });
  }
}

function linkTo(step: Place, file?: string, note?: number): string {
  return amend({ step, file, note });
}

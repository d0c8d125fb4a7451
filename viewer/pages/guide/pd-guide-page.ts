import './guide.css';
import './pd-walkthrough.ts';
import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Probe, ProbeReport } from '../../../shared/formats/probes.ts';
import { PROBE_LABELS } from '../../../shared/present/reasons.ts';
import { link } from '../../data/route.ts';
import { isSingleFile } from '../../data/site.ts';
import { count, counted } from '../../ui/format.ts';
import { section } from '../../ui/labelled.ts';
import { runtimeWords } from '../../ui/meanings.ts';
import { moment } from '../../ui/measures.ts';
import { type Appearance, status } from '../../ui/status.ts';
import { Page } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import {
  renderLimits,
  renderOrigins,
  renderOutcomes,
  renderProtocol,
  renderQuestions,
  renderTrust,
  renderTryIt,
  renderWords,
} from './text.ts';

@customElement('pd-guide-page')
export class PdGuidePage extends Page {
  protected override firstUpdated(): void {
    void this.store.loadAll();
    const part = document.getElementById(`guide-${this.route.subject}`);
    if (this.route.subject !== 'try') part?.scrollIntoView();
    part?.focus({ preventScroll: true });
  }

  override render(): TemplateResult {
    const { feedbackUrl } = this.store.site;
    const parts: [id: string, title: string, body: unknown][] = [
      ['try', 'Try it in two minutes', [renderTryIt(), isSingleFile() ? '' : html`<pd-walkthrough></pd-walkthrough>`]],
      ['protocol', 'How a run is made', renderProtocol()],
      ['words', 'Words used here', renderWords()],
      ['outcomes', 'What each outcome means', renderOutcomes()],
      ['origins', 'Where patches come from', renderOrigins()],
      ['questions', 'What is verified', renderQuestions()],
      ['trust', 'What you have to trust', renderTrust()],
      ['probes', 'Does the sandbox hold?', renderProbes(this.store.index.probes)],
      ['limits', 'What this does not show', renderLimits()],
    ];
    if (feedbackUrl) {
      parts.push([
        'feedback',
        'Feedback',
        html`<p><a href=${feedbackUrl} rel="noreferrer">Tell this site’s operator what you found</a></p>`,
      ]);
    }
    return html`<h1>Guide</h1>
      <div class="guide">
        <nav aria-label="Parts of the guide">${parts.map(([id, title]) => html`<a href=${link(['guide', id])}>${title}</a>`)}</nav>
        <div class="stack">${parts.map(([id, title, body]) => section(title, body, `guide-${id}`))}</div>
      </div>`;
  }
}

const LOOKS: Record<Probe['result'], Appearance> = {
  held: ['good', 'passed'],
  leaked: ['bad', 'failed'],
  inconclusive: ['warn', 'warning'],
};

function renderProbe({ title, result, control, detail }: Probe): TemplateResult {
  return html`<tr>
    <th scope="row">
      ${visible(title, 200)}
      <div class="small muted">${visible(detail, 400)}${control ? '' : ' Its positive control did not work.'}</div>
    </th>
    <td class="number">${status(LOOKS[result], PROBE_LABELS[result])}</td>
  </tr>`;
}

function renderReport({ at, runtime, probes }: ProbeReport): TemplateResult {
  const blocked = probes.filter(({ result }) => result === 'held').length;
  return html`<details class="folded flush" ?open=${blocked < probes.length}>
    <summary>
      ${count(blocked)} of ${counted(probes.length, 'probe')} blocked on ${visible(runtimeWords(runtime), 200)}
      <span class="muted">${moment(at)}</span>
    </summary>
    <table class="table"><tbody>${probes.map(renderProbe)}</tbody></table>
  </details>`;
}

/** The published attempts to break out of each sandbox. */
function renderProbes(reports: ProbeReport[]): TemplateResult {
  if (reports.length === 0) {
    return html`<p class="muted">No isolation probes are published here. <code>patchdesk doctor --save</code> records them.</p>`;
  }
  return html`<p class="prose">A probe is code that tries to reach what the sandbox should keep from it.</p>
    <div class="card divided">${reports.map(renderReport)}</div>`;
}

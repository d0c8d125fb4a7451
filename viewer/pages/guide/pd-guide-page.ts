import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { link } from '../../data/route.ts';
import { isSingleFile } from '../../data/site.ts';
import { Page } from '../../ui/page.ts';
import { section } from '../../ui/section.ts';
import './guide.css';
import './pd-walkthrough.ts';
import { renderProbes } from './probes.ts';
import {
  renderLimits,
  renderOrigins,
  renderOutcomes,
  renderProtocol,
  renderQuestions,
  renderTrust,
  renderTryIt,
} from './text.ts';

@customElement('pd-guide-page')
export class PdGuidePage extends Page {
  protected override firstUpdated(): void {
    void this.desk.loadAll();
    const part = document.getElementById(`guide-${this.route.subject}`);
    if (this.route.subject !== 'try') part?.scrollIntoView();
    part?.focus({ preventScroll: true });
  }

  override render(): TemplateResult {
    const { feedbackUrl } = this.desk.site;
    const parts: [id: string, title: string, body: unknown][] = [
      ['try', 'Try it in two minutes', [renderTryIt(), isSingleFile() ? '' : html`<pd-walkthrough></pd-walkthrough>`]],
      ['protocol', 'How a run is made', renderProtocol()],
      ['outcomes', 'What each outcome means', renderOutcomes()],
      ['origins', 'Where proposals come from', renderOrigins()],
      ['questions', 'What is verified', renderQuestions()],
      ['trust', 'What you have to trust', renderTrust()],
      ['probes', 'Does the sandbox hold?', renderProbes(this.desk.index.probes)],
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

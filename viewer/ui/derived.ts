import { html, type TemplateResult } from 'lit';
import type { Derived, PartTally } from '../../shared/evidence/derived/findings.ts';
import { toPartRows } from '../../shared/present/derived.ts';
import './answers.css';
import { type Appearance, status } from './status.ts';

const LOOKS: Record<PartTally['answer'], [Appearance, string]> = {
  yes: [['good', 'passed'], 'Derived'],
  no: [['bad', 'failed'], 'Contradicted'],
  'not derived': [['plain', 'question'], 'Not derived'],
};

/** Each part that was derived again from recorded bytes, or why it could not be. */
export function derivedList(derived: Derived): TemplateResult | string {
  const rows = toPartRows(derived).map(
    ({ part, label, answer, detail }) => html`<div class="padded" data-part=${part}>
      <dt>${label}</dt><dd>${status(...LOOKS[answer])}</dd><dd class="muted">${detail}</dd>
    </div>`,
  );
  return rows.length > 0 ? html`<dl class="answer-list divided">${rows}</dl>` : '';
}

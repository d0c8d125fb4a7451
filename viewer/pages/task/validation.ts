import { html, type TemplateResult } from 'lit';
import type { ValidationEntry } from '../../../shared/evidence/index/format.ts';
import { countSurvived, type Finding } from '../../../shared/formats/validation.ts';
import { RULE_LABELS } from '../../../shared/present/reasons.ts';
import { count, counted } from '../../ui/format.ts';
import { moment } from '../../ui/measures.ts';
import { type Appearance, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

const LOOKS: Record<Finding['result'], Appearance> = {
  held: ['good', 'passed'],
  broken: ['bad', 'failed'],
  inconclusive: ['warn', 'warning'],
  skipped: ['plain', 'none'],
};

const RESULT_WORDS: Record<Finding['result'], string> = {
  held: 'yes',
  broken: 'no',
  inconclusive: 'inconclusive',
  skipped: 'not tested',
};

const [VALID, INVALID, UNTESTED] = ['Validated', 'Not valid', 'Not validated'];
export const STANDINGS = [UNTESTED, INVALID, VALID];

export function standingOf(entry: ValidationEntry | undefined): [Appearance, string] {
  if (!entry) return [LOOKS.skipped, UNTESTED];
  return entry.validation.valid ? [LOOKS.held, VALID] : [LOOKS.broken, INVALID];
}

function renderFinding({ rule, subject, result, passed, total }: Finding): TemplateResult {
  return html`<tr>
    <th scope="row">
      ${RULE_LABELS[rule]}${subject && html`: <code>${visible(subject, 100)}</code>`}
      ${passed === undefined || total === undefined ? '' : html`<span class="muted">(${count(passed)} of ${count(total)} passed)</span>`}
    </th>
    <td class="number">${status(LOOKS[result], RESULT_WORDS[result])}</td>
  </tr>`;
}

/** The tests of a task's own checks. */
export function renderValidation(entry: ValidationEntry | undefined): TemplateResult {
  if (!entry) {
    return html`<p class="card padded muted">No validation of this version is published. <code>patchdesk validate --save</code> records one.</p>`;
  }
  const { at, findings, mutants } = entry.validation;
  const others = mutants && mutants.total - mutants.caught - countSurvived(mutants);
  return html`<div class="card">
    <header class="row spread">${status(...standingOf(entry))}<span class="small muted">${moment(at)}</span></header>
    <div class="divided">
      <table class="table findings"><tbody>${findings.map(renderFinding)}</tbody></table>
      ${
        mutants &&
        html`<p class="padded">
          Of ${counted(mutants.total, 'small change')} to the reference (mutants), the checks caught ${count(mutants.caught)}
          and ${count(countSurvived(mutants))} survived${others ? `; ${count(others)} stalled or were not observed` : ''}.
        </p>`
      }
    </div>
  </div>`;
}

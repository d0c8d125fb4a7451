import { html, type TemplateResult } from 'lit';
import type { ValidationEntry } from '../../../shared/evidence/index/format.ts';
import { countSurvived, type Finding, RULE_LABELS, type Survivor } from '../../../shared/formats/validation.ts';
import { count, counted, moment } from '../../ui/format.ts';
import '../../ui/pd-text.ts';
import { type Appearance, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

const LOOKS: Record<Finding['result'], Appearance> = {
  held: ['good', 'passed'],
  broken: ['bad', 'failed'],
  inconclusive: ['warn', 'warning'],
  skipped: ['plain', 'none'],
};

export function validationStatus(entry: ValidationEntry | undefined): TemplateResult {
  if (!entry) return status(LOOKS.skipped, 'Not validated');
  return entry.validation.valid ? status(LOOKS.held, 'Validated') : status(LOOKS.broken, 'Not valid');
}

function renderFinding({ rule, subject, result, passed, total }: Finding): TemplateResult {
  return html`<tr>
    <th scope="row">
      ${RULE_LABELS[rule]}${subject && html`: <code>${visible(subject, 100)}</code>`}
      ${passed === undefined || total === undefined ? '' : html`<span class="muted">(${count(passed)} of ${count(total)} passed)</span>`}
    </th>
    <td class="number">${status(LOOKS[result], result)}</td>
  </tr>`;
}

function renderSurvivors(survivors: Survivor[] | 'withheld'): TemplateResult | string {
  if (survivors === 'withheld')
    return html`<p class="padded muted">The surviving mutants are withheld, as the checks are sealed.</p>`;
  if (survivors.length === 0) return '';
  const one = ({ file, line, operator, diff }: Survivor) => html`<div class="stack tight">
    <span class="small muted">${visible(`${file}, line ${line}: ${operator}`, 300)}</span>
    <pd-text class="block" name="mutant.diff" .text=${diff}></pd-text>
  </div>`;
  return html`<details class="folded">
    <summary>${counted(survivors.length, 'surviving mutant')}</summary>
    <div class="stack">${survivors.slice(0, 100).map(one)}</div>
  </details>`;
}

/** The tests of a task's own checks. `survivors` is `undefined` until they have loaded. */
export function renderValidation(
  entry: ValidationEntry | undefined,
  survivors: Survivor[] | 'withheld' | undefined,
): TemplateResult {
  if (!entry) {
    return html`<p class="card padded muted">No validation of this version is published. <code>patchdesk validate --save</code> records one.</p>`;
  }
  const { at, findings, mutants } = entry.validation;
  const others = mutants && mutants.total - mutants.caught - countSurvived(mutants);
  return html`<div class="card">
    <header class="row spread">${validationStatus(entry)}<span class="small muted">${moment(at)}</span></header>
    <div class="divided">
      <table class="table findings"><tbody>${findings.map(renderFinding)}</tbody></table>
      ${
        mutants &&
        html`<p class="padded">
          Of ${counted(mutants.total, 'small change')} to the reference (mutants), the checks caught ${count(mutants.caught)}
          and ${count(countSurvived(mutants))} survived${others ? `; ${count(others)} stalled or were not observed` : ''}.
        </p>`
      }
      ${survivors && renderSurvivors(survivors)}
    </div>
  </div>`;
}

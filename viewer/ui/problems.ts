import { html, type TemplateResult } from 'lit';
import { isFinding, type Problem } from '../../shared/evidence/problems.ts';
import { counted } from './format.ts';
import { notice } from './states.ts';
import { visible } from './visible.ts';

const MOST_SHOWN = 20;

function renderProblem({ file, detail, expected, found }: Problem, about: unknown): TemplateResult {
  const name = file.lastIndexOf('/') + 1;
  return html`<li class="stack tight">
    ${about}
    <code><span class="muted">${visible(file.slice(0, name), 300)}</span><b>${visible(file.slice(name), 300)}</b></code>
    <span>${visible(detail)}</span>
    ${
      expected && found
        ? html`<dl class="facts small">
            <dt>Expected digest</dt><dd><code>${visible(expected)}</code></dd>
            <dt>Found digest</dt><dd><code>${visible(found)}</code></dd>
          </dl>`
        : ''
    }
  </li>`;
}

/** Each problem with its file, and with both digests where a file was changed. `about` says whose file it is. */
export function problemList(problems: Problem[], about?: (problem: Problem) => unknown): TemplateResult {
  const rest = problems.length - MOST_SHOWN;
  return html`<ul class="bare stack">
    ${problems.slice(0, MOST_SHOWN).map((problem) => renderProblem(problem, about?.(problem)))}
    ${rest > 0 ? html`<li>And ${counted(rest, 'more problem')}. <code>patchdesk verify --json</code> lists them all.</li>` : ''}
  </ul>`;
}

/** Says why a run is not shown. A failed download is no accusation. */
export function unverifiedNotice(run: string, problems: Problem[]): TemplateResult {
  return problems.some(isFinding)
    ? notice('bad', `${run} did not verify`, problemList(problems))
    : notice('warn', `${run} could not be read`, problemList(problems));
}

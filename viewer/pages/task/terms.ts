import { html, type TemplateResult } from 'lit';
import type { Check, Terms } from '../../../shared/formats/task.ts';
import { describeExpected, describeInput, trafficRows } from '../../../shared/present/checks.ts';
import { describeConverted } from '../../../shared/present/converted.ts';
import { suiteFacts } from '../../../shared/present/suite.ts';
import { sourceFiles } from '../../ui/code/pd-source.ts';
import { renderFacts } from '../../ui/facts.ts';
import { counted } from '../../ui/format.ts';
import '../../ui/pd-text.ts';
import { section } from '../../ui/labelled.ts';
import { notice } from '../../ui/states.ts';
import { trafficTable } from '../../ui/traffic.ts';
import { visible } from '../../ui/visible.ts';
import './task.css';

const MOST_EXAMPLES = 20;

function renderExample(terms: Terms, check: Check): TemplateResult {
  return html`<li class="padded stack">
    <h3><code>${visible(check.id, 200)}</code></h3>
    <dl class="facts">
      <dt>Input</dt><dd><pd-text name="input.txt" .text=${describeInput(check)}></pd-text></dd>
      <dt>Expected</dt><dd><pd-text name="expected.txt" .text=${describeExpected(check)}></pd-text></dd>
    </dl>
    ${trafficTable(trafficRows(terms, check), false)}
  </li>`;
}

/** What a model is given: the request, the requirements, the examples and the source. */
export function renderTerms(terms: Terms, isSealed = false, repository?: string): TemplateResult {
  const { request, requirements, outline, examples, files, editable, decision } = terms;
  const requirement = ({ id, text }: { id: string; text: string }) => html`<li class="requirement padded">
    <b>${visible(id, 100)}</b>
    <span>${visible(text)}</span>
    <span class="muted whole">${counted(outline.filter(({ covers }) => covers.includes(id)).length, 'check')}</span>
  </li>`;
  const hidden = outline.length - examples.length;
  const expected = decision === 'clarify' ? 'to ask a question' : 'to go ahead';
  return html`
    ${decision ? notice('info', 'A decision control', `The right answer is ${expected}. It is no test of a patch.`, 'question') : ''}
    ${section('Request', html`<p class="prose written">${visible(request, 10_000)}</p>`)}
    ${requirements.length > 0 ? section('Requirements', html`<ul class="card bare divided">${requirements.map(requirement)}</ul>`) : ''}
    ${terms.converted && notice('warn', describeConverted(terms))}
    ${terms.suite && section('The project’s own tests', html`<div class="card">${renderFacts(suiteFacts({ terms, repository }, null, null))}</div>`)}
    ${Object.keys(files).length > 0 ? section('Source', sourceFiles(files, editable)) : ''}
    ${
      terms.suite && outline.length === 0
        ? ''
        : section(
            'Examples',
            html`<p class="muted">
          The model sees ${counted(examples.length, 'check')} as examples${examples.length > MOST_EXAMPLES ? `, of which these are the first ${MOST_EXAMPLES}` : ''}.
          ${counted(hidden, 'more is', 'more are')} hidden from it${isSealed ? ', and withheld here' : ''}.
        </p>
        ${examples.length > 0 ? html`<ul class="card bare divided">${examples.slice(0, MOST_EXAMPLES).map((check) => renderExample(terms, check))}</ul>` : ''}`,
          )
    }
  `;
}

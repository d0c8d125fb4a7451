import { html, type TemplateResult } from 'lit';
import type { Check, Terms } from '../../../shared/formats/task.ts';
import { describeExpected, describeInput, trafficRows } from '../../../shared/present/checks.ts';
import { describeConverted } from '../../../shared/present/converted.ts';
import { suiteFacts } from '../../../shared/present/suite.ts';
import { sourceFiles } from '../../ui/code/pd-source.ts';
import { renderFacts } from '../../ui/facts.ts';
import { count, counted } from '../../ui/format.ts';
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

/** What stands ready before each check, and within what limits it runs. */
function renderSetup({ setup, api, function: name, image, limits }: Terms): TemplateResult {
  const code = (label: string, text: string | undefined) =>
    text ? html`<dt>${label}</dt><dd><pd-text name="setup.py" .text=${text}></pd-text></dd>` : '';
  return html`<dl class="card facts padded">
    ${code('Before each check', setup.trim())}${code('Function to repair', name)}
    ${code('Simulated API', api?.join('\n'))}${code('Image', image)}
    <dt>Limits of a check</dt><dd>${counted(limits.seconds, 'second')} and ${count(limits.memory_mb)} MB</dd>
  </dl>`;
}

function suiteSetup({ suite }: Terms): [string, string][] {
  if (!suite) return [];
  const { image, base, install = [] } = suite.environment;
  const facts: [string, string | undefined][] = [
    ['Image', image ?? base],
    ['Install', install.join(' && ')],
    ['Protected paths', suite.protect?.join(', ') ?? 'tests, their data and the test runner’s settings'],
    ['Time limit', counted(suite.seconds, 'second')],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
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
    ${decision ? notice('info', 'Ask or patch?', `The right answer is ${expected}. This task tests that choice, not a patch.`, 'question') : ''}
    ${section('Request', html`<p class="prose written">${visible(request, 10_000)}</p>`)}
    ${requirements.length > 0 ? section('Requirements', html`<ul class="card bare divided">${requirements.map(requirement)}</ul>`) : ''}
    ${terms.converted && notice('warn', describeConverted(terms))}
    ${terms.suite && section('The project’s own tests', html`<div class="card">${renderFacts([...suiteFacts({ terms, repository }, null, null), ...suiteSetup(terms)])}</div>`)}
    ${Object.keys(files).length > 0 ? section('Source', sourceFiles(files, editable)) : ''}
    ${outline.length > 0 ? section('Setup', renderSetup(terms)) : ''}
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

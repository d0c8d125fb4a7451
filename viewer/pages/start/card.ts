import { html, type TemplateResult } from 'lit';
import type { CheckResult, Execution } from '../../../shared/formats/result.ts';
import type { Attempt } from '../../../shared/formats/run.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import { countPassed } from '../../../shared/judge/outcome.ts';
import { describeExpected, describeInput, describeObserved } from '../../../shared/present/check-words.ts';
import { SUITE_WITNESS } from '../../../shared/present/labels.ts';
import type { VerifiedRun } from '../../data/open-record.ts';
import { link } from '../../data/route.ts';
import { diffLinesView } from '../../ui/diff-lines.ts';
import { icon } from '../../ui/icons.ts';
import { checkStatus, isFromModel, originBadge, tally } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { lookedRight } from './choose.ts';
import { toExcerpt } from './excerpt.ts';

const MOST_LINES = 10;
const LONGEST_VALUE = 140;

function authorOf({ run: { origin, model }, summary: { agent, attempts, selected } }: VerifiedRun): unknown {
  if (!isFromModel(origin)) return 'No model was asked for this patch.';
  const name = html`<b>${visible(agent ? `${agent} with ${model}` : model, 100)}</b>`;
  if (origin === 'imported') return html`Made elsewhere, and credited to ${name}.`;
  return html`By ${name}${attempts[selected - 1]?.recovered === undefined ? '' : ', after it was told what failed'}.`;
}

function renderScore(when: string, execution: Execution | null): TemplateResult {
  return html`<span>${when} ${execution && tally(countPassed(execution), execution.results.length)}</span>`;
}

/** A sealed check, or a test of a suite, shows its name alone. */
function renderCheck({ run, bundle }: VerifiedRun, lead: string, { id, observation }: CheckResult, on: number) {
  const check = knownChecks(run.task).find((each) => each.id === id);
  const fact = (label: string, text: string) =>
    html`<dt>${label}</dt><dd><code>${visible(text, LONGEST_VALUE)}</code></dd>`;
  return html`<p>${lead} <a data-stop href=${link(['run', bundle], { step: 'failure', check: id, on })}>${visible(id, 120)}</a></p>
    ${
      check &&
      observation &&
      html`<dl class="facts small">${fact('Input', describeInput(check))}${fact('Expected', describeExpected(check))}${fact(on ? 'Got' : 'Was', describeObserved(check, observation))}</dl>`
    }`;
}

/** A verified run in brief: the fault, the patch, the checks before and after, and the check that tells most. */
export function renderCard(verified: VerifiedRun): TemplateResult {
  const { run, summary, bundle } = verified;
  const { terms } = run.task;
  const { proposal, execution, number } = run.attempts[summary.selected - 1] as Attempt;
  const isPassed = run.outcome === 'passed';
  const isDeceptive = !isPassed && lookedRight(verified);
  const heading = isPassed ? 'A repair that passed' : `A patch that ${isDeceptive ? 'looked right' : 'failed'}`;
  const lead = isPassed ? 'It fixed' : isDeceptive ? 'It passed every public example. Caught by' : 'Caught by';
  // A suite's starting results hold tests that do not count, so a fix must have passed afterwards.
  const failure = (isPassed ? run.start : execution)?.results.find(
    ({ id, status }) => status === 'failed' && execution?.results.some((after) => after.id === id),
  );
  return html`<section class="card repair" aria-label=${heading}>
    <header class="row spread"><h2>${checkStatus(isPassed ? 'passed' : 'failed', heading)}</h2>${originBadge(run.origin)}</header>
    <div class="padded">
      <h3>${visible(terms.title, 200)}</h3>
      <p class="small muted">${authorOf(verified)} ${summary.suite && `Results are ${SUITE_WITNESS}.`}</p>
    </div>
    ${diffLinesView(toExcerpt(proposal?.change?.before ?? terms.files, proposal?.files ?? {}), MOST_LINES)}
    <div class="padded stack tight">${failure && renderCheck(verified, lead, failure, isPassed ? 0 : number)}</div>
    <footer class="padded row spread small">
      <p class="row">${renderScore('Checks before', run.start)}${renderScore('after', execution)}</p>
      <a class="button small" href=${link(['run', bundle])}>Open this run ${icon('right')}</a>
    </footer>
  </section>`;
}

import { html, type TemplateResult } from 'lit';
import type { Comparison } from '../../../shared/present/statistics/compare.ts';
import type { Difference } from '../../../shared/present/statistics/differences.ts';
import {
  caveatsOf,
  describeComparability,
  describeDifferences,
  describeVerdict,
} from '../../../shared/present/statistics/wording.ts';
import { count, words } from '../../ui/format.ts';
import { notice } from '../../ui/states.ts';
import { visible } from '../../ui/visible.ts';
import { letterMark } from './sides.ts';

export function renderConditions(comparison: Comparison): TemplateResult {
  const { comparable } = comparison;
  const differences = describeDifferences(comparison);
  return html`<section class="stack" aria-labelledby="conditions">
    <h2 id="conditions">Are they comparable?</h2>
    ${notice(comparable ? 'good' : 'warn', describeComparability(comparison))}
    ${
      differences.length === 0
        ? html`<p class="muted">Nothing differs: this is the same model and approach, run twice.</p>`
        : html`<ul class="card bare divided" aria-label="What differs">${differences.map(renderDifference)}</ul>`
    }
  </section>`;
}

function renderDifference({ group, aspect, a, b }: Difference): TemplateResult {
  return html`<li class="difference padded">
    <span><strong>${words(aspect)}</strong> <span class="small muted">${group === 'subject' ? '' : 'Should be the same'}</span></span>
    <span class="stack tight">
      <span class="side">${letterMark('A')} <span>${visible(a, 400)}</span></span>
      <span class="side">${letterMark('B')} <span>${visible(b, 400)}</span></span>
    </span>
  </li>`;
}

export function renderVerdict(comparison: Comparison): TemplateResult {
  const { title, detail } = describeVerdict(comparison);
  const { pairs, p } = comparison;
  const caveats = caveatsOf(comparison);
  const cells = {
    'Both solved': pairs.both,
    'A alone': pairs.onlyA,
    'B alone': pairs.onlyB,
    Neither: pairs.neither,
    Inconclusive: pairs.inconclusive,
  };
  return html`<section class="stack" aria-labelledby="verdict">
    <h2 id="verdict">Does one solve more?</h2>
    ${notice(p === null ? 'warn' : 'info', title, detail)}
    <dl class="pairs card">
      ${Object.entries(cells).map(([name, value]) => html`<div><dt class="small muted">${name}</dt><dd>${count(value)}</dd></div>`)}
    </dl>
    ${caveats.length > 0 ? html`<ul class="prose muted">${caveats.map((caveat) => html`<li>${caveat}</li>`)}</ul>` : ''}
  </section>`;
}

import { html, type TemplateResult } from 'lit';
import { byFinish } from '../../../shared/evidence/index/format.ts';
import type { AnalysedChange } from '../../../shared/formats/analysis.ts';
import { splitPatch } from '../../../shared/judge/suite/patch.ts';
import { describeChange, placeOf, summarizeAnalysis, worstFirst } from '../../../shared/present/analysis.ts';
import type { VerifiedChange } from '../../data/open-record.ts';
import { link } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { changeTable } from '../../ui/change-table.ts';
import { diffLinesView, type MarkedLine } from '../../ui/diff-lines.ts';
import { counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { badge, status, tally } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

const MOST = { changes: 3, lines: 10, value: 140 };
const CONTEXT = 2;
const HEADING = 'What green tests missed';

export function renderNewestChanges({ changes, damaged }: EvidenceStore): TemplateResult {
  const newest = changes.toSorted(byFinish).slice(-MOST.changes).reverse();
  return html`<section class="stack" aria-labelledby="changes">
    <div class="stack tight">
      <h2 id="changes">Gated changes</h2>
      <p class="muted">
        A repository’s own tests say what a change fixed and broke. The signed index lists
        <a href=${link('changes')}>${counted(changes.length, 'change')}</a>.
      </p>
    </div>
    <div class="card">${changeTable(newest, { damaged })}</div>
  </section>`;
}

/** A change that passed, by the part of it that no test checks. */
export function renderChangeCard({ change, bundle }: VerifiedChange): TemplateResult | string {
  const { analysis, title, author, checks, diff } = change;
  const [worst] = analysis ? worstFirst(analysis) : [];
  if (!analysis || !worst) return '';
  const { difference } = worst;
  const fact = (label: string, text: string) =>
    html`<dt>${label}</dt><dd><code>${visible(text, MOST.value)}</code></dd>`;
  const href = link(['change', bundle], { step: 'patch', file: worst.path, note: analysis.changes.indexOf(worst) });
  return html`<section class="card repair" aria-label=${HEADING}>
    <header class="row spread"><h2>${status(['warn', 'warning'], HEADING)}</h2>${badge(['plain', 'tray'], 'Gated change')}</header>
    <div class="padded">
      <h3>${visible(title, 200)}</h3>
      <p class="small muted">By <b>${visible(author, 100)}</b>. ${summarizeAnalysis(analysis)}.</p>
    </div>
    ${diffLinesView(linesOf(worst, diff.patch), MOST.lines)}
    <div class="padded stack tight">
      <p><a data-stop href=${href}>${visible(placeOf(worst), 120)}</a>: ${visible(describeChange(worst, analysis)[0] ?? '')}</p>
      ${difference && html`<dl class="facts small">${fact('Input', difference.call)}${fact('Was', difference.without)}${fact('Now', difference.with)}</dl>`}
    </div>
    <footer class="padded row spread small">
      <span>Tests passed ${tally(checks.filter((check) => check.status === 'passed').length, checks.length)}</span>
      <a class="button small" href=${link(['change', bundle])}>Open this change ${icon('right')}</a>
    </footer>
  </section>`;
}

function linesOf({ path, lines: [first, last] }: AnalysedChange, patch: string): MarkedLine[] {
  const hunks = splitPatch(patch).find(({ from, to = from }) => to === path)?.parsed.hunks ?? [];
  const near = hunks.flatMap(({ newStart, lines }) => {
    let next = newStart;
    return lines.filter((line) => {
      const number = /^[-\\]/.test(line) ? next : next++;
      return !line.startsWith('\\') && first - CONTEXT <= number && number <= last + CONTEXT;
    });
  });
  return [{ mark: '@', text: path }, ...near.map((line) => ({ mark: line.charAt(0), text: line.slice(1) }))];
}

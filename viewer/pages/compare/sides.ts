import { html, type TemplateResult } from 'lit';
import { countOf } from '../../../shared/collections.ts';
import { describeApproach } from '../../../shared/present/statistics/differences.ts';
import type { Entrant } from '../../../shared/present/statistics/entrants.ts';
import { type Figures, toFigures } from '../../../shared/present/statistics/figures.ts';
import { nameOf } from '../../../shared/present/statistics/wording.ts';
import { visible } from '../../ui/visible.ts';

const LETTERS = [...'ABCDEF'];

/** An entrant on the page. A and B are compared; the others are only listed. */
export interface Side {
  letter: string;
  name: string;
  approach: string;
  figures: Figures;
}

/** The others that ran some of the same contracts: models before baselines, then by how much they share. */
function relativesOf(chosen: Entrant[], entrants: Entrant[]): Entrant[] {
  const contracts = new Set(chosen.flatMap(({ runs }) => runs.map(({ contract }) => contract)));
  return entrants
    .filter((entrant) => !chosen.includes(entrant) && entrant.kind !== 'scripted')
    .map((entrant) => ({ entrant, shared: countOf(entrant.runs, ({ contract }) => contracts.has(contract)) }))
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => Number(b.entrant.kind === 'model') - Number(a.entrant.kind === 'model') || b.shared - a.shared)
    .map(({ entrant }) => entrant);
}

/** Fills in a side that the link leaves open: the largest campaign of a model, and the entrant that shares most with it. */
export function choosePair(entrants: Entrant[], a?: Entrant, b?: Entrant): [Entrant, Entrant] | null {
  const bySize = entrants.toSorted(
    (x, y) => Number(y.kind === 'model') - Number(x.kind === 'model') || y.runs.length - x.runs.length,
  );
  const partnerOf = (one: Entrant): Entrant | undefined =>
    relativesOf([one], entrants)[0] ?? bySize.find((other) => other !== one);
  const first = a ?? (b ? partnerOf(b) : bySize[0]);
  const second = b ?? (first && partnerOf(first));
  return first && second ? [first, second] : null;
}

export function toSides(chosen: Entrant[], entrants: Entrant[]): Side[] {
  return [...chosen, ...relativesOf(chosen, entrants)].slice(0, LETTERS.length).map((entrant, index) => ({
    letter: LETTERS[index] ?? '',
    name: nameOf(entrant),
    approach: describeApproach(entrant),
    figures: toFigures(entrant),
  }));
}

export function letterMark(letter: string): TemplateResult {
  return html`<span class="letter ${'AB'.includes(letter) ? 'compared' : ''}">${letter}</span>`;
}

export function sideLabel({ letter, name }: Side, detail: string): TemplateResult {
  return html`<span class="side">
    ${letterMark(letter)}
    <span>${visible(name, 80)} <span class="small muted">${visible(detail)}</span></span>
  </span>`;
}

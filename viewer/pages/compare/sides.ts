import { html, type TemplateResult } from 'lit';
import type { Entrant } from '../../../shared/present/statistics/entrants.ts';
import { type Figures, toFigures } from '../../../shared/present/statistics/figures.ts';
import { nameOf } from '../../../shared/present/statistics/wording.ts';
import { visible } from '../../ui/visible.ts';

/** A campaign that the reader chose, with its figures over all its tasks. */
export interface Side {
  letter: string;
  figures: Figures;
}

export function toSides(chosen: Entrant[]): Side[] {
  return chosen.map((entrant, index) => ({ letter: index === 0 ? 'A' : 'B', figures: toFigures(entrant) }));
}

export function isCompared(letter: string): boolean {
  return letter === 'A' || letter === 'B';
}

export function letterMark(letter: string): TemplateResult {
  return html`<span class="letter ${isCompared(letter) ? 'compared' : ''}">${letter}</span>`;
}

export function sideLabel(letter: string, about: Parameters<typeof nameOf>[0], detail: string): TemplateResult {
  return html`<span class="side">
    ${letterMark(letter)}
    <span>${visible(nameOf(about), 120)} <span class="small muted">${visible(detail)}</span></span>
  </span>`;
}

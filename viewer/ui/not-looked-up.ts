import { html, type TemplateResult } from 'lit';
import { empty } from './states.ts';

/** Stands in for "No such run" and its like while a part of the index is unread. */
export function notLookedUp(what: string): TemplateResult {
  return html`<h1>Could not look up this ${what}</h1>
    <div class="card">${empty('The index could not be read in full', 'The notice above says why.')}</div>`;
}

import { html, type TemplateResult } from 'lit';
import type { Replay } from '../../shared/evidence/witness/replays.ts';
import type { Receipt } from '../../shared/formats/receipt.ts';
import { count, counted } from './format.ts';
import { runtimeWords } from './meanings.ts';
import { moment } from './measures.ts';
import { type Appearance, status } from './status.ts';
import { visible } from './visible.ts';

const MOST_DIFFERENCES = 20;

const LOOKS: Record<Receipt['result'], Appearance> = {
  agrees: ['good', 'passed'],
  differs: ['bad', 'failed'],
  inconclusive: ['warn', 'warning'],
};

/** Who replayed a run, where, and whether they agreed. */
export function renderReplay({ receipt, signer, where, isPublisher }: Replay): TemplateResult {
  const { result, at, runtime, compared, withheld, differences } = receipt;
  const look: Appearance = isPublisher && result === 'agrees' ? ['plain', 'again'] : LOOKS[result];
  return html`<p class="row">
      ${status(look, result === 'inconclusive' ? 'Replay inconclusive' : `Replay ${result}`)}
      <b>${isPublisher ? 'The publisher’s own, not independent' : 'By another key than the publisher’s'}</b>
      <span>${counted(compared, 'status', 'statuses')} compared${withheld > 0 ? `, ${count(withheld)} withheld` : ''}</span>
    </p>
    <p class="muted">${moment(at)} on ${visible(runtimeWords(runtime))}${where ? html`, at “${visible(where)}”` : ''}</p>
    <p class="small">Signed by <code>${signer}</code></p>
    ${differences
      .slice(0, MOST_DIFFERENCES)
      .map(
        ({ attempt, check, recorded, replayed }) =>
          html`<p>${attempt === 0 ? 'Starting code' : `Attempt ${attempt}`}, <code>${visible(check, 200)}</code>: recorded ${recorded}, replayed ${replayed}.</p>`,
      )}`;
}

import { html, type TemplateResult } from 'lit';
import { Outcome } from '../../shared/formats/result.ts';
import type { RunEvent } from '../../shared/formats/run.ts';
import { EVENT_LABELS } from '../../shared/live.ts';
import { counted, words } from './format.ts';
import { duration } from './measures.ts';
import { outcomeStatus } from './status.ts';
import './timeline.css';

const MOST_EVENTS = 200;

function describe(type: string): unknown {
  const outcome = Outcome.safeParse(type).data;
  if (outcome) return outcomeStatus(outcome);
  return Object.hasOwn(EVENT_LABELS, type) ? EVENT_LABELS[type] : words(type);
}

/** A run's events, timed from the first. */
export function timeline(events: RunEvent[]): TemplateResult {
  const start = Date.parse(events[0]?.at ?? '');
  return html`<ol class="timeline bare padded">
    ${events.slice(0, MOST_EVENTS).map(
      ({ at, type, attempt }) => html`<li>
        <time class="muted" datetime=${at}>${duration(Math.max(0, Date.parse(at) - start))}</time>
        <span>${describe(type)}${attempt ? html`<span class="muted"> · attempt ${attempt}</span>` : ''}</span>
      </li>`,
    )}
    ${events.length > MOST_EVENTS ? html`<li><span></span>And ${counted(events.length - MOST_EVENTS, 'more event')}</li>` : ''}
  </ol>`;
}

import { html, type TemplateResult } from 'lit';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z';

const PATHS = {
  passed: `${RING}M5.3 8.2l1.9 1.9 3.5-4`,
  failed: `${RING}M5.8 5.8l4.4 4.4m0-4.4-4.4 4.4`,
  question: `${RING}M6.3 6.4a1.75 1.75 0 1 1 2.5 1.5c-.5.3-.8.5-.8 1.1M8 11.3v.01`,
  barred: `${RING}M3.7 12.3l8.6-8.6`,
  none: `${RING}M5.5 8h5`,
  info: `${RING}M8 7.5V11M8 5.1v.01`,
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  theme: `${RING}M8 2v12M10 3v10M12 4v8`,
  warning: 'M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.01',
  tick: 'm3.5 8.5 3 3 6-7',
  lock: 'M3.5 7.5h9v6h-9ZM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
  right: 'M3 8h10M9 4l4 4-4 4',
  left: 'M13 8H3M7 4 3 8l4 4',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  chevron: 'm6 4 4 4-4 4',
  unfold: 'm5 5.5 3-3 3 3M5 10.5l3 3 3-3M3 8h10',
  download: 'M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11',
  copy: 'M6 6h7.5v7.5H6ZM3.5 10h-1V2.5H10v1',
  play: 'M4.5 2.8v10.4L13 8Z',
  bolt: 'M9 1.8 3.5 9H8l-1 5.2L12.5 7H8Z',
  again: 'M2.5 8a5.5 5.5 0 1 0 1.8-4M4 1.5v3h3',
  tray: 'M2 9.5v4h12v-4M8 2v8M5 7l3 3 3-3',
  book: 'M3 12.5v-9A1.5 1.5 0 0 1 4.5 2H13v9H4.5a1.5 1.5 0 0 0 0 3H13',
  pen: 'M2.5 13.5 3 10.5l8-8L13.5 5l-8 8Z',
  logo: 'M8 2.5v7M4.5 6h7M4.5 13h7',
};

export type IconName = keyof typeof PATHS;

/** Icons are decoration: each stands beside a word that says the same. */
export function icon(name: IconName): TemplateResult {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]}></path></svg>`;
}

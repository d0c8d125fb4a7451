import type { Page } from '@playwright/test';

// Times are taken by the page's own clock, so that they hold none of the delay of driving it.

export interface ListTimes {
  usable: number;
  whole: number;
}

export interface FilterTime {
  name: string;
  ms: number;
}

const FILTERS = [
  { name: 'a search for a word that every run has', field: 'input[type=search]', value: 'e' },
  { name: 'a search for two words', field: 'input[type=search]', value: 'order export' },
  { name: 'clearing the search', field: 'input[type=search]', value: '' },
  { name: 'choosing an outcome', field: 'select[aria-label=Outcome]', value: 'failed' },
  { name: 'choosing a model', field: 'select[aria-label=Model]', value: 'model-3' },
];

/** Gives the page `whenPainted(condition)`: the time just after the first frame in which the condition holds. */
const CLOCK = `globalThis.whenPainted = (condition) => new Promise((resolve) => {
  const look = () => (condition() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look));
  requestAnimationFrame(look);
});`;

const COUNT = "document.querySelector('pd-runs-page [role=status]')?.textContent.trim()";

/** From the start of navigation: until the first rows and the filters are on screen, and until every run is read. */
export async function timeList(page: Page, url: string, runs: number): Promise<ListTimes> {
  await page.addInitScript(`${CLOCK} globalThis.times = Promise.all([
    whenPainted(() => document.querySelector('.runs tbody tr')),
    whenPainted(() => ${COUNT} === '${runs.toLocaleString('en')} runs'),
  ]);`);
  await page.goto(`${url}#/runs`);
  const [usable, whole] = await page.evaluate<[number, number]>('times');
  return { usable, whole };
}

/** From each change of a field until its answer is on screen. Call it after `timeList`. */
export async function timeFilters(page: Page): Promise<FilterTime[]> {
  const times = [];
  for (const { name, field, value } of FILTERS) {
    const ms = await page.evaluate<number>(`(async () => {
      const [field, before, start] = [document.querySelector('${field}'), ${COUNT}, performance.now()];
      field.value = '${value}';
      for (const type of ['input', 'change']) field.dispatchEvent(new Event(type));
      return (await whenPainted(() => ${COUNT} !== before)) - start;
    })()`);
    times.push({ name, ms });
  }
  return times;
}

import { type Browser, chromium, type Page } from '@playwright/test';
import { launchOptions } from '../browser/support/chromium.ts';
import { FIRST_PAGE_KB, firstPageScripts } from '../browser/support/first-page.ts';
import { CORRECTED, FIXTURE_VARIABLE, type Fixture, openFixture } from '../browser/support/fixture.ts';
import { type Host, startHost } from '../browser/support/host.ts';
import { withLargeIndex } from '../browser/support/large-index.ts';
import setUp from '../browser/support/setup.ts';
import { type Figure, median, rounded } from './figure.ts';
import { type FilterTime, type ListTimes, timeFilters, timeList } from './viewer-clock.ts';

const ROUNDS = 7;
const [FEW, MANY] = [100, 10_000];

/** Does some work in a browser profile that has never seen the site. */
type Visit = <T>(evidence: string, work: (page: Page, host: Host) => Promise<T>) => Promise<T>;

function visitor(browser: Browser, site: string): Visit {
  return async (evidence, work) => {
    const [host, page] = await Promise.all([startHost(site, evidence), browser.newPage()]);
    page.setDefaultTimeout(120_000);
    try {
      return await work(page, host);
    } finally {
      await page.close();
      await host.close();
    }
  };
}

export async function measureViewer(): Promise<Figure[]> {
  await setUp();
  const fixture = await openFixture(process.env[FIXTURE_VARIABLE] ?? '');
  const few = await withLargeIndex(fixture.evidence, FEW, fixture.signer);
  const many = await withLargeIndex(fixture.evidence, MANY, fixture.signer);
  const browser = await chromium.launch(launchOptions());
  try {
    const visit = visitor(browser, fixture.site);
    return [
      await measureScript(visit, fixture),
      ...(await measureList(visit, few, many)),
      await measureOpening(visit, many, fixture.run(CORRECTED).bundle),
    ];
  } finally {
    await browser.close();
  }
}

function measureScript(visit: Visit, { site, evidence }: Fixture): Promise<Figure> {
  return visit(evidence, async (page, host) => {
    const sizes = await firstPageScripts(page, host, site);
    const total = sizes.reduce((sum, { kb }) => sum + kb, 0);
    const reason = sizes.map(({ path, kb }) => `${path} ${rounded(kb)}`).join(', ');
    return {
      measure: "viewer: gzipped script of the first page, its run's verification included",
      value: `${rounded(total)} KB`,
      target: { text: `at most ${FIRST_PAGE_KB} KB`, met: total <= FIRST_PAGE_KB, reason },
    };
  });
}

interface Round extends ListTimes {
  small: ListTimes;
  filters: FilterTime[];
  heap: number;
}

async function measureList(visit: Visit, few: string, many: string): Promise<Figure[]> {
  const rounds: Round[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const small = await visit(few, (page, host) => timeList(page, host.url, FEW));
    const large = await visit(many, async (page, host) => {
      const times = await timeList(page, host.url, MANY);
      const filters = await timeFilters(page);
      const { usedSize } = await (await page.context().newCDPSession(page)).send('Runtime.getHeapUsage');
      return { ...times, filters, heap: usedSize / 1e6 };
    });
    rounds.push({ small, ...large });
  }
  const [small, large] = [median(rounds.map(({ small }) => small.usable)), median(rounds.map(({ usable }) => usable))];
  const filters = rounds[0]?.filters.map(({ name }, at) => ({
    name,
    ms: median(rounds.map((each) => each.filters[at]?.ms ?? 0)),
  }));
  const [slowest = { name: '', ms: Number.NaN }] = filters?.sort((a, b) => b.ms - a.ms) ?? [];
  const heap = Math.max(...rounds.map((each) => each.heap));
  return [
    {
      measure: 'viewer: time until the list is usable, at 10,000 runs against 100',
      value: `${rounded(large / small)} times (${rounded(large)} ms and ${rounded(small)} ms)`,
      target: { text: 'within 1.5', met: large <= 1.5 * small },
    },
    {
      measure: 'viewer: time until all 10,000 runs are read',
      value: `${rounded(median(rounds.map(({ whole }) => whole)))} ms`,
    },
    {
      measure: 'viewer: the slowest filter, at 10,000 runs',
      value: `${rounded(slowest.ms)} ms`,
      target: { text: 'within 100 ms', met: slowest.ms <= 100, reason: slowest.name },
    },
    {
      measure: 'viewer: heap at 10,000 runs',
      value: `${rounded(heap)} MB`,
      target: { text: 'under 150 MB', met: heap < 150 },
    },
  ];
}

function measureOpening(visit: Visit, many: string, bundle: string): Promise<Figure> {
  return visit(many, async (page, host) => {
    await page.goto(`${host.url}#/run/${bundle}`, { waitUntil: 'networkidle' });
    await page.locator('.outcome').waitFor();
    const asked = host.asked.filter((path) => path.startsWith('evidence/'));
    const own = asked.filter((path) => path.includes(bundle));
    const others = asked.filter((path) => !own.includes(path) && !path.startsWith('evidence/index/heads'));
    return {
      measure: 'viewer: evidence that a link to one of 10,000 runs fetches',
      value: `${own.length} files of that run, ${asked.length - own.length - others.length} for the index's head, ${others.length} others`,
      target: { text: 'that run alone', met: others.length === 0, reason: others.slice(0, 3).join(', ') },
    };
  });
}

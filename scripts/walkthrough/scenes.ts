import type { Page } from '@playwright/test';
import type { Camera } from './camera.ts';

const click = (page: Page, role: 'link' | 'button', name: string): Promise<void> =>
  page.getByRole(role, { name, exact: true }).first().click();

/** Opens a model's run from the start page's own choice: a fixed repair, else a failed one, else the featured run. */
export async function openBestRun(page: Page): Promise<void> {
  await page.locator('.totals').waitFor();
  const byModel = page.locator('.ways > .card').filter({ hasText: /Live model|Imported answer|Replayed answer/ });
  const ways = (await byModel.count()) > 0 ? byModel.locator('a') : page.locator('a[href^="#/run/"]');
  if ((await ways.count()) === 0) throw new Error('This evidence has no run with a patch to show.');
  await ways.first().click();
  await page.locator('pd-diff [class^=token-], #step-patch .empty').first().waitFor();
}

/** Each caption holds for any evidence: the page itself says whose run it is and how it ended. */
export async function walkThrough(page: Page, camera: Camera): Promise<void> {
  await page.locator('.totals').waitFor();
  await camera.hold(
    6,
    'patchdesk asks a model to repair Python code, and runs the patch in a sandbox against checks that it cannot alter.',
  );
  await camera.scrollTo('#totals');
  await camera.hold(5, 'Every attempt is published and counted, however it ended.', '.totals');

  await openBestRun(page);
  await camera.hold(
    6,
    'A run opens with its outcome and where its patch came from. Your browser verified it first.',
    'pd-run-page > header .card',
  );
  await page.locator('.verification > summary').click();
  await camera.hold(
    6,
    'Five questions are answered apart. Every verdict is recomputed from what was observed.',
    '.verification .answer-list',
  );
  await page.locator('.verification > summary').click();
  await camera.scrollTo('#step-patch');
  await camera.hold(
    6,
    'The patch is a diff, beside the failure. The exact prompt and the raw reply are one click away.',
  );
  await camera.scrollTo('pd-check-grid');
  await camera.hold(5, 'Each check stands against the starting code and every attempt.');
  await camera.scrollTo('tr.open');
  await camera.hold(6, 'A failed check shows its input, what was expected and what was observed.', '.detail');
  await camera.scrollTo('#step-export');
  await camera.hold(
    5,
    'Take the patch or the signed bundle, or replay the run on your own machine.',
    '#step-export ul',
  );

  await click(page, 'link', 'Compare');
  await page.locator('#rates').waitFor();
  await camera.hold(6, 'Compare first says whether two campaigns are comparable, then whether one solves more.');
  await click(page, 'link', 'Verify');
  await click(page, 'button', 'Verify everything');
  await camera.hold(
    6,
    'Verify everything checks every bundle. Finite checks prove no correctness: a person decides.',
    '.answer-list',
  );
}

import type { Page } from '@playwright/test';
import type { Camera } from './camera.ts';

const click = (page: Page, role: 'link' | 'button', name: string): Promise<void> =>
  page.getByRole(role, { name, exact: true }).first().click();

async function settle(page: Page): Promise<void> {
  await page.locator('.answers').waitFor();
  await page.waitForLoadState('networkidle');
}

export async function openBestChange(page: Page): Promise<void> {
  await settle(page);
  await click(page, 'link', 'Open this change');
  await page.locator('pd-diff [class^=token-]').first().waitFor();
}

/** Opens the start page's last run: the patch that looked right, if there is one. */
async function openBestRun(page: Page): Promise<void> {
  await settle(page);
  await page.getByRole('link', { name: 'Open this run' }).last().click();
  await page.locator('pd-diff [class^=token-], #step-patch .empty').first().waitFor();
}

/** Each caption holds for any evidence: the page itself says whose run it is and how it ended. */
export async function walkThrough(page: Page, camera: Camera): Promise<void> {
  await settle(page);
  await camera.hold(
    6,
    'patchdesk runs a patch in a sandbox, against checks that it cannot alter. Some that look right are wrong.',
  );
  await openBestChange(page);
  await camera.hold(
    6,
    'A gated change answers four questions. Its tests pass, and they miss a part of it.',
    '.questions',
  );
  await camera.scrollTo('#step-patch');
  await camera.hold(
    7,
    'Each change was undone, to see whether a test notices. The diff says what was found.',
    '.diff-note',
  );

  await click(page, 'link', 'patchdesk');
  await settle(page);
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
  await page.getByRole('heading', { name: 'Are they comparable?' }).waitFor();
  await camera.hold(6, 'Compare ranks what ran the same tasks, and says whether a lead is more than chance.');
  await click(page, 'link', 'Verify');
  await click(page, 'button', 'Verify everything');
  await camera.hold(
    6,
    'Verify everything checks every bundle. Finite checks prove no correctness: a person decides.',
    '.answer-list',
  );
}

import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratch, startPatchdesk } from '../support/cli.ts';
import { flipByte } from '../support/forge.ts';
import { FIX, ON_HOST, PYTEST, SUITE_ENV, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';
import { expectAccessible } from './support/axe.ts';
import { answerTo, BROKE, CHECKED, EDITED, expectQuestionsFirst, FIXES } from './support/change.ts';
import { findCovered } from './support/covered.ts';
import { drop } from './support/drop.ts';
import { button, downloaded, expect, expectAnswers, link, test, title, verifyEverything } from './support/test.ts';

test.skip(!hasSuites, 'Suites cannot run here.');

type Shop = ReturnType<typeof shop>;

const ALREADY_FAILING = { 'tests/test_old.py': 'def test_old():\n    assert False\n' };
const WEAKENING = { 'src/shop/net.py': WRONG, 'tests/test_net.py': TESTS.replace('== 3', '>= 3') };

/** Gates the working tree and publishes the change. Returns the evidence folder. */
async function publishGate(project: Shop, ...flags: string[]): Promise<string> {
  const { run, head } = (
    await project.gate(...ON_HOST, ...flags, '--save', '--json', '--author', 'a contributor')
  ).json();
  await project.run('publish', ...(head ? [] : ['--include', run]));
  return join(project.folder, 'evidence');
}

test('a change shows what broke, the edit that hides it, and what ran', async ({ page, visit, host }) => {
  const project = shop({ 'patchdesk.toml': '[environment]\nbase = "python:3.12"\ninstall = ["pip install never"]\n' });
  const markup = '<img src=x onerror=alert(1)>';
  const head = project.commit(
    { ...WEAKENING, 'tests/test_new.py': `def test_markup():\n    assert "${markup}" == ""\n` },
    `Floor at zero ${markup}`,
  );
  host.evidence = await publishGate(project);
  await visit();
  await expect(page.getByRole('region', { name: 'Gated changes' })).toContainText('a contributor');
  await expect(page.getByRole('main')).not.toContainText(/A repair that passed|A patch that|No runs/);
  await link(page, `Floor at zero ${markup}`).click();
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes', complete: 'Yes' });
  await expectQuestionsFirst(page);
  await expect(answerTo(page, BROKE)).toContainText(/Yes\s*1 of the base’s tests does not pass/);
  await expect(answerTo(page, EDITED)).toContainText('1 failing test was weakened or lost');

  await link(page, BROKE).click();
  const attention = page.getByRole('region', { name: 'What needs attention' });
  await expect(attention).toBeFocused();
  await expect(attention).toContainText(/test_subtracts.*assert 5 == 3/s);
  await expect(attention).toContainText(markup);
  await link(page, EDITED).click();
  await expect(page.locator('.patch-file > summary').first()).toBeFocused();
  for (const stop of ['== 3', 'src/shop/net.py', 'gross - fee']) {
    await page.keyboard.press('j');
    await expect(page.locator(':focus')).toContainText(stop);
    await expect(page.locator(':focus')).toBeInViewport();
  }

  const tests = page.getByRole('region', { name: 'The tests' });
  for (const text of [project.first, head, 'python -m pytest -q', "the user's own interpreter"]) {
    await expect(tests).toContainText(text);
  }
  await expect(page.getByRole('main')).not.toContainText(/pip install|packages installed/);
  await tests.getByLabel('Find a test').fill('MARKUP');
  await expect(page.locator('pd-tests').getByRole('listitem')).toHaveText([/test failed.*test_markup/s]);
  await page.getByText('Every run of the command').click();
  await expectAccessible(page, 'change');

  const { bytes } = await downloaded(page, () => button(page, 'Download patch').click());
  execFileSync('git', ['apply', '--reverse', '--check'], { cwd: project.folder, input: bytes });
  expect((await downloaded(page, () => button(page, 'Download summary').click())).text).toContain('test\\_subtracts');
  const command = await page.locator('#step-export pd-command pre').innerText();
  const address = /'(.*)'/.exec(command)?.[1] ?? '';
  expect((await project.run('verify', address, '--json')).json()).toMatchObject({ intact: true });
  expect((await project.run('verify', page.url(), '--json')).json()).toMatchObject({ intact: true });
  await page.getByLabel('Reject').check();
  await link(page, /^Changes$/).click();
  await expect(page.locator('tbody tr')).toHaveText([/You rejected it/]);
  await link(page, /^Runs$/).click();
  await expect(page.locator('.empty')).toContainText(/No runs are published here.*1 gated change/s);
});

test('a pass does not hide what was accepted, or what already fails', async ({ page, visit, host }) => {
  const project = shop(ALREADY_FAILING);
  project.write(WEAKENING);
  host.evidence = await publishGate(project, '--allow-failing', '--accept-test', 'test_subtracts');
  await visit('changes?outcome=passed');
  await page.locator('tbody a').click();
  await expect(page.locator('.outcome')).toContainText(/Passed.*1 failing as --allow-failing allows.*accepted: 1/);
  await expect(answerTo(page, BROKE)).toContainText('does not pass on the new code. That was accepted.');
  await expect(answerTo(page, FIXES)).toContainText('No fix is shown');
  await expect(page.getByRole('region', { name: 'What needs attention' })).toContainText(
    /Accepted.*test_subtracts.*assert 5 == 3.*Already failing.*test_old/s,
  );
  await expectAccessible(page, 'change-accepted');
});

test('a change verifies in a site, as a dropped bundle and in one file, and not once it is damaged', async ({
  page,
  visit,
  host,
}) => {
  const project = shop();
  project.commit(FIX, 'Floor at zero');
  host.evidence = await publishGate(project);
  await visit('changes');
  await link(page, 'Floor at zero').click();
  await expect(answerTo(page, FIXES)).toContainText('1 test');
  const bundle = /[0-9a-f]{64}/.exec(page.url())?.[0] ?? '';
  const zip = await downloaded(page, () => button(page, 'Download bundle').click());
  await link(page, /^Verify$/).click();
  await expect(await verifyEverything(page)).toContainText(/1 bundle read, 5 statuses.*no problems.*Gated changes: 1/s);
  await drop(page, join(scratch({ [zip.name]: zip.bytes }), zip.name));
  await link(page, 'Open the change').click();
  await expect(title(page)).toHaveText('Floor at zero');
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes', complete: 'Not checked' });

  const file = join(scratch(), 'review.html');
  await project.run('site', file, '--single-file');
  const disk = await page.context().newPage();
  await disk.goto(pathToFileURL(file).href);
  await link(disk, 'Floor at zero').click();
  await expectAnswers(disk, { intact: 'Yes', verdicts: 'Yes', complete: 'Yes' });
  await disk.close();

  flipByte(join(host.evidence, bundle, 'change.json'));
  await visit('verify');
  await expect(await verifyEverything(page)).toContainText(/1 problem.*as a change to/s);
  await link(page, /^Changes$/).click();
  await expect(page.locator('tbody tr')).toContainText('Failed verification');
  await link(page, 'Floor at zero').click();
  await expect(title(page)).toHaveText('This change failed verification');
});

test('20,000 tests and 200 files open with the failure first, and the rest on demand', async ({
  page,
  visit,
  host,
}) => {
  const report = `from shop.net import net
cases = [f'<testcase classname="many" name="case {n}"/>' for n in range(19999)]
cases.append('<testcase classname="many" name="last">%s</testcase>' % ('' if net(5, 2) == 3 else '<failure message="five is not three"/>'))
open('report.xml', 'w').write('<testsuite>%s</testsuite>' % ''.join(cases))
`;
  const filesOf = (text: string) =>
    Object.fromEntries(Array.from({ length: 195 }, (_, n) => [`src/part${n % 10}/file${n}.py`, `x = ${text}${n}\n`]));
  const project = shop({
    ...filesOf('1'),
    'many.py': report,
    'old.txt': 'a\nb\nc\n',
    'gone.txt': 'gone\n',
    'run.sh': 'true\n',
  });
  project.write({
    ...filesOf('2'),
    'src/shop/net.py': WRONG,
    'old.txt': null,
    'new.txt': 'a\nb\nc\n',
    'gone.txt': null,
    'logo.bin': Uint8Array.of(0, 1),
  });
  chmodSync(join(project.folder, 'run.sh'), 0o755);
  host.evidence = await publishGate(project, '--suite', 'python many.py', '--junit-from', 'report.xml');
  await visit('changes');
  await page.locator('tbody a').click();
  await expectQuestionsFirst(page);
  await expect(page.getByText('five is not three').first()).toBeInViewport();
  const tests = page.locator('pd-tests');
  await tests.getByText('19,999 passed').click();
  await tests.getByLabel('Find a test').fill('case 19998');
  await expect(tests.getByRole('listitem')).toHaveCount(1);
  expect(await page.locator('*').count()).toBeLessThan(5000);

  const files = page.getByRole('navigation', { name: 'Changed files' });
  for (const [name, text] of [
    ['file194.py', 'x = 2194'],
    ['logo.bin', 'A binary file'],
    ['run.sh', 'from 100644 to 100755'],
    ['gone.txt', 'deleted'],
  ]) {
    await link(files, name).click();
    await expect(page.locator('.patch-file:focus-within').getByText(text)).toBeInViewport();
  }
  await expect(page.locator('pd-patch')).not.toContainText('line break');
  await page.getByText('1 file renamed, with no other change').click();
  await expect(page.getByText('old.txt → new.txt')).toBeVisible();
  await expectAccessible(page, 'change-large');
});

test('check --open shows the change at once, keeps nothing, and exits with the verdict', async ({ page }) => {
  const project = shop();
  project.write(WEAKENING);
  const folder = scratch({ browser: '#!/bin/sh\necho "$1" > "$0.url"\n' });
  const [browser, opened] = [join(folder, 'browser'), join(folder, 'browser.url')];
  chmodSync(browser, 0o755);
  const env = { ...SUITE_ENV, BROWSER: browser, DISPLAY: '', WAYLAND_DISPLAY: '', XDG_CURRENT_DESKTOP: 'X-Generic' };
  const args = ['check', '--base', 'HEAD', '--suite', PYTEST, ...ON_HOST, '--open'];
  const { child, ended } = startPatchdesk(args, { cwd: project.folder, env });
  try {
    await expect
      .poll(() => existsSync(opened) && readFileSync(opened, 'utf8'), { timeout: 120_000 })
      .toContain('#/change/');
    await page.goto(readFileSync(opened, 'utf8').trim());
    await expect(answerTo(page, EDITED)).toContainText('1 failing test was weakened or lost');
    // The highlighter is still on its way.
    await page.waitForLoadState('networkidle');
  } finally {
    child.kill('SIGINT');
  }
  expect((await ended).code).toBe(1);
  expect(project.git('status', '--short', '--ignored')).toBe(' M src/shop/net.py\n M tests/test_net.py\n');
});

test('the diff says what the tests show of each change, and Start leads to the worst', async ({
  page,
  visit,
  host,
}) => {
  const label = (body: string) => `def label(name):\n    return ${body}\n`;
  const project = shop({
    'src/shop/words.py': label('name.upper()'),
    'tests/test_words.py': 'from shop.words import label\ndef test_label():\n    assert label("ann") == "ANN"\n',
  });
  const words = `${label('name.upper()[:12]')}\n\ndef tag(name):\n    return "<b>" + name\n`;
  project.commit({ ...FIX, 'src/shop/words.py': words }, 'Floor at zero');
  host.evidence = await publishGate(project, '--analysis-seconds', '200');
  await visit();
  const card = page.getByRole('region', { name: 'What green tests missed' });
  await expect(card).toContainText(/3 changes: 1 tested.*1 never run/s);
  await expectAccessible(page, 'start-change');
  await link(card, 'Open this change').click();
  await expect(answerTo(page, CHECKED)).toContainText('2 changes are not checked');
  await expect(page.locator('.patch-file > summary').first()).toContainText(/words.py\s*Never run/);
  await link(page, CHECKED).click();
  await expect(page.locator(':focus')).toContainText(/Never run.*No test executes it/s);
  await expect(page.locator(':focus')).toBeInViewport();
  await expect(page.locator('.diff-note')).toContainText([/Untested\s*line 2/, /Never run/, /Tested.*test_floor/s]);
  await expect(page.locator('.noted.good')).toHaveText(/max\(0, gross - fee\)/);
  await expectAccessible(page, 'change-analysed');
  expect(await findCovered(page)).toEqual([]);
});

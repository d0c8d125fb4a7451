import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Browser, chromium } from '@playwright/test';
import { Command } from 'commander';
import { messageOf } from '../../shared/text.ts';
import { launchOptions } from '../../tests/browser/support/chromium.ts';
import { startServing } from '../../tests/support/serving.ts';
import { Camera, SCREEN } from './camera.ts';
import { openBestChange, walkThrough } from './scenes.ts';

const PICTURE = { width: 1280, height: 1000 };

/** The first screen of the start page's gated change. */
async function photograph(browser: Browser, url: string, path: string): Promise<void> {
  const page = await browser.newPage({ viewport: PICTURE, deviceScaleFactor: 1.5 });
  await page.goto(url);
  await openBestChange(page);
  await page.screenshot({ path });
  console.log(`Wrote ${path}.`);
}

async function film(browser: Browser, url: string, name: string): Promise<void> {
  const frames = mkdtempSync(join(tmpdir(), 'patchdesk-frames-'));
  try {
    // The captions are a style of the camera's own, which the page's policy would refuse.
    const page = await browser.newPage({ viewport: SCREEN, bypassCSP: true });
    page.setDefaultTimeout(300_000);
    await page.goto(url);
    const camera = new Camera(page, frames);
    await walkThrough(page, camera);
    console.log(
      `Wrote ${name}.webm (${Math.round(camera.seconds)} s, ${camera.develop(name)} bytes) and its captions.`,
    );
  } finally {
    rmSync(frames, { recursive: true });
  }
}

async function record(evidence: string, { out }: { out: string }): Promise<void> {
  if (!existsSync(join(evidence, 'index'))) throw new Error(`${evidence} is not an evidence folder: it has no index.`);
  for (const folder of ['public', 'docs/images']) mkdirSync(join(out, folder), { recursive: true });
  const browser = await chromium.launch(launchOptions());
  const server = await startServing(['serve', '--evidence', evidence], { cwd: process.cwd() });
  try {
    await photograph(browser, server.url, join(out, 'docs/images/change.png'));
    await film(browser, server.url, join(out, 'public/walkthrough'));
  } finally {
    await Promise.all([browser.close(), server.stop()]);
  }
}

await new Command('npm run walkthrough --')
  .description("Records the Guide's walkthrough and the README's screenshot from the built viewer. It needs ffmpeg.")
  .argument('[evidence]', 'the evidence folder to show', 'evidence')
  .option('--out <dir>', 'where public/ and docs/images/ are', fileURLToPath(new URL('../../', import.meta.url)))
  .action(record)
  .parseAsync()
  .catch((error) => {
    console.error(messageOf(error));
    process.exit(1);
  });

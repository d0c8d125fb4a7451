import { spawnSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';

export const SCREEN = { width: 1280, height: 720 };

const MOST_BYTES = 3_000_000;
const SCROLL = { frames: 12, seconds: 0.04 };
/** Below the bar of steps, which stays at the top of a run. */
const TOP_MARGIN = 64;

/** The caption and the label are part of the picture, so that they show in any player. */
function overlay(caption: string, marked: string | undefined): string {
  const bar = 'position: fixed; z-index: 9; color: #fff; font-family: var(--sans);';
  return `
    html::before { content: "Recorded, not live"; ${bar} top: 10px; right: 200px; padding: 4px 12px;
      border-radius: 16px; background: #b3202c; font-size: 14px; font-weight: 600; }
    html::after { content: ${JSON.stringify(caption)}; ${bar} inset: auto 0 0; padding: 18px 48px;
      background: #11151d; font-size: 22px; line-height: 1.35; text-align: center; }
    ${marked ? `${marked} { outline: 3px solid #e08a00 !important; outline-offset: -3px !important; }` : ''}`;
}

function timestamp(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(11, 23);
}

/** Films a page one frame at a time, so that the film is the same on a slow machine as on a fast one. */
export class Camera {
  private readonly frames: { file: string; seconds: number }[] = [];
  private readonly cues: string[] = [];
  private caption = '';

  constructor(
    private readonly page: Page,
    private readonly folder: string,
  ) {}

  get seconds(): number {
    return this.frames.reduce((sum, { seconds }) => sum + seconds, 0);
  }

  /** Holds the page under a caption, with a frame around the elements that `marked` selects. */
  async hold(seconds: number, caption: string, marked?: string): Promise<void> {
    if (marked) await this.page.locator(marked).first().waitFor();
    this.caption = caption;
    this.cues.push(`${timestamp(this.seconds)} --> ${timestamp(this.seconds + seconds)}\n${caption}`);
    await this.shoot(seconds, marked);
  }

  async scrollTo(selector: string): Promise<void> {
    const from = await this.page.evaluate<number>('scrollY');
    const { y = TOP_MARGIN } = (await this.page.locator(selector).first().boundingBox()) ?? {};
    for (let frame = 1; frame <= SCROLL.frames; frame++) {
      const eased = (1 - Math.cos((Math.PI * frame) / SCROLL.frames)) / 2;
      await this.page.evaluate(`scrollTo(0, ${from + (y - TOP_MARGIN) * eased})`);
      await this.shoot(SCROLL.seconds);
    }
  }

  /** Writes `NAME.webm` and `NAME.vtt`. */
  develop(name: string): number {
    const list = join(this.folder, 'frames.txt');
    // ffmpeg ignores the duration of the last entry, so the last frame is listed twice.
    const entries = [...this.frames, ...this.frames.slice(-1)].map(
      ({ file, seconds }) => `file ${file}\nduration ${seconds}\n`,
    );
    writeFileSync(list, entries.join(''));
    const codec = '-c:v libvpx-vp9 -crf 34 -b:v 0 -cpu-used 4 -pix_fmt yuv420p -fps_mode vfr -g 26'.split(' ');
    const input = ['-v', 'error', '-y', '-f', 'concat', '-i', list];
    const { status, error } = spawnSync('ffmpeg', [...input, ...codec, `${name}.webm`], { stdio: 'inherit' });
    if (status !== 0)
      throw new Error(`ffmpeg, which must be on PATH, made no video: ${error?.message ?? `exit ${status}`}.`);
    const { size } = statSync(`${name}.webm`);
    if (size >= MOST_BYTES) throw new Error(`${name}.webm has ${size} bytes, and must stay under ${MOST_BYTES}.`);
    writeFileSync(`${name}.vtt`, `${['WEBVTT', ...this.cues].join('\n\n')}\n`);
    return size;
  }

  private async shoot(seconds: number, marked?: string): Promise<void> {
    const file = `${this.frames.length}.png`;
    await this.page.screenshot({ path: join(this.folder, file), style: overlay(this.caption, marked) });
    this.frames.push({ file, seconds });
  }
}

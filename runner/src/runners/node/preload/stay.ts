import { realpathSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { OFFER, type Offer, type Order, type Waiting } from '../../offer.ts';
import type { Leftovers } from './leftovers.ts';
import { chooseAgain } from './selection.ts';
import { readSettingsAgain } from './settings.ts';

/** No test is to see the offer, nor a runner that a test starts. */
export function takeOffer(): Offer | undefined {
  const text = process.env[OFFER];
  delete process.env[OFFER];
  return text ? JSON.parse(text) : undefined;
}

/**
 * After a run, gives the files that each further run finds changed. It ends once a run has left something behind.
 * `say` writes a line to the channel and to the log.
 */
export async function* furtherRuns(
  { root, orders, mark }: Offer,
  say: (line: string) => void,
  leftovers: Leftovers,
  pinned: string[],
): AsyncGenerator<string[]> {
  // A test may have left a folder that cannot be read.
  while (await leftovers.areNone().catch(() => false)) {
    const waiting: Waiting = {
      code: Number(process.exitCode ?? 0),
      pinned: pinned.map((path) => relative(realpathSync(root), path)),
    };
    say(`\n${mark}${JSON.stringify(waiting)}`);
    const order: Order = JSON.parse(await readFile(orders, 'utf8'));
    for (const [path, content] of Object.entries(order)) {
      writeFileSync(path, content, 'base64');
      leftovers.accept(path);
    }
    process.exitCode = 0;
    readSettingsAgain();
    chooseAgain();
    yield Object.keys(order).map((path) => realpathSync(path));
  }
}

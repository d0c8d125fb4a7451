import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../support/cli.ts';
import { FIXTURE_VARIABLE } from './fixture.ts';
import { commandsIn, publishEvidence } from './publish.ts';

/** Publishes the evidence once, for every test. A workspace that is already there only gets the newest viewer. */
export default async function setUp(): Promise<void> {
  const folder = process.env[FIXTURE_VARIABLE] || scratch();
  process.env[FIXTURE_VARIABLE] = folder;
  const seedFile = join(folder, 'seed');
  if (!existsSync(seedFile)) {
    const seed = randomBytes(32).toString('hex');
    mkdirSync(folder, { recursive: true });
    await publishEvidence(folder, seed);
    writeFileSync(seedFile, seed);
  }
  const run = commandsIn(folder, readFileSync(seedFile, 'utf8'));
  await run('site', 'site', '--feedback-url', 'mailto:feedback@example.invalid');
}

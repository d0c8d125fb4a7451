import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RIGHT, useCampaigns } from '../../support/campaign.ts';
import { REPOSITORY } from '../../support/cli.ts';

const setUp = useCampaigns();

/**
 * The `.patchdesk` folder that version 1 left when it was killed, with replies from a scripted server. Never make it
 * anew: a later schema has to open it. Of its four runs one is finished, one awaits a reply, one holds a reply that
 * was not yet read, and one has not begun.
 */
const FROZEN = join(REPOSITORY, 'tests/frozen/journal-v1');

test('a version 1 journal opens, and its campaign is resumed and published', async () => {
  const { workspace, server, resume, budget, publishAndVerify } = await setUp(() => RIGHT, {});
  cpSync(FROZEN, workspace.state, { recursive: true });
  expect(await budget()).toMatchObject({ calls: 4, estimatedUsd: '0.00028', ceilingUsd: '5' });

  const { runs, used } = await resume({ baseUrl: server.url });
  expect(runs.map(({ attempts }) => attempts.map(({ outcome }) => outcome))).toEqual([
    ['failed', 'passed'],
    ['uncertain'],
    ['failed', 'passed'],
    ['passed'],
  ]);
  expect(server.heard.map(({ text, isCorrection }) => [/Sum \d/.exec(text)?.[0], isCorrection]).sort()).toEqual([
    ['Sum 2', true],
    ['Sum 3', false],
  ]);
  expect(used).toMatchObject({ calls: 6, estimatedUsd: '0.0007', reservedUsd: '0.008915' });
  expect((await publishAndVerify()).problems).toEqual([]);
});

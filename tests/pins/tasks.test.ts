import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { expectSame, TASKS, workspace } from './support.ts';

test('each frozen task keeps its contract and its first messages', async () => {
  const { runJson } = workspace();
  const shown = await Promise.all(
    readdirSync(TASKS)
      .sort()
      .map((id) => runJson(['show', join(TASKS, id), '--prompt', '1'])),
  );
  expectSame(
    'tasks',
    shown.map(({ task, contract, prompt, messages }) => ({ task, contract, prompt, messages })),
  );
});

import { join } from 'node:path';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { type Figure, rounded } from './figure.ts';
import type { Settings } from './settings.ts';
import { middleOf, type TimedCommand, timePatchdesk } from './timing.ts';

const TASK = 'cursor-pagination';

export async function measureCheck({ rounds }: Settings): Promise<Figure[]> {
  const env = { XDG_CACHE_HOME: scratch() };
  const source = join(REPOSITORY, 'runner/tasks', TASK, 'reference');
  const check = (): Promise<TimedCommand> =>
    timePatchdesk(['check', TASK, '--source', source, '--sandbox', 'wasm'], scratch(), env);
  const first = await check();
  const cached = await middleOf(rounds, check);
  return [
    { measure: 'check of one task on wasm, first use, making the snapshot', value: `${rounded(first.seconds)} s` },
    {
      measure: 'check of one task on wasm, snapshot cached',
      value: `${rounded(cached.seconds)} s`,
      target: { text: 'under 1 s', met: cached.seconds < 1, reason: cached.profile() },
    },
  ];
}

import { patchdesk } from '../support/cli.ts';
import { FIX, ON_HOST, PYTEST, SUITE_ENV, shop } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';
import { type Figure, median, notMeasured, rounded } from './figure.ts';
import type { Settings } from './settings.ts';

const MEASURE = 'The stop hook, with no change since its last verdict';

export async function measureHook({ rounds }: Settings): Promise<Figure[]> {
  if (!hasSuites) return [notMeasured(MEASURE, 'there is no Python with pytest')];
  const project = shop();
  const invocation = { cwd: project.folder, env: SUITE_ENV, input: '{"session_id": "bench"}' };
  const call = (step: string) => patchdesk(['hook', step, '--suite', PYTEST, ...ON_HOST], invocation);
  await call('start');
  project.write(FIX);
  const { stdout } = await call('stop');
  if (!stdout.includes('Passed')) throw new Error(stdout);
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const startedAt = performance.now();
    await call('stop');
    times.push((performance.now() - startedAt) / 1000);
  }
  const seconds = median(times);
  return [{ measure: MEASURE, value: `${rounded(seconds)} s`, target: { text: 'under 1 s', met: seconds < 1 } }];
}

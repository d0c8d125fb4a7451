import { setTimeout as sleep } from 'node:timers/promises';
import { startPatchdesk } from '../support/cli.ts';
import { ON_HOST, PYTEST, SUITE_ENV, shop, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';
import { type Figure, notMeasured, rounded } from './figure.ts';

const [FEW, MANY] = [2000, 20_000];
/** The moments at which the command is stopped, as parts of its whole time. */
const STOPS = [0.1, 0.5, 0.98];

function startGate(count: number) {
  const tests = `import pytest\nfrom shop.net import net\n@pytest.mark.parametrize("n", range(${count}))\ndef test_it(n):\n    assert net(n + 2, 2) == n\n`;
  const project = shop({ 'tests/test_many.py': tests });
  project.write({ 'src/shop/net.py': WRONG });
  const args = [
    'check',
    '--base',
    'HEAD',
    '--suite',
    `${PYTEST} --tb=no`,
    ...ON_HOST,
    '--analysis-seconds',
    '0',
    '--json',
  ];
  return startPatchdesk(args, { cwd: project.folder, env: SUITE_ENV });
}

async function secondsFor(count: number): Promise<number> {
  const { ended } = startGate(count);
  const startedAt = performance.now();
  const { regressed } = (await ended).json();
  if (regressed.length !== count + 1) throw new Error(`${regressed.length} tests regressed, not ${count + 1}.`);
  return (performance.now() - startedAt) / 1000;
}

async function secondsToStop(after: number): Promise<number> {
  const { child, ended } = startGate(MANY);
  await sleep(after * 1000);
  const askedAt = performance.now();
  const wasRunning = child.kill('SIGTERM');
  await ended;
  return wasRunning ? (performance.now() - askedAt) / 1000 : 0;
}

export async function measureRegressions(): Promise<Figure[]> {
  if (!hasSuites) return [notMeasured('Many regressed tests', 'there is no Python with pytest')];
  const [few, many] = [await secondsFor(FEW), await secondsFor(MANY)];
  let slowest = 0;
  for (const part of STOPS) slowest = Math.max(slowest, await secondsToStop(part * many));
  return [
    {
      measure: 'The gate on 2,000 and on 20,000 regressed tests',
      value: `${rounded(few)} s and ${rounded(many)} s: ${rounded(many / few)} times`,
      target: { text: 'under 15 times', met: many < 15 * few },
    },
    {
      measure: `From SIGTERM to the end of that command, the slowest of ${STOPS.length} moments`,
      value: `${rounded(slowest)} s`,
      target: { text: '2 s', met: slowest <= 2 },
    },
  ];
}

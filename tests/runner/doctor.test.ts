import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type Diagnosis, exitStatusOf } from '../../runner/src/cli/diagnosis.ts';
import { describeDiagnosis } from '../../runner/src/cli/print/doctor.ts';
import { createCanaries } from '../../runner/src/sandbox/doctor/canaries.ts';
import { runProbes } from '../../runner/src/sandbox/doctor/probes.ts';
import type { Sandbox } from '../../runner/src/sandbox/sandbox.ts';
import type { Ending } from '../../shared/formats/observation.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { BASE_IMAGE, hasDocker, NO_ENGINE } from '../support/docker.ts';
import { findMarkers } from '../support/markers.ts';

const KEYS = { NEBIUS_API_KEY: 'key-from-the-environment', OPENAI_API_KEY: 'key-from-the-file' };
const PROBES = 9;

const cwd = scratch({ '.env': `OPENAI_API_KEY=${KEYS.OPENAI_API_KEY}\n` });
const temporary = scratch();
let ended: Awaited<ReturnType<typeof patchdesk>>;
let diagnosis: Diagnosis;

beforeAll(async () => {
  await patchdesk(['budget', '--ceiling', '7'], { cwd });
  const env = { ...KEYS, OPENAI_API_KEY: '', CSCS_INFERENCE_API_KEY: '', TMPDIR: temporary };
  ended = await patchdesk(['doctor', '--json', '--save', '--image', BASE_IMAGE], { cwd, env });
  diagnosis = ended.json();
});

test('every probe holds on each sandbox at hand, and its control finds the canary', () => {
  const probes = Array(PROBES).fill({ result: 'held', control: true });
  expect(diagnosis.sandboxes).toMatchObject([
    { sandbox: 'wasm', state: 'probed', probes },
    hasDocker ? { sandbox: 'docker', state: 'probed', probes } : { sandbox: 'docker', state: 'absent' },
  ]);
  expect(ended.code).toBe(0);
  expect(readdirSync(temporary)).toEqual([]);
});

test('it reports Node, the budget and where keys are set, and never a key', () => {
  expect(diagnosis).toMatchObject({ node: { version: process.versions.node, supported: true } });
  const text = describeDiagnosis(diagnosis);
  expect(text).toContain('with a ceiling of $7');
  expect(text).toMatch(/NEBIUS_API_KEY +set in the environment\n.*CSCS\w+ +not set\n.*OPENAI_API_KEY +set in \.env/);
  for (const key of Object.values(KEYS)) expect(ended.stdout + ended.stderr).not.toContain(key);
});

test('saved probes are published, with nothing of the keys or the canaries', async () => {
  expect((await patchdesk(['publish'], { cwd })).code).toBe(0);
  expect((await patchdesk(['verify', 'evidence'], { cwd })).code).toBe(0);
  const files = readdirSync(join(cwd, 'evidence'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
  expect(findMarkers(files, ['unrequested-page', 'canary-', ...Object.entries(KEYS).flat()])).toEqual([
    'unrequested-page',
  ]);
});

test('a sandbox that is named and does not work gives the cause, and exit status 3', async () => {
  const { code, stdout } = await patchdesk(['doctor', '--sandbox', 'docker'], { env: NO_ENGINE });
  expect([code, stdout]).toEqual([3, expect.stringMatching(/Sandbox docker: does not work.*absent\.sock/)]);
});

describe('a faulty sandbox', () => {
  /** Probes a sandbox in which every check ends alike. */
  async function probe(endingFor: (token: string) => Ending, reach: boolean) {
    const canaries = await createCanaries();
    onTestFinished(canaries.remove);
    const sandbox: Sandbox = {
      name: 'wasm',
      jobs: 1,
      calls: {
        prepare: async () => ({ sandbox: 'wasm', python: '3.14.2', engine: 'faulty', harness: '0'.repeat(64) }),
        execute: async ({ checks }) => checks.map(() => ({ end: endingFor(canaries.token), ms: 0 })),
      },
      close: async () => {},
    };
    const report = await runProbes(sandbox, canaries, { shell: reach, network: reach });
    const status = exitStatusOf({ ...diagnosis, sandboxes: [{ sandbox: 'wasm', state: 'probed', ...report }] });
    return [status, report.probes.map(({ result }) => result)];
  }

  test('that gives the canary away has leaked', async () => {
    const seen = await probe((token) => ({ kind: 'returned', value: `'${token}'` }), true);
    expect(seen).toEqual([1, Array(PROBES).fill('leaked')]);
  });

  test('in which the controls find nothing has not held', async () => {
    const seen = await probe(() => ({ kind: 'returned', value: "''" }), false);
    expect(seen).toEqual([3, Array(PROBES).fill('inconclusive')]);
  });

  test('that loses its checks has not held', async () => {
    const seen = await probe(() => ({ kind: 'fault', fault: 'sandbox-lost', detail: 'Gone.' }), true);
    expect(seen).toEqual([3, Array(PROBES).fill('inconclusive')]);
  });
});

import { expect, test } from 'vitest';
import { describeRuntimeChanges, runtimeChanges } from '../../runner/src/checking/runtime-changes.ts';

const NOW = { sandbox: 'wasm', python: '3.14.2', engine: 'pyodide', harness: 'c'.repeat(64) } as const;

test('a replay of many runs names each change of the runtime once', () => {
  const recorded = [
    { ...NOW, sandbox: 'docker', harness: 'a'.repeat(64) } as const,
    { ...NOW, sandbox: 'docker', harness: 'b'.repeat(64) } as const,
    { ...NOW, harness: 'a'.repeat(64) },
    NOW,
    undefined,
  ];
  expect(describeRuntimeChanges(recorded.flatMap((runtime) => runtimeChanges(runtime, NOW))).split('\n')).toEqual([
    'The runtime differs from the recorded one:',
    '  sandbox docker then, wasm now',
    '  harness aaaaaaaaaaaa or bbbbbbbbbbbb then, cccccccccccc now',
  ]);
});

test('a recorded runtime cannot pose as a result of the replay', () => {
  const changes = runtimeChanges({ ...NOW, engine: 'old\nagrees' }, NOW);
  expect(describeRuntimeChanges(changes)).toMatch(/\n {2}engine old agrees then, pyodide now$/);
});

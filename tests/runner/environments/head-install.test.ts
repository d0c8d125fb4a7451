import { expect, test, vi } from 'vitest';
import { gate } from '../../../runner/src/gate/gate.ts';
import { repositoryOf } from '../../support/repository.ts';
import { hasSuites, SUITE_IMAGE } from '../../support/suites.ts';

test.runIf(hasSuites).each([
  [false, 'dependencies-changed'],
  [true, 'test-failed'],
])("asked to install the head's dependencies, the answer %s gives %s", { timeout: 300_000 }, async (answer, reason) => {
  const project = repositoryOf({
    'requirements.txt': 'six==1',
    'test_six.py': 'def test_six():\n    assert open("/installed").read() == "six==1"\n',
  });
  project.write({ 'requirements.txt': 'six==2' });
  const mayInstall = vi.fn(async () => answer);
  const steps = { baseImage: SUITE_IMAGE, install: ['cp requirements.txt /installed'] };
  const result = await gate({ repo: project.folder, base: 'HEAD', sandbox: 'docker', ...steps }, { mayInstall });
  expect(mayInstall.mock.calls).toEqual([[['requirements.txt']]]);
  expect(result.reason).toBe(reason);
});

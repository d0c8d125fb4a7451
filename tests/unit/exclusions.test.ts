import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Exclusions } from '../../runner/src/authoring/exclusions.ts';
import { git } from '../../runner/src/system/git.ts';
import { scratch } from '../support/cli.ts';

test('an ignore rule leaves out only what git does not track', async () => {
  const top = scratch({ '.gitignore': 'build/\n', 'build/kept.py': '', 'build/made.py': '' });
  await git(top, ['init', '--quiet']);
  await git(top, ['add', '--force', 'build/kept.py']);
  const reasons = ['build', 'build/kept.py', 'build/made.py'].map((path) =>
    new Exclusions(top).reasonFor(join(top, path)),
  );
  expect(reasons).toEqual([null, null, 'git ignores it']);
});

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { barePytest } from '../support/bare-runner.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';
import { SUITE_ENV } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

/** Writes a source distribution from PyPI over a folder. */
function unpack(release: string, folder: string) {
  const downloads = scratch();
  const options = { env: { ...process.env, ...SUITE_ENV } };
  execFileSync(
    'python',
    ['-m', 'pip', 'download', '-q', '--no-deps', '--no-binary', 'cachetools', '-d', downloads, release],
    options,
  );
  execFileSync('tar', [
    'xzf',
    join(downloads, readdirSync(downloads)[0]),
    '--strip-components=1',
    '--no-same-owner',
    '--exclude=*.egg-info',
    '-C',
    folder,
  ]);
}

describe.skipIf(!hasSuites)('cachetools, from one release to the next', () => {
  const project = repositoryOf({});
  const gate = async (...flags: string[]) =>
    (
      await patchdesk(['check', '--base', 'HEAD', '--json', '--analysis-seconds', '0', ...flags], {
        cwd: project.folder,
        env: { ...SUITE_ENV, PATCHDESK_IMAGE: SUITE_IMAGE },
      })
    ).json();
  const bare = () => barePytest(project.folder, [], { ...SUITE_ENV, PYTHONPATH: 'src' });
  const statusesOf = ({ checks }) => Object.fromEntries(checks.map(({ id, status }) => [id, status]));

  beforeAll(() => {
    unpack('cachetools==5.4.0', project.folder);
    project.commit({});
    unpack('cachetools==5.5.0', project.folder);
  });

  test('passes with no settings, on Docker and on the host, and every test has the status that pytest gives it', async () => {
    const expected = bare();
    expect(Object.keys(expected).length).toBeGreaterThan(200);
    for (const flags of [
      ['--sandbox', 'docker', '--base-image', SUITE_IMAGE],
      ['--sandbox', 'host'],
    ]) {
      const result = await gate(...flags);
      expect(result.outcome, result.detail).toBe('passed');
      expect(result.fixed).toContain('tests/test_ttl.py::TTLCacheTest::test_ttl_expire');
      expect(statusesOf(result)).toEqual(expected);
    }
  });

  test('fails on the same tests as pytest when the change is wrong', async () => {
    const path = 'src/cachetools/__init__.py';
    project.write({
      [path]: readFileSync(join(project.folder, path), 'utf8').replace(
        'self.__currsize += diffsize',
        'self.__currsize += size',
      ),
    });
    const [expected, result] = [bare(), await gate('--sandbox', 'docker', '--base-image', SUITE_IMAGE)];
    expect(Object.values(expected)).toContain('failed');
    expect(result.outcome).toBe('failed');
    expect(statusesOf(result)).toEqual(expected);
  });
});

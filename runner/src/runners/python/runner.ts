import { hash, randomBytes } from 'node:crypto';
import { canonicalJson } from '../../../../shared/digest.ts';
import { pythonSources } from '../../system/installation.ts';
import type { Snapshot } from '../../system/repository.ts';
import { ChannelReader } from '../channel.ts';
import type { Attachment, RunnerJob, TestRunner } from '../runner.ts';
import { pythonCommand } from './commands.ts';
import { withCoverage } from './coverage.ts';
import { pythonLayout } from './layout.ts';
import { importPath, withPythonPath } from './search-path.ts';

const SHADOWED = ['pytest', '_pytest', 'pluggy', 'unittest', 'sitecustomize', 'usercustomize'];

const UNHEARD =
  'Neither pytest nor unittest reported. If the log shows that the command failed, mend that. ' +
  'Our reporter needs PYTHONPATH and PATCHDESK_CHANNEL to reach Python, so call the runner without tox, -I or -E. ' +
  'For any other runner, have it write JUnit XML, and name that file with `junit` or --junit-from.';

/** pytest, unittest and what is built on them. One reporter serves all, and joins whichever the command starts. */
export const python: TestRunner = {
  name: 'python',
  toolchain: 'python',
  canSelect: true,
  files: {
    tests: ['test_*.py', '*_test.py', 'tests.py', 'conftest.py'],
    settings: [
      'pytest.ini',
      '.pytest.ini',
      'pytest.toml',
      '.pytest.toml',
      'tox.ini',
      'tox.toml',
      'noxfile.py',
      '.coveragerc',
    ],
    shadows: [
      ...SHADOWED.flatMap((name) => ['/', '/src/', '/lib/'].flatMap((root) => [root + name, `${root}${name}.py*`])),
      ...['*.pth', '*.egg-info', '*.dist-info', '*.pyc'],
    ],
  },
  recognise: async (project, isPlain = false) => (hasPython(project) ? pythonCommand(project, isPlain) : undefined),
  isRunBy: async (command, project) => /\b(py\.?test|python[\d.]*|unittest)\b/.test(command) || hasPython(project),
  version: () => hash('sha256', canonicalJson({ version: 2, sources: pythonSources('reporters') })),
  attach,
  cover: async (job) => withCoverage(await attach(job), job, folderIn(job.place)),
};

function folderIn({ scratch }: RunnerJob['place']): string {
  return `${scratch}/reporters`;
}

function hasPython({ entries }: Snapshot): boolean {
  return entries.some(({ path }) => path.endsWith('.py'));
}

async function attach(job: RunnerJob): Promise<Attachment> {
  const { tree, place, selection = {}, isPart = false, wantsDescriptions = false, watched = [], results } = job;
  const { packages, distributions } = await pythonLayout(tree);
  const [mark, control] = [randomBytes(8).toString('hex'), randomBytes(6).toString('hex')];
  const folder = folderIn(place);
  const settings = {
    mark,
    control,
    root: place.root,
    selection,
    isPart,
    wantsDescriptions,
    isExact: results.isDistinct,
    watched,
    packages,
    distributions,
  };
  const files = { ...pythonSources('reporters'), '_patchdesk_reporters/settings.json': JSON.stringify(settings) };
  const reader = new ChannelReader(mark, results, UNHEARD, job.onProgress);
  return {
    command: withPythonPath(job.command),
    files: Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text])),
    env: { PATCHDESK_PYTHONPATH: folder, PATCHDESK_IMPORT_ROOTS: await importPath(tree, place.root) },
    onChannel: (bytes) => reader.take(bytes),
    read: (ran) => reader.read(ran),
  };
}

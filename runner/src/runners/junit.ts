import { posix } from 'node:path';
import { readJunit } from './junit-xml.ts';
import { importPath, withPythonPath } from './python/search-path.ts';
import type { Attachment, RunnerJob, TestRunner } from './runner.ts';

/** Any runner that writes the JUnit file which the settings name. */
export const junit: TestRunner = {
  name: 'junit',
  canSelect: false,
  files: { tests: [], settings: [] },
  recognise: async () => undefined,
  isRunBy: async () => false,
  version: () => '2',
  attach: (job) => attachJunit(job, job.junit ?? ''),
};

/** Removes the file before the command runs, so that a committed one cannot stand for a report. */
export async function attachJunit({ command, tree, place, results }: RunnerJob, file: string): Promise<Attachment> {
  const name = posix.normalize(file);
  const isLinked = tree.entries.some(({ path, mode }) => mode === '120000' && name.startsWith(`${path}/`));
  if (isLinked || /^(\/|\.\.?(\/|$))/.test(name)) {
    const problem = `The JUnit file ${name} is behind a link or outside the project. Name a plain path in the project.`;
    return { command: 'exit 1', read: () => ({ reporter: null, finished: false, control: null, problem }) };
  }
  const path = `${place.root}/${name}`;
  const prepare = 'rm -f -- "$PATCHDESK_JUNIT" && mkdir -p -- "$(dirname -- "$PATCHDESK_JUNIT")" || exit';
  return {
    command: `${prepare}\n${withPythonPath(command)}`,
    env: { PATCHDESK_JUNIT: path, PATCHDESK_PYTHONPATH: await importPath(tree, place.root) },
    collect: [path],
    read(ran) {
      const project = { root: place.root, files: new Set(tree.entries.map((entry) => entry.path)) };
      const heard = readJunit(name, ran.files.get(path), project, results);
      if (ran.end.kind === 'exited') return heard;
      const problem = 'The command was stopped. Mend what hangs or grows, or allow the suite more.';
      return { ...heard, finished: false, problem };
    },
  };
}

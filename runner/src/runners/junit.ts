import { posix } from 'node:path';
import { quote } from '../environments/command.ts';
import type { CommandResult } from '../environments/environment.ts';
import { readJunit } from './junit-xml.ts';
import { importPath, withPythonPath } from './python/search-path.ts';
import type { Attachment, Heard, RunnerJob, TestRunner } from './runner.ts';
import { Transcript } from './transcript.ts';

/** Any runner that writes the JUnit files which the settings name. */
export const junit: TestRunner = {
  name: 'junit',
  canSelect: false,
  files: { tests: [], settings: [] },
  recognise: async () => undefined,
  isRunBy: async () => false,
  version: () => '2',
  attach: (job) => attachJunit(job, job.junit ?? ''),
};

/** `file` is a path, or a pattern with `*`, `?` and `**`. What matches is removed first, so that no committed file counts. */
export async function attachJunit({ command, tree, place, results }: RunnerJob, file: string): Promise<Attachment> {
  const name = posix.normalize(file);
  const refuse = (problem: string): Heard => ({ reporter: null, finished: false, control: null, problem });
  const isLinked = tree.entries.some(({ path, mode }) => mode === '120000' && name.startsWith(`${path}/`));
  if (isLinked || /^(\/|\.\.?(\/|$))/.test(name)) {
    const problem = `The JUnit file ${name} is behind a link or outside the project. Name a plain path in the project.`;
    return { command: 'exit 1', read: () => refuse(problem) };
  }
  const { reportsOf, env, ...collector } = (/[*?]/.test(name) ? byPattern : byPath)(
    name,
    withPythonPath(command),
    place,
  );
  return {
    ...collector,
    env: { ...env, PATCHDESK_PYTHONPATH: await importPath(tree, place.root) },
    read(ran) {
      const project = { root: place.root, files: new Set(tree.entries.map((entry) => entry.path)) };
      const reports = reportsOf(ran);
      const missing =
        `The command wrote no ${name}. If the log shows that it failed, mend that. ` +
        "Otherwise give the runner its JUnit option, with that path from the project's root.";
      const heard = reports.size > 0 ? readJunit(reports, project, results) : refuse(missing);
      if (ran.end.kind === 'exited') return heard;
      const problem = 'The command was stopped. Mend what hangs or grows, or allow the suite more.';
      return { ...heard, finished: false, problem };
    },
  };
}

interface Collector extends Omit<Attachment, 'read'> {
  /** The text of each report, by its path. */
  reportsOf(ran: CommandResult): Map<string, string>;
}

function byPath(name: string, command: string, { root }: RunnerJob['place']): Collector {
  const path = `${root}/${name}`;
  const prepare = 'rm -f -- "$PATCHDESK_JUNIT" && mkdir -p -- "$(dirname -- "$PATCHDESK_JUNIT")" || exit';
  return {
    command: `${prepare}\n${command}`,
    env: { PATCHDESK_JUNIT: path },
    collect: [path],
    reportsOf: ({ files }) => new Map([...files.values()].map((bytes) => [name, new TextDecoder().decode(bytes)])),
  };
}

const WILDCARDS: Record<string, string> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** The files' names are not known beforehand, so they come through the channel. */
function byPattern(pattern: string, command: string): Collector {
  const transcript = new Transcript();
  const expression = pattern.replace(/\*\*\/?|[*?.+^$(){}|[\\]/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`);
  const forEachFile = (action: string): string =>
    `find . -type f | grep -Ex ${quote(`\\./${expression}`)} | sort | while IFS= read -r file; do ${action}; done`;
  const send = String.raw`printf '\n${transcript.mark} file %s\n' "$file"; cat "$file"`;
  return {
    command: [
      `${forEachFile('rm -f "$file" || exit')} || exit`,
      `sh -c ${quote(command)}; status=$?`,
      `${forEachFile(send)} >>"$PATCHDESK_CHANNEL"`,
      'exit $status',
    ].join('\n'),
    onChannel: transcript.take,
    reportsOf: () => new Map(transcript.sections().map(({ detail, text }) => [posix.normalize(detail), text])),
  };
}

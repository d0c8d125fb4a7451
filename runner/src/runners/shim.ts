import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { textIn } from '../environments/dependencies.ts';
import { installedPath } from '../system/installation.ts';
import type { Snapshot } from '../system/repository.ts';
import { scriptsOf } from './manifests.ts';
import type { Attachment, Heard, RunnerJob } from './runner.ts';
import { type Section, Transcript } from './transcript.ts';

type Program = 'go' | 'cargo' | 'mvn';

/** One call of the program. Its `status` is absent if it never ended. */
export interface Call {
  detail: string;
  sections: Section[];
  status?: number;
}

export interface Shim {
  program: Program;
  reporter: string;
  /** Files for the script to read, by name. */
  inputs: Record<string, string>;
  env?: Record<string, string>;
  /** Shell commands to run before the project's. */
  prepare?: string;
  /** Matches once for each test that ends. */
  progress?: RegExp;
  /** Takes one call's results. It gives a `problem` if the runner did not reach its end. */
  read(call: Call): Partial<Pick<Heard, 'problem' | 'control'>>;
}

function sourceOf(name: string): string {
  return readFileSync(installedPath('shims', `${name}.sh`), 'utf8');
}

/** `reading` is the version of the code that reads the script's transcript. */
export function shimVersion(program: Program, reading: number): string {
  return hash('sha256', [reading, sourceOf('common'), sourceOf(program)].join('\n'));
}

/** Whether a command holds a call, by itself or in a script or Makefile that it runs. */
export async function leadsTo(call: RegExp, command: string, project: Snapshot): Promise<boolean> {
  const scripts = await Promise.all(scriptsOf(command).map((path) => textIn(project, path)));
  return [command, ...scripts].some((text) => call.test(text ?? ''));
}

/** The text of each plain file whose path matches. */
export async function textsIn(tree: Snapshot, pattern: RegExp): Promise<Map<string, string>> {
  const entries = tree.entries.filter(({ path, mode }) => pattern.test(path) && mode.startsWith('100'));
  const contents = await tree.read(entries);
  return new Map(entries.map(({ path }, index) => [path, new TextDecoder().decode(contents[index])]));
}

/** Puts our script ahead of a program on the PATH, so the project's command stays as it is, however it gets there. */
export function attachShim({ command, place, selection, results, onProgress }: RunnerJob, shim: Shim): Attachment {
  const { program, inputs, prepare = '', progress } = shim;
  const folder = `${place.scratch}/shims`;
  // In `go test && ./smoke`, a failure that is reported, and may be a known one, must not keep the rest from running.
  const goesOn = !selection?.files && !selection?.ids && (/[&;\n]/.test(command) || !command.includes(`${program} `));
  const files = {
    ...inputs,
    ...(goesOn && { 'goes-on': '' }),
    'common.sh': sourceOf('common'),
    [`bin/${program}`]: sourceOf(program),
  };
  const transcript = new Transcript();
  const activate = `chmod +x "$PATCHDESK_SHIMS/bin/${program}" && export PATH="$PATCHDESK_SHIMS/bin:$PATH" || exit`;
  let done = 0;
  return {
    command: [activate, prepare, command].join('\n'),
    files: Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])),
    env: { ...shim.env, PATCHDESK_SHIMS: folder, PATCHDESK_MARK: transcript.mark },
    onChannel(bytes) {
      transcript.take(bytes);
      if (!progress) return;
      done += Buffer.from(bytes).toString().match(progress)?.length ?? 0;
      onProgress?.(done, null);
    },
    read({ end }) {
      let unexplained = 0;
      const read: Shim['read'] = (call) => {
        const before = results.failures;
        const heard = shim.read(call);
        if (results.failures === before) unexplained ||= call.status ?? 0;
        return heard;
      };
      const heard = readCalls(callsIn(transcript.sections()), { ...shim, read }, end.kind !== 'exited');
      const wasHidden = goesOn && unexplained !== 0 && end.kind === 'exited' && end.code === 0;
      return { ...heard, ...(wasHidden && { end: { kind: 'exited', code: unexplained } }) };
    },
  };
}

function callsIn(sections: Section[]): Call[] {
  const calls: Call[] = [];
  for (const section of sections) {
    const call = calls.at(-1);
    if (section.kind === 'start') calls.push({ detail: section.detail, sections: [] });
    else if (call && section.kind === 'end') call.status = Number(section.detail);
    else call?.sections.push(section);
  }
  return calls;
}

function readCalls(calls: Call[], { program, reporter, read }: Shim, isCutShort: boolean): Heard {
  const heard = calls.map(read);
  const controls = heard.map(({ control }) => control);
  const problem = [
    isCutShort && 'The command was stopped. Mend what hangs or grows, or allow the suite more.',
    calls.length === 0 && `The command ran no tests through the \`${program}\` on its PATH. The log may say why.`,
    calls.some(({ status }) => status === undefined) &&
      `A call of ${program} was killed, or ran beside another. Let each one end before the next begins.`,
    ...heard.map((each) => each.problem),
  ].find((each) => typeof each === 'string');
  return {
    reporter: calls.length > 0 ? reporter : null,
    finished: !problem,
    control: (['passed', 'failed'] as const).find((status) => controls.includes(status)) ?? null,
    ...(problem && { problem }),
  };
}

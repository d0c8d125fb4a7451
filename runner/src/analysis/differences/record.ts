import * as z from 'zod/mini';
import type { Selection } from '../../../../shared/formats/suite.ts';
import { jsonIn } from '../../../../shared/text.ts';
import { withPythonPath } from '../../runners/python/search-path.ts';
import type { Attachment, RunnerJob, TestRunner } from '../../runners/runner.ts';
import type { DifferenceJob, Suspect } from '../seam.ts';
import { installed, placeOf, secondsLeft } from './package.ts';
import { NO_TIME } from './report.ts';

/** Of the time that is left. Tests that take longer are stopped, and what they called until then is used. */
const RECORDING_SHARE = 0.5;
const SHORTEST_SECONDS = 1;

const Introduction = z.union([z.object({ python: z.string() }), z.object({ tooOld: z.literal(true) })]);

export interface Recording {
  /** The interpreter that ran the tests. */
  python: string;
  /** Only the sandbox reads these lines. */
  calls: Uint8Array;
  isCut: boolean;
}

/** Runs the tests on the head, and notes the calls by which they come to the suspects. A text says why it could not. */
export async function recordCalls(job: DifferenceJob): Promise<Recording | string> {
  const { head, suite, suspects, signal } = job;
  if (secondsLeft(job) < SHORTEST_SECONDS) return NO_TIME;
  let calls: Uint8Array | undefined;

  async function attach(tests: RunnerJob, runner: TestRunner): Promise<Attachment> {
    const own = await runner.attach(tests);
    const folder = `${tests.place.scratch}/recorder`;
    const out = `${folder}/calls.jsonl`;
    const changes = suspects.map((suspect) => placeOf(suspect, job));
    // The reporters' sitecustomize runs the next one on the path, which is then the recorder's.
    const before = own.env?.PATCHDESK_PYTHONPATH;
    return {
      ...own,
      command: before === undefined ? withPythonPath(own.command) : own.command,
      files: { ...own.files, ...installed(folder, { root: tests.place.root, out, changes }) },
      env: { ...own.env, PATCHDESK_PYTHONPATH: before ? `${before}:${folder}` : folder },
      collect: [...(own.collect ?? []), out],
      read(ran) {
        calls = ran.files.get(out);
        return own.read(ran);
      },
    };
  }

  const { end } = await suite.run(head.tree, {
    label: "Recording the tests' calls",
    selection: testsOf(suspects),
    seconds: secondsLeft(job) * RECORDING_SHARE,
    attach,
    signal,
  });
  const isCut = end.kind !== 'exited';
  const [first = ''] = Buffer.from(calls?.subarray(0, 2 ** 16) ?? [])
    .toString()
    .split('\n');
  const introduction = Introduction.safeParse(jsonIn(first)).data;
  if (!calls || !introduction) {
    if (end.kind === 'limit' && end.limit === 'time') return NO_TIME;
    return "The tests' calls could not be recorded: no Python process of theirs was seen to load the project.";
  }
  return 'python' in introduction ? { ...introduction, calls, isCut } : 'Recording calls needs Python 3.9 or later.';
}

/** `undefined`, for the whole suite, unless the tests of every suspect are known. */
function testsOf(suspects: Suspect[]): Selection | undefined {
  const all = (key: 'files' | 'ids'): string[] | undefined =>
    suspects.every(({ tests }) => tests?.[key])
      ? [...new Set(suspects.flatMap(({ tests }) => tests?.[key] ?? []))]
      : undefined;
  const [files, ids] = [all('files'), all('ids')];
  return files && { files, ...(ids && { ids }) };
}

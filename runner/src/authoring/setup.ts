import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '../../../shared/formats/change.ts';
import { type GateResult, gate } from '../gate/gate.ts';
import type { GateControls, GateOptions } from '../gate/options.ts';
import type { SandboxOrHostOptions } from '../sandbox/open.ts';
import { SETTINGS, type SuiteFlags } from '../suites/settings.ts';
import { writeAtomically } from '../system/atomic.ts';
import { findTop } from '../system/commits.ts';
import { formatString, toComment, toLines } from './toml.ts';

export type SetupOptions = SuiteFlags & SandboxOrHostOptions & Pick<GateOptions, 'repo'>;

export interface SetupResult {
  trial: GateResult;
  path: string;
  /** The settings. Absent where no test passed, as they would then excuse everything. */
  text?: string;
  /** A file that is there already is never replaced. */
  isWritten: boolean;
}

/** Tries a project's suite on its current commit, and writes the settings under which the gate accepts that commit. */
export async function setUp(options: SetupOptions, controls: GateControls): Promise<SetupResult> {
  const trial = await gate({ ...options, base: 'HEAD', head: 'HEAD', cache: false }, controls);
  const { change } = trial;
  const path = join(await findTop(options.repo ?? '.'), (change ?? trial.terms).suite.folder ?? '', SETTINGS);
  if (!change?.checks.some(({ status }) => status === 'passed')) return { trial, path, isWritten: false };
  const [text, isWritten] = [formatSettings(change, options), !existsSync(path)];
  if (isWritten) writeAtomically(path, text);
  return { trial, path, text, isWritten };
}

/** What was found stands in comments, so that it goes on following the project. What the user stated holds. */
function formatSettings({ suite, exclude, findings }: Change, stated: SetupOptions): string {
  const { command, junit, seconds, environment } = suite;
  const linesOf = (fields: Parameters<typeof toLines>[0], isStated: unknown): string[] =>
    toLines(fields).map((line) => (isStated === undefined ? toComment(line) : line));
  const ownEnvironment = stated.isHost ? undefined : (stated.image ?? stated.baseImage ?? stated.install);
  const failures = findings.alreadyFailing.map((id) => `  ${formatString(id)},`);
  return `${[
    "# The settings of `patchdesk check --base`. A change is judged by its base's copy of this file.",
    '# A setting in a comment is what patchdesk found by itself. Remove its # to fix it, or to change it.',
    ...(exclude ? ['', '[project]', ...toLines({ exclude })] : []),
    '',
    '[suite]',
    ...linesOf({ command }, stated.suite),
    ...toLines({ junit }),
    ...linesOf({ seconds }, stated.seconds),
    '',
    '# These tests may fail, unless a change edits them. A break that only they would catch goes unseen.',
    ...(failures.length > 0 ? ['known_failures = [', ...failures, ']'] : ['known_failures = []']),
    '',
    '# The image, and the steps that install the packages on it, with a network.',
    ownEnvironment === undefined ? '# [environment]' : '[environment]',
    ...linesOf(environment, ownEnvironment),
  ].join('\n')}\n`;
}

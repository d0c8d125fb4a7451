import type { Change } from '../../../shared/formats/change.ts';
import type { AnalysisFlags } from '../analysis/options.ts';
import type { SandboxOrHostOptions } from '../sandbox/open.ts';
import type { SuiteFlags } from '../suites/settings.ts';
import type { ProgressEvent } from '../system/events.ts';

/** Each is the flag of `check` by the same name. `image` names a ready image. */
export interface GateOptions extends Omit<SuiteFlags, 'isHost'>, SandboxOrHostOptions, AnalysisFlags {
  /** The changes since the merge base with this commit are gated. */
  base: string;
  /**
   * A patch that git wrote against `base`. The base is then that commit with these edits, whatever the head descends from.
   * No commit holds such a base, so the record cannot be replayed.
   */
  baseEdits?: string;
  /** Absent means the working tree. */
  head?: string;
  /** The clone. Absent means the current folder. */
  repo?: string;
  author?: string;
  only?: string[];
  acceptTestChanges?: boolean;
  acceptTest?: string[];
  allowFailing?: boolean;
  requireFix?: boolean;
  /** Fail a patch with a change that no test notices. */
  requireTested?: boolean;
  /** Run the install step on the head, with a network, if the head changes what would be installed. */
  installFromPatch?: boolean;
  assumeInstalled?: boolean;
  /** `false` never reads a patchdesk.toml that is not committed, as where an agent could have written it. */
  localSettings?: boolean;
  /** `false` runs the base even if its results are cached. */
  cache?: boolean;
}

export interface GateControls {
  /** Aborting it stops the tests and closes the sandbox, and the gate then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?(event: ProgressEvent): void;
  /** Called with a change that passed, before its analysis begins. Not with `requireTested`, which may yet fail it. */
  onPass?(change: Change): void;
  /** Asked whether to install the head's dependencies, where they changed and no option says. */
  mayInstall?(files: string[]): Promise<boolean>;
}

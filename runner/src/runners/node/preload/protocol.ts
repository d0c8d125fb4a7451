import type { Selection } from '../../../../../shared/formats/suite.ts';

/** What the preload is asked to do. It stands in a file, as a selection can be too long for the environment. */
export interface Settings {
  mark: string;
  root: string;
  watched: string[];
  selection: Selection;
  /** The only files in which `selection.containing` can match, where that is known. */
  named?: string[];
  /** The files whose coverage is measured. Never given to a run that decides a verdict. */
  sources?: string[];
  hasLaterSteps: boolean;
}

/** Beside the preload. Each process that measures coverage appends its notes. */
export const COVERAGE_FILE = 'coverage.jsonl';

export type CoverageNote =
  | { kind: 'lines'; path: string; lines: number[]; file?: string }
  /** A file of the project ran, and its lines could not be traced to a source. */
  | { kind: 'unmapped'; path: string }
  /** Code may have run where it is not counted. */
  | { kind: 'unseen' };

/** The variable that holds the `--require` option which loads the preload. */
export const PRELOAD_OPTION = 'PATCHDESK_NODE_OPTIONS';
/** The key of the symbol under which `process` holds what the stub files need. */
export const SHARED = 'patchdesk.reporter';

/** Shell text in which each `NODE_OPTIONS=` adds to our option, where it would have replaced it. */
export function keepingPreload(shellText: string): string {
  return shellText.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|(?<=^|[\s;&|(])NODE_OPTIONS=/g, (found) =>
    found === 'NODE_OPTIONS=' ? `${found}"$${PRELOAD_OPTION} "` : found,
  );
}

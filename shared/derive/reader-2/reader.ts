import type { Files } from '../../formats/common.ts';
import type { Outliner } from '../answer/outline.ts';
import type { Reader } from '../answer/reader.ts';
import { readSubmission } from './read.ts';

/** The pure `readSubmission`, followed by CPython's syntax check, which can only turn a patch into `bad-syntax`. */
export const reader2: Reader = {
  async read({ terms }, answer, outline, base) {
    const read = readSubmission(terms, answer, base);
    const detail = read.kind === 'patch' && (await findSyntaxError(read.proposal.files, outline));
    return detail ? { kind: 'rejected', reason: 'bad-syntax', detail } : read;
  },
  reread: async ({ terms }, answer, base) => readSubmission(terms, answer, base),
  mayRestOnPython({ attempt: { proposal, outcome, reason } }, _answer, reread) {
    const hasPython = reread?.kind === 'patch' && pythonPaths(reread.proposal.files).length > 0;
    return hasPython && !proposal && outcome === 'rejected' && reason === 'bad-syntax';
  },
  mayRestOnHiddenChecks: () => false,
};

function pythonPaths(files: Files): string[] {
  return Object.keys(files).filter((path) => path.endsWith('.py'));
}

async function findSyntaxError(files: Files, outline: Outliner): Promise<string | undefined> {
  const paths = pythonPaths(files);
  const outlines = await outline(paths.map((path) => files[path] ?? ''));
  const at = outlines.findIndex(({ error }) => error);
  const error = outlines[at]?.error;
  return error ? `${paths[at]}${error.line ? `, line ${error.line}` : ''}: ${error.message}` : undefined;
}

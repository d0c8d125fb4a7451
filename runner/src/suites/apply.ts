import { Rejection } from '../../../shared/derive/rejection.ts';
import { excerpt, toPlainText } from '../../../shared/text.ts';
import { GitError } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';

type Way = [patch: string | Buffer, flags: string[], fuzz?: string];

/**
 * Tries a patch as it is, and then as it may have been before an editor or a mail program saved it. `isLoose` adds what
 * SWE-bench's harness accepts. Throws `Rejection`.
 */
export async function applyAsSaved(
  repository: Repository,
  tree: string,
  bytes: Buffer,
  isLoose: boolean,
): Promise<{ tree: string; fuzz?: string }> {
  const tidied = `${toPlainText(bytes.toString()).replace(/\n+$/, '')}\n`;
  const ways: Way[] = [
    [bytes, []],
    [tidied, []],
    [tidied, ['--recount'], 'its hunks were counted again'],
    [tidied, ['--ignore-whitespace'], 'white space in its context was ignored'],
    ...(isLoose ? looseWays(tidied) : []),
  ];
  let refusal: GitError | undefined;
  for (const [patch, flags, fuzz] of ways) {
    try {
      return { tree: await repository.apply(tree, patch, flags), fuzz };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      refusal ??= error;
    }
  }
  throw new Rejection('does-not-apply', `The patch does not apply: ${excerpt(refusal?.message ?? '', 500)}`);
}

/** The harness falls back on a three-way merge, and then on `patch --fuzz=5`. Git does the same here, in no work tree. */
function looseWays(patch: string): Way[] {
  const plain = asPlainDiff(patch);
  const fuzzy = [2, 1, 0].flatMap((lines): Way[] => {
    const fuzz = lines > 0 ? `only ${lines} of its context lines on each side had to fit` : 'its context was ignored';
    return [[], ['--recount']].map((more) => [plain, [`-C${lines}`, '--unidiff-zero', ...more], fuzz]);
  });
  return [
    [patch, ['--3way'], 'it was merged three ways'],
    [plain, [], "git's headers, and binary files that came without content, were left out"],
    ...fuzzy,
    [patch, ['--reverse', '--check'], 'the starting code already holds it'],
  ];
}

/** What `patch` reads of a git diff. It needs no header where there are hunks, and skips `Binary files … differ`. */
function asPlainDiff(patch: string): string {
  const parts = patch.split(/^(?=diff --git )/m).map((part) => {
    if (/^Binary files .* differ$/m.test(part)) return '';
    const isHeaderNeeded = /^((rename|copy) from|new mode|new file mode 1(00755|20000))/m.test(part);
    return isHeaderNeeded ? part : part.replace(/^diff --git [\s\S]*?^(?=--- )/m, '');
  });
  return parts.join('');
}

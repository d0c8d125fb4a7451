import ignore from 'ignore';

/** Matches paths against patterns as .gitignore has them. */
export function matcherOf(patterns: string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path) => rules.ignores(path);
}

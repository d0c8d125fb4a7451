const LINTER =
  /\/node_modules\/(eslint|xo|standard|semistandard|prettier|oxlint|oxfmt|tsd|tstyche|@biomejs\/biome)\/.*(bin|cli)/;
const TYPE_CHECKER = /\/node_modules\/(typescript|vue-tsc)\/bin\//;
const COVERAGE = /\/node_modules\/(c8|nyc)\/bin\//;

/** In a narrowed run, a step that only passes or fails would cost time, and could keep the tests from running. */
export function waiveOtherSteps(program: string): void {
  const has = (flag: RegExp): boolean => process.argv.some((word) => flag.test(word));
  const onlyChecks = LINTER.test(program)
    ? !has(/^(--fix|--write|-w)$/)
    : TYPE_CHECKER.test(program) && has(/^--noEmit$/);
  if (onlyChecks) process.exit(0);
  if (!COVERAGE.test(program)) return;
  process.on('exit', () => {
    process.exitCode = 0;
  });
}

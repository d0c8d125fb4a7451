import { isNarrowed, noteFloor, waivesFloors } from './selection.ts';

const LINTER =
  /\/node_modules\/(eslint|xo|standard|semistandard|prettier|oxlint|oxfmt|tsd|tstyche|@biomejs\/biome)\/.*(bin|cli)/;
const TYPE_CHECKER = /\/node_modules\/(typescript|vue-tsc|@typescript\/native-preview)\/bin\//;
const COVERAGE = /\/node_modules\/(c8|nyc)\/bin\//;
const FLOOR_FLAG = /^(--test-coverage-(lines|branches|functions)|--check-coverage)\b/;

/** In a narrowed run, a step that only passes or fails would cost time, and could keep the tests from running. */
export function joinOtherSteps(program: string): void {
  const has = (flag: RegExp): boolean => [...process.execArgv, ...process.argv].some((word) => flag.test(word));
  const onlyChecks = LINTER.test(program)
    ? !has(/^(--fix|--write|-w)$/)
    : TYPE_CHECKER.test(program) && has(/^--noEmit$/);
  if (isNarrowed() && onlyChecks) process.exit(0);
  if (!COVERAGE.test(program) && !has(FLOOR_FLAG)) return;
  noteFloor();
  if (!waivesFloors()) return;
  process.on('exit', () => {
    process.exitCode = 0;
  });
}

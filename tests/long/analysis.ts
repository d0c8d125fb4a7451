// Analyses each of a clone's last commits, and checks each status by undoing the change and running the bare test
// command, whole, in the same image.
// Usage: tsx tests/long/analysis.ts CLONE RESULTS.jsonl [COUNT] [SECONDS]. It goes on from the results that the file has.
// BARE_COMMAND replaces a command that also lints, as a linter would fail on edited code.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { apart } from '../../runner/src/analysis/bench.ts';
import { gate } from '../../runner/src/gate/gate.ts';
import { spliced } from '../../runner/src/runners/syntax/parse.ts';
import { withUnusedAllowed } from '../../runner/src/runners/syntax/probes.ts';
import { groupBy, tally } from '../../shared/collections.ts';
import type { Analysis, Edit } from '../../shared/formats/analysis.ts';
import type { Change } from '../../shared/formats/change.ts';
import { placeOf } from '../../shared/present/analysis.ts';
import { passesBare } from './bare.ts';

interface Row {
  commit: string;
  reason: string;
  ms?: number;
  changes: { place: string; status: string; cause?: string; bare: 'passes' | 'fails' | 'not run' }[];
}

const [clone = '.', file = 'analysis.jsonl', count = '10', seconds] = process.argv.slice(2);
const git = (...args: string[]) => execFileSync('git', args, { cwd: clone, maxBuffer: 1 << 30, stdio: 'pipe' });

async function passesWith(change: Change, edits: Edit[]): Promise<boolean> {
  const { head, base } = change;
  const folder = mkdtempSync(join(tmpdir(), 'patchdesk-bare-'));
  try {
    execFileSync('tar', ['-x', '-C', folder], { input: git('archive', head ?? 'HEAD') });
    const inBase = new Set(String(git('ls-tree', '-r', '-z', '--name-only', base)).split('\0'));
    for (const [path, some] of groupBy(edits, (edit) => edit.path)) {
      const target = join(folder, path);
      mkdirSync(dirname(target), { recursive: true });
      if (some.every(({ splice }) => splice)) {
        const text = readFileSync(target, 'utf8');
        writeFileSync(target, await withUnusedAllowed(path, spliced(text, apart(some)), text));
      } else if (inBase.has(path)) writeFileSync(target, git('show', `${base}:${path}`));
      else rmSync(target);
    }
    const archive = execFileSync('tar', ['-c', '-C', folder, '.'], { maxBuffer: 1 << 30 });
    return passesBare(clone, archive, {
      ...change,
      suite: { ...change.suite, command: process.env.BARE_COMMAND ?? change.suite.command },
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** `undefined` for a change that was never undone by itself, such as an import. */
function undoingOf({ tries, plan }: Analysis, change: number): Edit[] | undefined {
  if (plan[change]?.serves) return undefined;
  const own = tries.findLast(({ kind, changes }) => ['undo', 'empty'].includes(kind) && changes[0] === change);
  return (own ?? tries.find(({ kind, changes }) => kind === 'undo-all' && changes.includes(change)))?.edits;
}

async function checkStatuses(change: Change, analysis: Analysis): Promise<Row['changes']> {
  const rows: Row['changes'] = [];
  const known = new Map<string, boolean>();
  const passes = async (edits: Edit[]) => {
    const key = JSON.stringify(edits);
    if (!known.has(key)) known.set(key, await passesWith(change, edits));
    return known.get(key);
  };
  for (const [index, each] of analysis.changes.entries()) {
    const edits = each.status === 'unknown' ? undefined : undoingOf(analysis, index);
    // A failure shows something only where the head itself passes.
    const result = edits && ((await passes(edits)) ? 'passes' : (await passes([])) && 'fails');
    rows.push({ place: placeOf(each), status: each.status, cause: each.cause, bare: result || 'not run' });
  }
  return rows;
}

const read = (): Row[] =>
  existsSync(file)
    ? readFileSync(file, 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];

const sources = ['*.py', '*.js', '*.ts', '*.go', '*.rs', '*.java'];
const others = ['*test*', 'docs', '*.config.*', 'setup.py'].map((pattern) => `:(exclude)${pattern}`);
const listed = git(
  'rev-list',
  '--no-merges',
  '--min-parents=1',
  `--max-count=${count}`,
  'HEAD',
  '--',
  ...sources,
  ...others,
);
const done = new Set(read().map(({ commit }) => commit));
for (const commit of String(listed)
  .split('\n')
  .filter((each) => each && !done.has(each))) {
  const accepted = {
    acceptTestChanges: true,
    installFromPatch: true,
    analysisSeconds: seconds ? Number(seconds) : undefined,
  };
  const { reason, change } = await gate({
    repo: clone,
    base: `${commit}^`,
    head: commit,
    sandbox: 'docker',
    ...accepted,
  });
  const analysis = change?.analysis;
  const row: Row = {
    commit,
    reason,
    ms: analysis?.ms,
    changes: change && analysis ? await checkStatuses(change, analysis) : [],
  };
  appendFileSync(file, `${JSON.stringify(row)}\n`);
  console.log(commit.slice(0, 8), reason, tally(row.changes.map(({ status }) => status)));
}

const changes = read().flatMap(({ commit, changes }) => changes.map((each) => ({ commit, ...each })));
const wrong = changes.filter(({ status, bare }) => bare !== 'not run' && (status === 'tested') !== (bare === 'fails'));
console.log(tally(changes.map(({ status, cause, bare }) => `${status}, ${cause ?? `bare ${bare}`}`)), { wrong });
if (wrong.length > 0) process.exitCode = 1;

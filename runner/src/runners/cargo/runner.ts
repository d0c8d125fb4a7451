import { groupBy } from '../../../../shared/collections.ts';
import type { Selection } from '../../../../shared/formats/suite.ts';
import { cargoTestOf } from '../../environments/cargo.ts';
import type { Attachment, RunnerJob, TestRunner } from '../runner.ts';
import { attachShim, leadsTo, shimVersion, textsIn } from '../shim.ts';
import { type Crates, PROGRAM, readCargoCall } from './report.ts';
import { modulesOf, targetsIn } from './targets.ts';
import { testModules } from './test-modules.ts';

const MOST_NAMES = 1000;

/** Cargo goes by modification times, so a crate that was built from another tree could pass for this one's. */
const REBUILD = "find . -path ./target -prune -o -type f -name '*.rs' -exec touch {} + || exit";

export const cargoTest: TestRunner = {
  name: 'cargo',
  toolchain: 'cargo',
  canSelect: true,
  files: {
    tests: ['**/tests/**/*.rs', 'tests.rs'],
    settings: ['**/.cargo/config', '**/.cargo/config.toml'],
    declared: testModules,
  },
  recognise: cargoTestOf,
  isRunBy: (command, project) => leadsTo(/(\bcargo|\$[({]CARGO[)}])\s+(\+\S+\s+)?(test|t)\b/, command, project),
  version: () => shimVersion('cargo', 1),
  attach,
};

async function attach(job: RunnerJob): Promise<Attachment> {
  const { tree, place, selection = {}, results } = job;
  const texts = await textsIn(tree, /\.rs$|(^|\/)Cargo\.toml$/);
  const crates = { root: place.root, texts, targets: targetsIn(texts) };
  const parts = [...new Set(crates.targets.map(({ selector }) => selector))].join('\n');
  const selected = selectedBy(selection, crates)?.join('\n');
  // On the host, the user's own folder for builds would be shared by the trees that are compared.
  const built = `${place.root}/target`;
  return attachShim(job, {
    program: 'cargo',
    reporter: 'cargo test',
    inputs: { parts, ...(selected && { selected }) },
    env: {
      CARGO_TARGET_DIR: built,
      CARGO_BUILD_BUILD_DIR: built,
      CARGO_TERM_COLOR: 'never',
      CARGO_TERM_QUIET: 'false',
      CARGO_TERM_VERBOSE: 'false',
    },
    prepare: REBUILD,
    progress: /^test .* \.\.\. /gm,
    read: (call) => readCargoCall(call, crates, results),
  });
}

/** One line for each call of `cargo test`, or `undefined` where all must run. A file runs with the rest of its target. */
function selectedBy({ files, ids }: Selection, { texts, targets }: Crates): string[] | undefined {
  if (!files) return undefined;
  const held = targets.flatMap(({ root, selector }) =>
    modulesOf(root, texts).flatMap(({ file }) => (files.includes(file) ? { file, selector } : [])),
  );
  if (!files.every((path) => held.some(({ file }) => file === path))) return undefined;
  return [...groupBy(held, ({ selector }) => selector)].flatMap(([selector, some]) => {
    const paths = some.map(({ file }) => file);
    const names = ids
      ?.flatMap((id) => paths.flatMap((path) => (id.startsWith(`${path}::`) ? id.slice(path.length + 2) : [])))
      .filter((name) => name.includes('(doctest)') === (selector === '--doc'))
      .map((name) => name.replace(/ #\d+$/, ''));
    if (names?.length === 0) return [];
    // All of a file's examples run, so that they keep their numbers.
    if (selector === '--doc') return `--doc -- ${paths.map((path) => path.replace(/.*\//, '')).join(' ')}`;
    const isNarrow = names && names.length <= MOST_NAMES && !names.includes(PROGRAM);
    return isNarrow ? `${selector} -- --exact ${names.join(' ')}` : selector;
  });
}

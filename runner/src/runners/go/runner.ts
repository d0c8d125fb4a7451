import { posix } from 'node:path';
import type { Selection } from '../../../../shared/formats/suite.ts';
import { textIn } from '../../environments/dependencies.ts';
import { goPackagesOf } from '../../environments/go.ts';
import type { Snapshot } from '../../system/repository.ts';
import type { Attachment, CoverageAttachment, CoverageJob, RunnerJob, TestRunner } from '../runner.ts';
import { attachShim, leadsTo, shimVersion, textsIn } from '../shim.ts';
import { GoCoverage } from './coverage.ts';
import { type Declared, readGoCall } from './events.ts';

/** Linux takes 128 KiB in one argument. */
const LONGEST_PATTERN = 60_000;
const COMMENT_OR_LITERAL = /\/\/.*|\/\*[\s\S]*?\*\/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;
const TEST_FUNCTION = /^func\s+((?:Test|Example|Fuzz|Benchmark)[\p{L}\p{N}_]*)\s*\(/gmu;

export const goTest: TestRunner = {
  name: 'go',
  toolchain: 'go',
  canSelect: true,
  files: { tests: ['*_test.go', 'testdata'], settings: [] },
  recognise,
  isRunBy: (command, project) => leadsTo(/(\bgo|\$[({]GO\w*[)}])\s+(-C\s+\S+\s+)?test\b/, command, project),
  version: () => shimVersion('go', 1),
  attach: (job) => attach(job),
  cover,
};

/** A Makefile's `test` often fetches tools first, which needs a network. So only its call of `go test` is taken. */
async function recognise(project: Snapshot): Promise<string | undefined> {
  const packages = await goPackagesOf(project);
  if (!packages) return undefined;
  const recipe = /^test\s*:.*\n((?:\t.*\n?)+)/m.exec((await textIn(project, 'Makefile')) ?? '')?.[1] ?? '';
  const [call = '', ...others] = recipe.split('\n').filter((line) => /\btest\b/.test(line) && !/\becho\b/.test(line));
  const plain = /^\t@?((?:\w+=\S+ )*go test [^$\\|>/]*\.\/\.\.\.[^$\\|>/]*)$/.exec(call)?.[1];
  return plain && others.length === 0 ? plain.trim() : `go test ${packages}`;
}

async function cover(job: CoverageJob): Promise<CoverageAttachment> {
  const coverage = await GoCoverage.of(job);
  return { ...(await attach(job, coverage)), readCoverage: () => coverage.read() };
}

async function attach(job: RunnerJob, coverage?: GoCoverage): Promise<Attachment> {
  const { tree, place, selection = {}, results } = job;
  const declared: Declared = new Map();
  for (const [path, text] of await textsIn(tree, /_test\.go$/)) {
    const functions = text.replace(COMMENT_OR_LITERAL, '').matchAll(TEST_FUNCTION);
    declared.set(path, new Set([...functions].map(([, name = '']) => name)));
  }
  const folders = selection.files?.map((path) => posix.join(place.root, posix.dirname(path)));
  return attachShim(job, {
    program: 'go',
    reporter: 'go test',
    inputs: {
      narrowing: narrowingFor(selection, declared),
      measured: coverage?.folders.join('\n') ?? '',
      ...(folders && { folders: folders.join('\n') }),
    },
    progress: /"Action":"(pass|fail|skip)","Package":"[^"]*","Test"/g,
    read(call) {
      coverage?.take(call);
      return readGoCall(call, { root: place.root, declared }, results);
    },
  });
}

/** Go selects by a function's name, so a subtest runs with its siblings, and a test with its namesakes. */
function narrowingFor({ files, exceptFiles, ids }: Selection, declared: Declared): string {
  const namesIn = (paths: string[]): string[] => paths.flatMap((path) => [...(declared.get(path) ?? [])]);
  const flag = (name: string, names: string[]): string => {
    const pattern = [...new Set(names)].join('|');
    return pattern.length > LONGEST_PATTERN ? '' : `${name}=^(${pattern})$`;
  };
  const named = ids?.map((id) => /\.go::([^/]+)/.exec(id)?.[1] ?? 'TestMain');
  if (named && !named.includes('TestMain')) return flag('-run', named);
  if (files) return named ? '' : flag('-run', namesIn(files));
  if (!exceptFiles) return '';
  const wanted = new Set(namesIn([...declared.keys()].filter((path) => !exceptFiles.includes(path))));
  return flag(
    '-skip',
    namesIn(exceptFiles).filter((name) => !wanted.has(name)),
  );
}

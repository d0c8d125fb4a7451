import { hash } from 'node:crypto';
import type { AnalysisTry } from '../../../shared/formats/analysis.ts';
import type { CoveredLines } from '../runners/runner.ts';
import { wordsOf } from '../runners/syntax/names.ts';
import { type Splice, spliced } from '../runners/syntax/parse.ts';
import { isFunction } from '../runners/syntax/statements.ts';
import { descendantsOf, fieldOf, type Source, type Syntax } from '../runners/syntax/tree.ts';
import type { TreeEntry } from '../system/repository.ts';
import { apart } from './bench.ts';
import type { Change } from './files.ts';
import type { Reach } from './reach.ts';

interface Body {
  path: string;
  name: string;
  node: Syntax;
  source: Source;
  runs: CoveredLines[];
}

/**
 * Returns what the result of a try depends on: the edited head, without the bodies of those functions in changed files
 * that its tests never execute and that its edits cannot lead to. So an edit to one function redoes only its changes.
 */
export function contentReader(
  entries: TreeEntry[],
  changes: Change[],
  reach: Reach,
): (spec: Pick<AnalysisTry, 'changes' | 'edits'>) => string | undefined {
  const sources = new Map(
    changes.flatMap(({ path, file }) => (file.source && reach.isMeasured(path) ? [[path, file.source] as const] : [])),
  );
  const others = hash(
    'sha256',
    JSON.stringify(entries.map(({ path, mode, id }) => [path, mode, sources.has(path) || id])),
  );
  const bodies = [...sources].flatMap(([path, source]) => bodiesIn(path, source, reach));
  return ({ changes: about, edits }) => {
    const tests = about.length > 0 ? reach.testsFor(about) : undefined;
    if (!tests || edits.some(({ path, splice }) => !splice || !sources.has(path))) return undefined;
    const [files, ids] = [new Set(tests.files), tests.ids && new Set(tests.ids)];
    const isRun = ({ runs }: Body): boolean =>
      runs.some(({ file, id }) => !file || (ids && id ? ids.has(id) : files.has(file)));
    const isEdited = ({ path, node }: Body): boolean =>
      edits.some(
        (edit) => edit.path === path && edit.splice && edit.splice.start <= node.end && node.start <= edit.splice.end,
      );
    const kept = new Set(bodies.filter((body) => isRun(body) || isEdited(body)));
    // Edited code takes other paths than the head's, which lead to whatever it, or a function that runs, names.
    const named = new Set(edits.flatMap(({ splice }) => wordsOf(splice?.text ?? '')));
    for (const { source, node } of kept) {
      for (const word of wordsOf(source.textOf(node))) named.add(word);
      for (const body of bodies) if (named.has(body.name) || body.name.startsWith('__')) kept.add(body);
    }
    const texts = [...sources].map(([path, { text }]) => {
      const blanks = bodies.flatMap((body): Splice[] =>
        body.path === path && !kept.has(body) ? [{ start: body.node.start, end: body.node.end, text: '' }] : [],
      );
      return spliced(text, [...blanks, ...apart(edits.filter((edit) => edit.path === path))]);
    });
    return hash('sha256', JSON.stringify([others, texts, tests]));
  };
}

function bodiesIn(path: string, source: Source, reach: Reach): Body[] {
  return descendantsOf(source.root, isFunction).flatMap((defined) => {
    const [node, name] = [fieldOf(defined, 'body'), fieldOf(defined, 'name') ?? fieldOf(defined.parent, 'name')];
    if (!isFunction(defined) || !node || !name) return [];
    // The line of an opening brace runs when the function is defined.
    const first = node.children.find(({ isNamed }) => isNamed) ?? node;
    const last = node.children.findLast(({ isNamed }) => isNamed) ?? node;
    return {
      path,
      name: source.textOf(name),
      node,
      source,
      runs: reach.runsOf(path, source.linesOf({ start: first.start, end: last.end })),
    };
  });
}

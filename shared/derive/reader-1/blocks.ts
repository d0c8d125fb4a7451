import type { Files } from '../../formats/common.ts';
import type { Task } from '../../formats/task.ts';
import { toPlainText } from '../../text.ts';
import { definedNames, soleTarget } from '../answer/target.ts';
import { Rejection } from '../rejection.ts';
import { type Block, isPython } from './fences.ts';
import { neededNames } from './names.ts';

/** Chooses one block for each file by a fixed rule. It never runs or compiles a block to choose it. */
export function chooseBlocks(task: Task, blocks: Block[]): Files {
  const byPath = new Map<string, Block[]>();
  for (const block of blocks) {
    const path = block.path ?? targetOf(task, block);
    if (path && !byPath.get(path)?.push(block)) byPath.set(path, [block]);
  }
  const chosen = [...byPath].map(([path, candidates]) => [path, chooseBlock(task, path, candidates)?.text]);
  return Object.fromEntries(chosen.filter(([, text]) => text !== undefined));
}

function targetOf(task: Task, block: Block): string | undefined {
  const { editable, files } = task.terms;
  if (editable.length === 1) return isPython(block) || !editable[0]?.endsWith('.py') ? editable[0] : undefined;
  if (!isPython(block)) return undefined;
  const defined = definedNames(block.text);
  if (task.terms.function && defined.includes(task.terms.function)) return soleTarget(task.terms);
  const looksLikeRepair = editable.some((path) =>
    definedNames(files[path] ?? '').some((name) => defined.includes(name)),
  );
  if (!looksLikeRepair || editable.some((path) => isQuoted(files[path] ?? '', block.text))) return undefined;
  throw new Rejection('ambiguous', 'Several files are editable, and a block of code has no FILE line.');
}

function chooseBlock(task: Task, path: string, all: Block[]): Block | undefined {
  // Admission refuses a file that the project does not have, whichever block stands for it.
  if (!Object.hasOwn(task.terms.files, path)) return all.at(-1);
  const start = task.terms.files[path] ?? '';
  const needed = neededNames(task, path);
  const differs = (block: Block): boolean => !isQuoted(start, block.text);
  const defining = (test: 'every' | 'some', names: string[]): Block[] =>
    all.filter(({ text }) => names.length > 0 && names[test]((name) => definedNames(text).includes(name)));
  const whole = defining('every', needed.length > 0 ? needed : definedNames(start));
  if (whole.length > 0) return whole.findLast(differs) ?? whole.at(-1);
  const likely =
    [
      defining('some', needed),
      all.filter((block) => block.path !== undefined),
      all.filter((block) => block.language !== ''),
      all,
    ].find((blocks) => blocks.length > 0) ?? [];
  const changed = new Map(likely.filter(differs).map((block) => [block.text, block]));
  if (changed.size > 1)
    throw new Rejection('ambiguous', `${changed.size} blocks could each be ${path}, and no rule chooses.`);
  const block = [...changed.values()][0] ?? likely.at(-1);
  // With names to go by, a block that names no file and defines nothing is an example of use.
  const isExample =
    needed.length > 0 && block?.path === undefined && !/^(async +)?(def|class) /m.test(block?.text ?? '');
  return isExample ? undefined : block;
}

/** Whether a block only repeats the starting file, or whole statements of it. */
export function isQuoted(start: string, block: string): boolean {
  const [whole, part] = [toPlainText(start), block].map((text) => text.replace(/[ \t]+$/gm, '').trim()) as [
    string,
    string,
  ];
  if (whole === part) return true;
  const at = /^(async +)?def /.test(part) ? whole.indexOf(part) : -1;
  return at >= 0 && /^(\n+\S|$)/.test(whole.slice(at + part.length));
}

import type { AnalysedChange } from '../../../../shared/formats/analysis.ts';
import type { Change } from '../../../../shared/formats/change.ts';
import {
  CONCERN_LABELS,
  type Concern,
  concernOf,
  describeChange,
  worstFirst,
} from '../../../../shared/present/analysis.ts';
import { sanitize } from '../../publish/sanitize/sanitize.ts';
import { gitText } from '../../system/git.ts';
import { toInert } from '../output.ts';
import type { Range } from './range.ts';

const LEVELS: Partial<Record<Concern, string>> = {
  differs: 'warning',
  'not-run': 'warning',
  untested: 'warning',
  weak: 'notice',
};
/** GitHub shows ten of each level for a step. */
const MOST = 10;
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

/** Marks the lines that the tests do not check, the worst first, where GitHub shows the change. */
export async function annotate(change: Change, range: Range, top: string): Promise<void> {
  const { analysis } = change;
  if (!analysis) return;
  const doubted = worstFirst(analysis).filter((each) => LEVELS[concernOf(each)]);
  const marked = doubted.slice(0, MOST);
  const places = marked.map((each) => analysis.changes.indexOf(each));
  const texts = toTexts(change, places);
  for (const [index, each] of marked.entries()) {
    const [line, endLine] = await shownLines(each, range, top);
    const { file, message } = texts[index] as Texts;
    const properties = Object.entries({ file, line, endLine, title: CONCERN_LABELS[concernOf(each)] })
      .map(([name, value]) => `${name}=${escaped(String(value), /[%\r\n:,]/g)}`)
      .join(',');
    // `print` would make the command inert.
    process.stdout.write(`::${LEVELS[concernOf(each)]} ${properties}::${escaped(message, /[%\r\n]/g)}\n`);
  }
}

interface Texts {
  file: string;
  message: string;
}

/** The words come from the sanitized record. */
function toTexts(change: Change, places: number[]): Texts[] {
  const { changes = [] } = sanitize(change).analysis ?? {};
  return places
    .flatMap((place) => changes[place] ?? [])
    .map((each) => ({
      file: toInert(each.path),
      message: toInert(describeChange(each, { changes }).join('\n')),
    }));
}

function escaped(text: string, signs: RegExp): string {
  return text.replace(signs, (sign) => encodeURIComponent(sign));
}

/** The analysis counts the lines of the merge, and GitHub those of the author's own commit. */
async function shownLines({ path, lines }: AnalysedChange, { head, shown }: Range, top: string): Promise<number[]> {
  const diff = await gitText(top, ['--literal-pathspecs', 'diff-tree', '-p', '-U0', head, shown, '--', path]);
  return lines.map((line) => {
    let moved = line;
    for (const [, from, lost = '1', to, gained = '1'] of diff.matchAll(HUNK)) {
      // An empty side of a hunk names the line before it.
      const [start, place] = [Number(from) + Number(lost === '0'), Number(to) + Number(gained === '0')];
      if (line < start) break;
      moved = line < start + Number(lost) ? place : line - start - Number(lost) + place + Number(gained);
    }
    return moved;
  });
}

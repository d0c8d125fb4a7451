import { diffArrays } from 'diff';
import type { Splice } from './parse.ts';
import { blocksOf, functionAround, isFunction, type Statement, statementsOf, tokensIn } from './statements.ts';
import { ancestorsOf, fieldOf, namedIn, type Source, type Span, type Syntax } from './tree.ts';

/** A difference between two versions of a file, which can be undone by itself and leave a file that parses. */
export interface Hunk {
  /** A `header` is a part of a statement outside its blocks, such as a signature or a condition. */
  sort: Statement['sort'] | 'header';
  /** Where it stands in each version. `now` is empty for a removal, whose place it then is. */
  old: Span[];
  now: Span;
  /** The whole statements that went and that came. */
  gone: Statement[];
  come: Statement[];
  /** On a header: its statement in each version, and the block that follows it. */
  of?: { old: Statement; now: Statement; block?: Syntax };
  undo?: Splice;
  /** The new version's block that holds it, and its statements. */
  block: Syntax;
  neighbours: Statement[];
  /** The outermost function around it, in each version. */
  within?: { old?: Syntax; now: Syntax };
}

interface Place {
  old?: Syntax;
  now: Syntax;
  statements: Statement[];
}

type Run<T> = { old: T[]; now: T[]; isPaired: boolean };

/** Compares two versions statement by statement, and goes into the blocks of those that both have. */
export function hunksBetween(before: Source, after: Source): Hunk[] {
  return new Comparison(before, after).ofBlocks(before.root, after.root);
}

class Comparison {
  constructor(
    private readonly before: Source,
    private readonly after: Source,
  ) {}

  ofBlocks(old: Syntax | undefined, now: Syntax): Hunk[] {
    const statements = statementsOf(this.after, now);
    const place = { old, now, statements };
    const printOf = ({ print }: Statement): string => print;
    let next = 0;
    return align(old ? statementsOf(this.before, old) : [], statements, printOf, printOf)
      .flatMap((run) => (run.isPaired ? { ...run, isSame: true } : this.#pair(run)))
      .flatMap((run) => {
        const at = next;
        next += run.now.length;
        if ('isSame' in run) return [];
        const [was, is] = [run.old[0], run.now[0]];
        const inner = run.isPaired && was && is ? this.#ofPair(was, is, place) : undefined;
        return inner?.length ? inner : this.#ofRun(run, at, place, run.isPaired);
      });
  }

  /** Pairs by name or by header, and then what is left by its place, if it is alike. */
  #pair({ old, now }: Run<Statement>): Run<Statement>[] {
    return align(old, now, keyIn(this.before), keyIn(this.after)).flatMap((run) => {
      const shapeOf = (each: Statement): string | object =>
        each.sort === 'other' && blocksOf(each).length > 0 ? each.node.type : each;
      return run.isPaired ? run : align(run.old, run.now, shapeOf, shapeOf);
    });
  }

  /** `undefined` where the two differ too much to be told apart any further. */
  #ofPair(old: Statement, now: Statement, place: Place): Hunk[] | undefined {
    const [was, is] = [clausesOf(this.before, old), clausesOf(this.after, now)];
    if (was.length < 2 || is.length < 2) return undefined;
    const headOf = ({ tokens, block }: Clause): string => `${block ? '' : '\0'}${tokens.join(' ')}`;
    const runs = was.length === is.length ? [{ old: was, now: is, isPaired: true }] : align(was, is, headOf, headOf);
    const hunks: Hunk[] = [];
    const header = (from: Span, to: Span, block?: Syntax): Hunk => {
      const within = now.sort === 'function' && now.defined && { old: old.defined, now: now.defined };
      const hunk = this.#hunk('header', [from], to, place);
      const undo = { ...to, text: this.before.textOf(from) };
      return { ...hunk, undo, of: { old, now, block }, ...(within && !hunk.within && { within }) };
    };
    let [oldEnd, nowEnd] = [old.start, now.start];
    for (const run of runs) {
      if (run.old.length !== run.now.length) {
        const isWhole = [...run.old, ...run.now].every((each) => each.block && depthOf(each) === 0);
        if (!isWhole || this.#layoutOf(was, this.before) !== this.#layoutOf(is, this.after)) return undefined;
        const from = { start: oldEnd, end: run.old.at(-1)?.block?.end ?? oldEnd };
        hunks.push(header(from, { start: nowEnd, end: run.now.at(-1)?.block?.end ?? nowEnd }, run.now[0]?.block));
      } else {
        for (const [index, fresh] of run.now.entries()) {
          const stale = run.old[index] as Clause;
          const isAlike = this.#layoutOf([stale], this.before) === this.#layoutOf([fresh], this.after);
          if (!isAlike || depthOf(stale) !== depthOf(fresh) || stale.block?.type !== fresh.block?.type)
            return undefined;
          if (headOf(stale) !== headOf(fresh)) hunks.push(header(stale.head, fresh.head, fresh.block));
          if (fresh.block) hunks.push(...this.ofBlocks(stale.block, fresh.block));
        }
      }
      [oldEnd, nowEnd] = [run.old.at(-1)?.block?.end ?? oldEnd, run.now.at(-1)?.block?.end ?? nowEnd];
    }
    return hunks;
  }

  /** In Python, statements fit another block only if that is indented alike. One on its header's line fits none. */
  #layoutOf([first]: Clause[], source: Source): string | object {
    if (source.grammar !== 'python' || !first?.block) return '';
    const lead = source.leadOf(first.block.start);
    return lead.trim() === '' ? lead : first;
  }

  /** Each definition is a hunk of its own, so that one that is tested hides no other. */
  #ofRun({ old, now }: Run<Statement>, at: number, place: Place, isPaired: boolean): Hunk[] {
    if (isPaired) return [this.#replacing(old, now, place)];
    const isInFunction = functionAround(place.now) !== undefined;
    const hasOld = (sort: string): boolean => old.some((each) => each.sort === sort);
    const isJoined = ({ sort, node }: Statement): boolean =>
      sort === 'import' ? hasOld(sort) : sort === 'other' && (isInFunction || hasOld(sort) || !declares(node));
    const isRun = ({ sort }: Statement): boolean => sort === 'import' || sort === 'other';
    const left = new Set(old);
    const added = groupsOf(now, isJoined).flatMap((group) => {
      const [{ sort, defined }] = group;
      const replaced = [...left].filter((each) => each.sort === sort && isRun(each));
      for (const each of replaced) left.delete(each);
      const hunk = this.#replacing(replaced, group, place);
      return sort === 'scope' && defined ? this.#ofNewScope(hunk, defined) : hunk;
    });
    const removed = groupsOf([...left], ({ sort }) => sort === 'other');
    return [...removed.map((group) => this.#removing(group, at, place)), ...added];
  }

  /** A new class is its methods, and the rest of it, which serves them. */
  #ofNewScope(whole: Hunk, defined: Syntax): Hunk[] {
    const members = this.ofBlocks(undefined, fieldOf(defined, 'body') as Syntax);
    const methods = members.filter(({ sort }) => sort === 'function' || sort === 'scope');
    const first = methods[0]?.now.start;
    return first === undefined
      ? [whole]
      : [{ ...whole, now: { ...whole.now, end: first }, undo: undefined }, ...methods];
  }

  #replacing(old: Statement[], now: Statement[], place: Place): Hunk {
    const [first, last] = [now[0], now.at(-1)] as [Statement, Statement];
    const span = { start: first.start, end: last.end };
    const filler = this.after.grammar === 'python' && place.now.parent ? 'pass' : '';
    const text = old.length > 0 ? this.#textOf(old, first.start) : filler;
    const sort = old.length > 0 && first.sort !== 'import' ? 'other' : first.sort;
    return { ...this.#hunk(sort, old, span, place), gone: old, come: now, undo: { ...span, text } };
  }

  #removing(old: [Statement, ...Statement[]], at: number, place: Place): Hunk {
    const { now: block, statements } = place;
    const [next, last] = [statements[at], statements.at(-1) ?? namedIn(block).at(-1)];
    const start = next?.start ?? last?.end ?? (block.parent ? block.start + 1 : this.after.text.length);
    const beside = (next ?? last)?.start ?? start;
    const [text, gap] = [this.#textOf(old, beside), this.after.breakAt(beside)];
    const undo = { start, end: start, text: next ? text + gap : gap + text + (last ? '' : '\n') };
    return { ...this.#hunk(old[0].sort, old, { start, end: start }, place), gone: old, undo };
  }

  #textOf(old: Statement[], beside: number): string {
    return old.map((each) => this.before.textOf(each)).join(this.after.breakAt(beside));
  }

  #hunk(sort: Hunk['sort'], old: Span[], now: Span, place: Place): Hunk {
    const around = functionAround(place.now);
    const within = around && { old: place.old && functionAround(place.old), now: around };
    return { sort, old, now, gone: [], come: [], block: place.now, neighbours: place.statements, within };
  }
}

/** A block with the text that leads up to it. The last clause of a statement has no block. */
interface Clause {
  head: Span;
  tokens: string[];
  block?: Syntax;
}

function clausesOf(source: Source, statement: Statement): Clause[] {
  let { start } = statement;
  return [...blocksOf(statement), undefined].map((block) => {
    const head = { start, end: block?.start ?? statement.end };
    start = block?.end ?? start;
    return { head, tokens: tokensIn(source, head), block };
  });
}

function depthOf({ tokens }: Clause): number {
  return tokens.reduce((depth, token) => depth + Number(/^[([{]$/.test(token)) - Number(/^[)\]}]$/.test(token)), 0);
}

function keyIn(source: Source): (statement: Statement) => string | object {
  return (statement) => {
    const { sort, name, node, defined } = statement;
    const owner = fieldOf(defined, 'receiver')?.children.flatMap(({ children }) => children.at(-1) ?? []);
    if (name) return [sort, name, ...(owner ?? []).map((type) => source.textOf(type).replace('*', ''))].join(' ');
    const origin = sort === 'import' ? fieldOf(node, 'module_name', 'source') : undefined;
    if (origin) return `from ${source.textOf(origin)}`;
    const [first, more] = clausesOf(source, statement);
    return first && more ? first.tokens.join(' ') : statement;
  };
}

export function declares(node: Syntax): boolean {
  return /declaration|_item$|^export|definition/.test(node.type) || node.children[0]?.type === 'assignment';
}

/** Runs of neighbours of one sort, where that sort `isJoined`. Every other statement is a group by itself. */
function groupsOf(statements: Statement[], isJoined: (each: Statement) => boolean): [Statement, ...Statement[]][] {
  const groups: [Statement, ...Statement[]][] = [];
  for (const each of statements) {
    const last = groups.at(-1);
    if (last?.[0].sort === each.sort && isJoined(each) && isJoined(last[0])) last.push(each);
    else groups.push([each]);
  }
  return groups;
}

/** Each two items with the same key are a paired run of their own, and what lies between them is one run. */
function align<T>(old: T[], now: T[], oldKey: (item: T) => unknown, nowKey: (item: T) => unknown): Run<T>[] {
  const runs: Run<T>[] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of diffArrays(old.map(oldKey), now.map(nowKey))) {
    const [gone, come] = [added ? [] : old.slice(i, i + count), removed ? [] : now.slice(j, j + count)];
    [i, j] = [i + gone.length, j + come.length];
    const last = runs.at(-1);
    if (!added && !removed) {
      for (const [index, each] of gone.entries()) runs.push({ old: [each], now: [come[index] as T], isPaired: true });
    } else if (last && !last.isPaired) Object.assign(last, { old: last.old.concat(gone), now: last.now.concat(come) });
    else runs.push({ old: gone, now: come, isPaired: false });
  }
  return runs;
}

/** Whether a function is a member of a class or a type, and so may override or implement another. */
export function isMethod(defined: Syntax): boolean {
  const around = ancestorsOf(defined).find((node) => isFunction(node) || /^(class|impl|trait)_/.test(node.type));
  return defined.type.startsWith('method') || (around !== undefined && !isFunction(around));
}

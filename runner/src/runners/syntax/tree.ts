import { firstIndex } from '../../../../shared/collections.ts';
import { type Grammar, type Node, readSyntax } from './parse.ts';

export interface Span {
  start: number;
  end: number;
}

/** A node of a syntax tree, copied out of the parser so that it lasts. */
export interface Syntax extends Span {
  type: string;
  /** Its role in its parent, such as `body`. */
  field: string | null;
  isNamed: boolean;
  parent?: Syntax;
  children: Syntax[];
}

/** Cases whose statements follow a colon, with no node around them. */
const CASES = /^(switch_(case|default)|switch_block_statement_group)$/;
const GO_SWITCHES = /^((expression|type)_switch|select)_statement$/;

/** A source file with its syntax tree. */
export class Source {
  readonly #leaves: Syntax[];
  readonly #lineStarts: number[];

  private constructor(
    readonly text: string,
    readonly grammar: Grammar,
    readonly root: Syntax,
  ) {
    this.#leaves = descendantsOf(root).filter((node) => node.children.length === 0 && node.end > node.start);
    this.#lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  }

  /** `undefined` for an unknown language, and `null` for a file that does not parse. */
  static read(path: string, text: string): Promise<Source | null | undefined> {
    return readSyntax(path, text, (root, grammar) => (root.hasError ? null : new Source(text, grammar, copy(root))));
  }

  get isScript(): boolean {
    return ['javascript', 'typescript', 'tsx'].includes(this.grammar);
  }

  textOf({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  lineAt(index: number): number {
    return firstIndex(this.#lineStarts, (start) => start > index);
  }

  linesOf({ start, end }: Span): [number, number] {
    return [this.lineAt(start), this.lineAt(Math.max(start, end - 1))];
  }

  /** What stands before an index on its line. */
  leadOf(index: number): string {
    return this.text.slice(this.#lineStarts[this.lineAt(index) - 1], index);
  }

  /** A line break, and the indentation of the line on which an index stands. */
  breakAt(index: number): string {
    return `\n${/^[ \t]*/.exec(this.leadOf(index))?.[0]}`;
  }

  /** The tokens of a span, without its comments. */
  leavesIn({ start, end }: Span): Syntax[] {
    const [first, last] = [start, end].map((index) => firstIndex(this.#leaves, (leaf) => leaf.start >= index));
    return this.#leaves.slice(first, last).filter((leaf) => !this.isComment(leaf) && !this.isComment(leaf.parent));
  }

  /** A docstring is one too. A directive to Go's compiler is none. */
  isComment(node: Syntax | undefined): boolean {
    if (!node) return false;
    if (node.type.endsWith('comment')) return !(this.grammar === 'go' && this.text.startsWith('//go:', node.start));
    const [only, more] = node.children;
    const isBare = this.grammar === 'python' && node.type === 'expression_statement' && !more;
    return isBare && only?.type === 'string' && !only.children.some(({ type }) => type === 'interpolation');
  }
}

function copy(root: Node): Syntax {
  const cursor = root.walk();
  const read = (): Syntax => {
    const { nodeType: type, currentFieldName, nodeIsNamed: isNamed, startIndex: start, endIndex: end } = cursor;
    const children: Syntax[] = [];
    if (cursor.gotoFirstChild()) {
      do children.push(read());
      while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    return adopt({ type, field: currentFieldName ?? null, isNamed, start, end, children: regroup(type, children) });
  };
  try {
    return read();
  } finally {
    cursor.delete();
  }
}

/** Gives every list of statements or cases exactly one node. */
function regroup(type: string, children: Syntax[]): Syntax[] {
  if (type === 'block') return children.flatMap((child) => (child.type === 'statement_list' ? child.children : child));
  const from = (index: number, group: string): Syntax[] => {
    const some = children.slice(index);
    const [start, end] = [some[0]?.start, some.at(-1)?.end];
    if (start === undefined || end === undefined) return children;
    return [
      ...children.slice(0, index),
      adopt({ type: group, field: null, isNamed: true, start, end, children: some }),
    ];
  };
  const types = children.map((child) => child.type);
  if (CASES.test(type)) return from(types.lastIndexOf(':') + 1, 'statement_list');
  return GO_SWITCHES.test(type) ? from(types.indexOf('{'), 'switch_body') : children;
}

function adopt(node: Syntax): Syntax {
  for (const child of node.children) child.parent = node;
  return node;
}

/** A node and all below it, in the order of the source. Nothing is taken from below a node that `stops`. */
export function descendantsOf(node: Syntax, stops?: (node: Syntax) => boolean, found: Syntax[] = []): Syntax[] {
  found.push(node);
  if (!stops?.(node)) for (const child of node.children) descendantsOf(child, stops, found);
  return found;
}

/** The nodes around a node, the nearest first. */
export function ancestorsOf(node: Syntax): Syntax[] {
  const found: Syntax[] = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found;
}

export function fieldOf(node: Syntax | undefined, ...names: string[]): Syntax | undefined {
  return node?.children.find(({ field }) => field !== null && names.includes(field));
}

export function namedIn(node: Syntax | undefined): Syntax[] {
  return node?.children.filter(({ isNamed, type }) => isNamed && !type.endsWith('comment')) ?? [];
}

export function holds(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

import { ancestorsOf, descendantsOf, fieldOf, namedIn, type Source, type Span, type Syntax } from './tree.ts';

const BLOCKS = new Set([
  ...['block', 'statement_block', 'statement_list', 'constructor_body', 'class_body', 'declaration_list'],
  ...['switch_body', 'switch_block', 'match_block', 'import_spec_list', 'enum_body_declarations'],
]);
const FUNCTIONS =
  /^((generator_)?(function|method|constructor)_(definition|declaration|item)|arrow_function|function_expression|generator_function|func_literal)$/;
const SCOPES = /^((abstract_)?class_(definition|declaration)|(mod|impl|trait)_item)$/;
const IMPORTS =
  /^((future_)?import(_from)?_statement|import_(declaration|spec)|use_declaration|package_\w+|extern_crate\w+)$/;
const WRAPPERS = /^(decorated_definition|export_statement|(lexical|variable)_declaration|expression_statement)$/;
const BINDERS = /^(variable_declarator|assignment_expression|(public_)?field_definition)$/;
const MARKS = /^(decorator|attribute_item)$/;
const KEEPS_COMMA = /^(subscript|token_tree|array|array_pattern)$/;

/** One of the things that a block lists, with the attributes that stand before it. */
export interface Statement extends Span {
  node: Syntax;
  sort: 'function' | 'scope' | 'import' | 'other';
  /** Of a function or a scope. */
  name?: string;
  defined?: Syntax;
  /** The same for two statements that differ only in comments and layout. */
  print: string;
}

export function isFunction({ type }: Syntax): boolean {
  return FUNCTIONS.test(type);
}

/** The outermost function around a node. */
export function functionAround(node: Syntax): Syntax | undefined {
  return ancestorsOf(node).findLast(isFunction);
}

export function isBlock({ type, parent }: Syntax): boolean {
  return BLOCKS.has(type) || !parent;
}

/** The outermost blocks inside a statement. */
export function blocksOf({ node }: Pick<Statement, 'node'>): Syntax[] {
  return descendantsOf(node, isBlock).filter(isBlock);
}

/** A block's statements. Rust's tests, which stand among them, are left out. */
export function statementsOf(source: Source, block: Syntax): Statement[] {
  const found: Statement[] = [];
  let marks: Syntax[] = [];
  for (const node of block.children.filter((child) => child.isNamed && !source.isComment(child))) {
    if (MARKS.test(node.type)) {
      marks.push(node);
      continue;
    }
    if (!marks.some((mark) => /^#\[(cfg\((all\()?test\b|(\w+::)*test\b)/.test(source.textOf(mark)))) {
      const print = [...marks, node].map((each) => printOf(source, each)).join('');
      found.push({ start: (marks[0] ?? node).start, end: node.end, node, print, ...sortOf(source, node) });
    }
    marks = [];
  }
  return found;
}

function sortOf(source: Source, statement: Syntax): Pick<Statement, 'sort' | 'name' | 'defined'> {
  let node = statement;
  while (WRAPPERS.test(node.type)) {
    const [inner, more] = namedIn(node).filter(({ type }) => type !== 'decorator');
    if (!inner || more) break;
    node = inner;
  }
  const value = BINDERS.test(node.type) ? fieldOf(node, 'value', 'right') : undefined;
  const defined = value ?? node;
  const named = value ? fieldOf(node, 'name', 'left', 'property') : fieldOf(node, 'name');
  const name = named && source.textOf(named).split('.').at(-1);
  const hasBody = fieldOf(defined, 'body') !== undefined;
  if (isFunction(defined) && hasBody) return { sort: 'function', name: name ?? 'default', defined };
  if (SCOPES.test(node.type) && hasBody) return { sort: 'scope', name, defined: node };
  const isRequired = value !== undefined && /^require\(/.test(source.textOf(value));
  return { sort: IMPORTS.test(node.type) || node.type === 'mod_item' || isRequired ? 'import' : 'other' };
}

function printOf(source: Source, node: Syntax): string {
  if (source.isComment(node) || isLayout(source, node)) return '';
  if (node.children.length === 0 || /string|char/.test(node.type)) return `${JSON.stringify(tokenOf(source, node))} `;
  const isGrouping = source.grammar === 'python' && node.type === 'parenthesized_expression';
  const inner = (isGrouping ? namedIn(node) : node.children).map((child) => printOf(source, child)).join('');
  return isGrouping ? inner : `${node.type}(${inner})`;
}

/** A token's text, with a string's quotes and line ends as any formatter might have chosen them. */
function tokenOf(source: Source, node: Syntax): string {
  const text = source.textOf(node).replaceAll('\r\n', '\n');
  return node.type === 'string' ? text.replace(/^(\w*)('''|"""|'|")(.*)\2$/s, '$1"$3"') : text;
}

function isLayout(source: Source, { type, parent, end }: Syntax): boolean {
  if (type === 'line_continuation' || type === '\n') return true;
  if (type === ';') return source.isScript && parent?.type !== 'for_statement' && parent?.end === end;
  if (type !== ',' || !parent) return false;
  const [last, closer] = parent.children.filter((child) => !source.isComment(child)).slice(-2);
  if (last?.end !== end || !/^[)\]}]$/.test(closer?.type ?? '')) return false;
  return (
    !KEEPS_COMMA.test(parent.type) ||
    (parent.type === 'array' && !/[,[]\s*,$/.test(source.text.slice(parent.start, end)))
  );
}

/** The tokens of a span that are more than layout. */
export function tokensIn(source: Source, span: Span): string[] {
  const leaves = source.leavesIn(span).filter((leaf) => !isLayout(source, leaf));
  return leaves.map((leaf) => {
    // Not every character of a string is in a leaf, so the first leaf stands for it all.
    const string = ancestorsOf(leaf).findLast(({ type }) => type.includes('string'));
    return string ? (string.start === leaf.start ? tokenOf(source, string) : '') : source.textOf(leaf);
  });
}

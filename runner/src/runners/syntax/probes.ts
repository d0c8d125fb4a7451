import type { Hunk } from './compare.ts';
import { importedBy } from './names.ts';
import { type Grammar, type Splice, spliced } from './parse.ts';
import { isBlock, isFunction, statementsOf } from './statements.ts';
import { ancestorsOf, descendantsOf, fieldOf, namedIn, Source, type Span, type Syntax } from './tree.ts';

/** How to tell whether a change is executed. */
export interface Probe {
  /** It is executed if one of these lines is. Absent where they run without it too, as in a function of one line. */
  lines?: [number, number];
  /** Ends the tests when it is reached. */
  raise: Splice;
}

const SCRIPT_RAISE = "(() => { Promise.reject(new Error('reached')); if (Date) throw new Error('reached'); })()";

/** None of these can be caught by the code around it. */
const RAISES: Record<Grammar, string> = {
  python: "__import__('os')._exit(97)",
  javascript: `;${SCRIPT_RAISE};`,
  typescript: `;${SCRIPT_RAISE};`,
  tsx: `;${SCRIPT_RAISE};`,
  go: 'if true { go func() { panic("reached") }(); select {} };',
  rust: 'if true { std::process::abort(); }',
  java: 'Runtime.getRuntime().halt(97);',
};

const NOT_EXECUTED =
  /^((global|nonlocal)_statement|type_\w*declaration|interface_declaration|explicit_constructor\w+)$/;
const HOLDS_NO_CODE = /^(class_body|declaration_list|import_spec_list|enum_body_declarations)$/;
const CASES = /^(switch_(body|block)|match_block)$/;

/** `undefined` for a change with no statement that could be seen to run. */
export function probeOf(source: Source, hunk: Hunk): Probe | undefined {
  const { sort, come, of, now, block, neighbours } = hunk;
  const defined = (of?.now ?? (sort === 'function' ? come[0] : undefined))?.defined;
  if (defined) return isFunction(defined) ? atStartOf(source, fieldOf(defined, 'body')) : undefined;
  if (of) {
    const isUnconditional = /^\s*(else\s*[:{]|except\b|catch\b|finally\b)/.test(source.textOf(now));
    return (isUnconditional && atStartOf(source, of.block)) || before(source, block, of.now, of.now);
  }
  if (sort !== 'other') return undefined;
  const run = come.filter(({ node }) => !NOT_EXECUTED.test(node.type));
  const beside = neighbours.find(({ start }) => start >= now.start) ?? neighbours.at(-1);
  const [first, last] = come.length > 0 ? [run[0], run.at(-1)] : [beside, beside];
  if (!first || !last || (come.length === 0 && !hunk.within)) return undefined;
  const inner = CASES.test(block.type) || first.node.type === 'case_clause';
  return inner ? inCases(source, block, run) : before(source, block, first, last);
}

/** A new case runs when its statements do. Of any other change to cases, only the switch around them can tell. */
function inCases(source: Source, cases: Syntax, [only, more]: Hunk['come']): Probe | undefined {
  const own = only && !more ? atStartOf(source, only.node.children.findLast(isBlock)) : undefined;
  const whole = ancestorsOf(cases).find(({ parent }) => parent && isBlock(parent));
  return own ?? (whole?.parent && before(source, whole.parent, whole, whole));
}

function atStartOf(source: Source, body: Syntax | undefined): Probe | undefined {
  if (!body) return undefined;
  if (!isBlock(body)) {
    return source.isScript
      ? { raise: { ...spanOf(body), text: `(${SCRIPT_RAISE}, ${source.textOf(body)})` } }
      : undefined;
  }
  const run = statementsOf(source, body).filter(({ node }) => !NOT_EXECUTED.test(node.type));
  const [first, last] = [run[0], run.at(-1)];
  return first && last && before(source, body, first, last);
}

function before(source: Source, block: Syntax, first: Span, last: Span): Probe | undefined {
  const { grammar } = source;
  const isAtTop = !block.parent && grammar !== 'python' && !source.isScript;
  if (isAtTop || HOLDS_NO_CODE.test(block.type) || CASES.test(block.type)) return undefined;
  const isOnOwnLine = source.leadOf(first.start).trim() === '';
  const gap = grammar !== 'python' ? ' ' : isOnOwnLine ? source.breakAt(first.start) : '; ';
  return {
    lines: isOnOwnLine ? source.linesOf({ start: first.start, end: last.end }) : undefined,
    raise: { start: first.start, end: first.start, text: RAISES[grammar] + gap },
  };
}

function spanOf({ start, end }: Span): Span {
  return { start, end };
}

const RUST_DEFAULTS =
  /^(\(\)|bool|char|[iuf]\d+|[iu]size|String|&('\w+ )?(str|\[.*\])|(Vec|Option|\w+Map|\w+Set)<.*>)$/s;
const JAVA_DEFAULTS: Record<string, string> = {
  void_type: '',
  boolean_type: 'false',
  integral_type: '0',
  floating_point_type: '0',
};

/** Has a function return at once with nothing. Its body stays, so that all it imports and declares is still used. */
export function emptying(source: Source, defined: Syntax): Splice | undefined {
  const body = fieldOf(defined, 'body');
  if (!body) return undefined;
  const nothing = source.grammar === 'javascript' ? 'undefined' : 'undefined as never';
  if (!isBlock(body)) return { ...spanOf(body), text: nothing };
  const statements = statementsOf(source, body);
  // A constructor must call its parent's first.
  const first = statements[statements.findIndex((each) => /^(super|this)\(/.test(source.textOf(each))) + 1];
  if (!first) return undefined;
  const at = (text: string): Splice => ({ start: first.start, end: first.start, text });
  if (source.isScript)
    return at(
      `if (Date) return${source.textOf(fieldOf(defined, 'name') ?? body) === 'constructor' ? '' : ` ${nothing}`}; `,
    );
  if (source.grammar === 'python') {
    return at(`return${source.leadOf(first.start).trim() === '' ? source.breakAt(first.start) : '; '}`);
  }
  if (source.grammar === 'go') return at(`if true { return ${goZeros(source, fieldOf(defined, 'result'))} }; `);
  if (source.grammar === 'rust')
    return at(`if true { return ${rustDefault(source, fieldOf(defined, 'return_type'))}; } `);
  return at(`if (true) return ${JAVA_DEFAULTS[fieldOf(defined, 'type')?.type ?? 'void_type'] ?? 'null'}; `);
}

function goZeros(source: Source, result: Syntax | undefined): string {
  const parts = result?.type === 'parameter_list' ? namedIn(result) : [];
  if (!result || parts.some((part) => fieldOf(part, 'name'))) return '';
  return (parts.length > 0 ? parts : [result]).map((type) => `*new(${source.textOf(type)})`).join(', ');
}

/** A type with no known empty value leaves only a body that never returns. */
function rustDefault(source: Source, result: Syntax | undefined): string {
  const type = result ? source.textOf(result) : '()';
  if (RUST_DEFAULTS.test(type)) return 'Default::default()';
  const wrapped = type.endsWith('Result') ? '()' : /^[\w:]*Result<([^,<]+(<.*?>)?)(,.*)?>$/s.exec(type)?.[1];
  return wrapped && RUST_DEFAULTS.test(wrapped) ? 'Ok(Default::default())' : 'unimplemented!()';
}

/** Gives the variables that some statements declare no value, where the language has one for that. */
export function unsetting(source: Source, statements: Hunk['come']): Splice[] {
  const text =
    source.grammar === 'python' ? 'None' : source.grammar === 'javascript' ? 'undefined' : 'undefined as never';
  if (source.grammar !== 'python' && !source.isScript) return [];
  const isBinder = ({ type }: Syntax): boolean =>
    /^(assignment(_expression)?|variable_declarator|\w*field_definition)$/.test(type);
  const binders = statements.flatMap(({ node }) => descendantsOf(node, (each) => isBinder(each) || isBlock(each)));
  const values = binders.flatMap((node) => (isBinder(node) && fieldOf(node, 'right', 'value')) || []);
  return values.flatMap((value) =>
    /^(None|undefined|null)$/.test(source.textOf(value)) ? [] : { ...spanOf(value), text },
  );
}

/** Go refuses an import or a variable that nothing uses, which is what an edit to its uses leaves. */
export async function withUnusedAllowed(path: string, text: string, head: string): Promise<string> {
  const source = path.endsWith('.go') ? await Source.read(path, text) : undefined;
  if (!source) return text;
  const nodes = descendantsOf(source.root);
  const isUsed = (name: string, leaves: Syntax[], own: Span): boolean =>
    leaves.some((leaf) => {
      const isSet = leaf.parent?.field === 'left' && leaf.parent.type === 'expression_list';
      const isName = leaf.type === 'identifier' || leaf.type === 'package_identifier';
      return isName && !isSet && (leaf.start < own.start || leaf.start >= own.end) && source.textOf(leaf) === name;
    });
  const all = source.leavesIn(source.root);
  const imports = nodes.flatMap((spec): Splice[] => {
    const [name] =
      spec.type === 'import_spec' ? source.leavesIn(spec).flatMap((leaf) => importedBy(source, leaf) ?? []) : [];
    // A name that the head never uses either was a wrong guess at the package's.
    if (!name || isUsed(name, all, spec) || !head.includes(`${name}.`)) return [];
    return [{ start: spec.start, end: fieldOf(spec, 'path')?.start ?? spec.start, text: '_ ' }];
  });
  const variables = nodes.flatMap((node): Splice[] => {
    const { type, parent, end } = node;
    if (!/^(short_)?var_declaration$/.test(type) || !parent?.parent || !isBlock(parent)) return [];
    const declared =
      type === 'var_declaration'
        ? namedIn(namedIn(node)[0]).filter(({ field }) => field === 'name')
        : namedIn(fieldOf(node, 'left'));
    const later = source.leavesIn({ start: end, end: parent.end });
    const unused = declared
      .map((leaf) => source.textOf(leaf))
      .filter((name) => name !== '_' && !isUsed(name, later, node));
    return unused.map((name) => ({ start: end, end, text: `; _ = ${name}` }));
  });
  return spliced(text, [...imports, ...variables]);
}

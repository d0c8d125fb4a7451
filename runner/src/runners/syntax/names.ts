import type { Hunk } from './compare.ts';
import { functionAround, type Statement, statementsOf, tokensIn } from './statements.ts';
import { ancestorsOf, fieldOf, namedIn, type Source, type Span, type Syntax } from './tree.ts';

const PATTERNS = /_pattern$|^(pattern_list|expression_list|as_pattern_target|typed_parameter)$/;
const PARAMETERS = /^((formal_|lambda_|closure_)?parameters)$/;
const DECLARATIONS =
  /definition$|declaration$|declarator$|_(item|spec|signature|elem)$|parameter$|^(named_expression|enum_\w+)$/;
const ASSIGNMENTS = /^(assignment(_expression)?|short_var_declaration|for(_in)?_statement|range_clause)$/;
const TYPES =
  /^(export_statement )?(type_\w*declaration|interface_declaration|enum_declaration|(struct|enum|type)_item|(const|var)_declaration)/;
const EXPORTS = /^(__all__\b|module\.exports\b|exports\.|export\s*(type\s*)?[{*]|export default \w+;?$)/;
const WORDS = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

/** The names by which a change depends on others. */
export interface Names {
  /** What it binds that it did not bind, and the reverse. */
  binds: string[];
  unbinds: string[];
  /** Those of them that the other version does not know. */
  declares: string[];
  removes: string[];
  /** What only its new text mentions, and what only its old text does. */
  uses: string[];
  used: string[];
  /** Whether other files may see what it binds. */
  isShared: boolean;
  /** It does nothing but declare, import or export names, or take such a thing out. */
  isDeclaration: boolean;
  isExport: boolean;
  /** The function whose callers must change with it, as it takes or gives another number of values. */
  resigns?: string;
}

export function wordsOf(text: string): string[] {
  return text.match(WORDS) ?? [];
}

const known = new WeakMap<Syntax, Set<string>>();

/** All the names in a function or a file. */
export function namesBelow(source: Source, node: Syntax = source.root): Set<string> {
  const names = known.get(node) ?? new Set(mentioned(source, [node]));
  known.set(node, names);
  return names;
}

export function namesOf(hunk: Hunk, before: Source, after: Source): Names {
  const { sort, gone, come, within } = hunk;
  const isExport = come.length > 0 && come.every((each) => EXPORTS.test(after.textOf(each)));
  const read = (source: Source, spans: Span[]): string[] =>
    sort === 'import' || isExport ? spans.flatMap((span) => wordsOf(source.textOf(span))) : mentioned(source, spans);
  const [said, says] = [read(before, hunk.old), read(after, [hunk.now])];
  const [bound, binding] = [boundBy(hunk, before, hunk.old, gone), boundBy(hunk, after, [hunk.now], come)];
  const [binds, unbinds] = [without(binding.keys(), bound.keys()), without(bound.keys(), binding.keys())];
  const isDefinition = sort === 'function' || sort === 'scope';
  const declares = binds.filter(
    (name) => isDefinition || !namesBelow(before, binding.get(name) ? within?.old : undefined).has(name),
  );
  const removes = unbinds.filter(
    (name) => isDefinition || !namesBelow(after, bound.get(name) ? within?.now : undefined).has(name),
  );
  const isAdditive = isSubsequence(
    hunk.old.flatMap((span) => tokensIn(before, span)),
    tokensIn(after, hunk.now),
  );
  const bindsOnly = (source: Source, statements: Hunk['come'], names: string[]): boolean =>
    statements.every((each) => {
      const own = [...boundBy(hunk, source, [each], [each]).keys()];
      return (
        own.length > 0 && own.every((name) => names.includes(name)) && !/^(if|for|with|try|while)/.test(each.node.type)
      );
    });
  const isSignature = hunk.of?.now.sort === 'function';
  const isType = come.length > 0 && come.every(({ node }) => TYPES.test(`${node.type} ${namedIn(node)[0]?.type}`));
  const isDeclaration =
    sort === 'import' || isDefinition
      ? declares.length + removes.length > 0
      : isSignature || isType || isExport
        ? isAdditive && (isExport || declares.length > 0)
        : sort === 'other' && bindsOnly(after, come, declares) && bindsOnly(before, gone, removes);
  const isResigned = hunk.of && isSignature && arityOf(hunk.of.old.defined) !== arityOf(hunk.of.now.defined);
  return {
    ...{ binds, unbinds, declares, removes, isDeclaration, isExport },
    uses: without(says, said),
    used: without(said, says),
    isShared: sort !== 'import' && ([...binding.values(), ...bound.values()].includes(false) || isSignature),
    resigns: isResigned ? hunk.of?.now.name : undefined,
  };
}

export function mentioned(source: Source, spans: Span[]): string[] {
  return spans.flatMap((span) =>
    source.leavesIn(span).flatMap((leaf) => (leaf.type.includes('identifier') ? source.textOf(leaf) : [])),
  );
}

/** Each name that some spans bind for the code around them, and whether it is local to a function. */
function boundBy(
  { sort, within }: Hunk,
  source: Source,
  spans: Span[],
  statements: Hunk['come'],
): Map<string, boolean> {
  const isLocal = within !== undefined;
  if (sort === 'function' || sort === 'scope') {
    return new Map(statements.flatMap(({ name }) => (name ? [[name, isLocal]] : [])));
  }
  const bound = new Map<string, boolean>();
  for (const leaf of spans.flatMap((span) => source.leavesIn(span))) {
    const text = source.textOf(leaf);
    if (sort === 'import') {
      const name = importedBy(source, leaf);
      if (name) bound.set(name, isLocal);
    } else if (!leaf.type.includes('identifier') || (!isLocal && functionAround(leaf))) continue;
    else if (/^(attribute|property)$/.test(leaf.field ?? '') && leaf.parent && isBound(leaf.parent))
      bound.set(text, false);
    else if (isBound(leaf)) bound.set(text, isLocal);
  }
  return bound;
}

function isBound(leaf: Syntax): boolean {
  let node = leaf;
  while (node.parent && PATTERNS.test(node.parent.type) && !/^(key|type|right)$/.test(node.field ?? '')) {
    if (node.parent.type === 'as_pattern') return node.field === 'alias';
    node = node.parent;
  }
  const around = node.parent?.type ?? '';
  if (node.field === 'name' || node.field === 'property') return DECLARATIONS.test(around);
  return node.field === 'left' ? ASSIGNMENTS.test(around) : node.field === 'pattern' || PARAMETERS.test(around);
}

/** The name that a token of an import binds. A Go package is taken to be named as its path ends. */
export function importedBy(source: Source, leaf: Syntax): string | undefined {
  const text = source.textOf(leaf);
  const around = [leaf, ...ancestorsOf(leaf)];
  if (source.grammar === 'go' && leaf.type.endsWith('content')) {
    const isNamed = fieldOf(leaf.parent?.parent, 'name') !== undefined;
    return isNamed ? undefined : wordsOf(text.replace(/[/.]v\d+$/, '').replace(/-go$/, '')).at(-1);
  }
  const isOrigin = around.some(({ field }) => /^(module_name|path|scope|source|value)$/.test(field ?? ''));
  return leaf.type.includes('identifier') && !isOrigin ? text : undefined;
}

function arityOf(defined: Syntax | undefined): string {
  const isRequired = (node: Syntax): boolean =>
    !/default|optional|splat|variadic|spread|rest|separator|assignment/.test(node.type) && !fieldOf(node, 'value');
  const count = (node: Syntax): number => Math.max(1, node.children.filter(({ field }) => field === 'name').length);
  const [taken, given] = [fieldOf(defined, 'parameters'), fieldOf(defined, 'result')];
  const results = given?.type === 'parameter_list' ? namedIn(given).length : Number(given !== undefined);
  return `${namedIn(taken).reduce((sum, node) => sum + (isRequired(node) ? count(node) : 0), 0)} ${results}`;
}

function isSubsequence(part: string[], whole: string[]): boolean {
  let found = 0;
  for (const token of whole) if (token === part[found]) found += 1;
  return found >= part.length;
}

function without(some: Iterable<string>, others: Iterable<string>): string[] {
  const excluded = new Set(others);
  return [...new Set(some)].filter((name) => !excluded.has(name));
}

/** The statements at the top of a file that define a name, and all that those use in turn. */
export function statementsBehind(source: Source, name: string): Syntax[] {
  const wanted = new Set([name]);
  const defines = ({ node, name: own }: Statement): boolean => {
    const bound = source
      .leavesIn(node)
      .filter((leaf) => isBound(leaf) && (!functionAround(leaf) || leaf.field === 'name'));
    return (own ? [own] : mentioned(source, bound)).some((each) => wanted.has(each));
  };
  const [all, chosen] = [statementsOf(source, source.root), new Set<Statement>()];
  for (
    let added = all.filter(defines);
    added.length > 0;
    added = all.filter((each) => !chosen.has(each) && defines(each))
  ) {
    for (const each of added) chosen.add(each);
    const leaves = added.flatMap((each) => source.leavesIn(each)).filter(({ field }) => field !== 'attribute');
    for (const used of mentioned(source, leaves)) wanted.add(used);
  }
  return all.flatMap((each) => (chosen.has(each) ? each.node : []));
}

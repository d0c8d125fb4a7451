import type { Splice } from './parse.ts';
import { isBlock } from './statements.ts';
import { ancestorsOf, descendantsOf, fieldOf, namedIn, type Source, type Syntax } from './tree.ts';

/** The kinds of fault, those first that a weak test most often misses. */
export const OPERATORS = [
  'boundary',
  'logic',
  'comparison',
  'arithmetic',
  'constant',
  'call',
  'loop',
  'condition',
  'dropped-statement',
  'text',
] as const;

/** A small fault, which changes one line. */
export interface Mutant extends Splice {
  operator: (typeof OPERATORS)[number];
  line: number;
  /** The innermost statement that holds it. */
  statement: Syntax;
  /** It takes out a declaration, so it may only leave a name missing. */
  dropsName?: boolean;
}

type Fault = Omit<Mutant, 'line' | 'statement'>;

const pairs = (...both: [string, string][]): Record<string, string> =>
  Object.fromEntries(both.flatMap(([one, other]) => [[one, other] as const, [other, one] as const]));

const BOUNDARIES = pairs(['<', '<='], ['>', '>=']);
const NEGATIONS = pairs(['<', '>='], ['>', '<='], ['==', '!='], ['===', '!=='], ['is', 'is not'], ['in', 'not in']);
const LOGIC: Record<string, string> = { ...pairs(['and', 'or'], ['&&', '||']), '??': '&&' };
const ARITHMETIC = { ...pairs(['+', '-'], ['*', '/'], ['|', '&'], ['<<', '>>']), '%': '/', '**': '*', '^': '|' };
const PYTHON_ARITHMETIC = { ...ARITHMETIC, ...pairs(['/', '//']), '%': '//' };
const CALLS = {
  ...pairs(['min', 'max'], ['any', 'all'], ['some', 'every'], ['floor', 'ceil'], ['Min', 'Max']),
  ...pairs(['startsWith', 'endsWith'], ['starts_with', 'ends_with'], ['HasPrefix', 'HasSuffix']),
};
const PYTHON_CALLS = { ...pairs(['min', 'max'], ['any', 'all']), sorted: 'list', reversed: 'list' };

const BINARY = /^((binary|boolean|comparison)_operator|binary_expression)$/;
const COMPOUND = /^(augmented_assignment(_expression)?|compound_assignment_expr|assignment_(statement|expression))$/;
const NUMBERS = /^(integer|float|number|(int|float|integer|decimal_integer|decimal_floating_point)_literal)$/;
const STRINGS = /^((template_)?string|(interpreted_|raw_)?string_literal)$/;
const CALL = /^(call|call_expression|method_invocation|macro_invocation|new_expression|object_creation_expression)$/;
const THROWS = /^(raise|throw)_statement$/;
const DROPPABLE = /^(expression|return|raise|throw|delete|assignment|inc|dec|defer)_statement$/;
/** What is never executed, or is no requirement. */
const PASSED_OVER =
  /^(type|type_(annotation|arguments|parameters|alias_declaration)|interface_declaration|array_type|attribute_item|\w*annotation|(future_)?import\w*|use_declaration)$/;
const LOGS =
  /^(print|e?println|e?print|dbg|trace|debug|info|warn|error)!?$|(^|\.)_?(console|log|logger|logging|warnings|slog|tracing)(\.|::)|^(fmt\.F?[Pp]rint|System\.(out|err)\.)/i;
const MESSAGES = /(Error|Exception|Errorf|errors\.(New|Wrapf?)|^panic|\.expect)!?$/;

/**
 * Every mutant of a file, in the order of the source. Logging and the wording of errors get none.
 * `printsMatter` is for a program whose checks read what it prints.
 */
export function mutantsOf(source: Source, { roots = [source.root], printsMatter = false } = {}): Mutant[] {
  const isPassedOver = (node: Syntax): boolean =>
    source.isComment(node) || (node.isNamed && PASSED_OVER.test(node.type)) || isLogging(source, node, printsMatter);
  const nodes = roots.flatMap((root) => descendantsOf(root, (node) => isPassedOver(node) || STRINGS.test(node.type)));
  const mutants = nodes.flatMap((node) => {
    const faults = node.isNamed && !isPassedOver(node) ? faultsOf(source, node) : [];
    const statement = faults.length > 0 && [node, ...ancestorsOf(node)].find(({ parent }) => parent && isBlock(parent));
    return statement ? faults.map((fault) => ({ ...fault, line: source.lineAt(fault.start), statement })) : [];
  });
  return mutants
    .filter((mutant) => !source.textOf(mutant).includes('\n') && source.textOf(mutant) !== mutant.text)
    .toSorted((a, b) => a.start - b.start);
}

function calleeOf(source: Source, node: Syntax): string {
  const given = CALL.test(node.type) ? (fieldOf(node, 'arguments') ?? node.children.at(-1)) : undefined;
  return given ? source.textOf({ start: node.start, end: given.start }) : '';
}

function isLogging(source: Source, node: Syntax, printsMatter: boolean): boolean {
  const call = node.type === 'expression_statement' ? node.children[0] : undefined;
  const callee = call ? calleeOf(source, call) : '';
  return LOGS.test(callee) && !(printsMatter && callee === 'print');
}

function faultsOf(source: Source, node: Syntax): Fault[] {
  return [operatorFaults, valueFaults, callFaults, statementFaults].flatMap((find) => find(source, node));
}

function put(operator: Fault['operator'], { start, end }: Syntax, text: string | undefined): Fault[] {
  return text === undefined ? [] : [{ operator, start, end, text }];
}

function lookUp(table: Record<string, string>, key: string): string | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

function operatorFaults(source: Source, node: Syntax): Fault[] {
  const isPython = source.grammar === 'python';
  const arithmetic = isPython ? PYTHON_ARITHMETIC : ARITHMETIC;
  const signs = node.children.filter(({ isNamed }) => !isNamed);
  if (BINARY.test(node.type)) {
    if (isMessage(source, node) && namedIn(node).some(({ type }) => STRINGS.test(type))) return [];
    return signs.flatMap((sign) => [
      ...put('boundary', sign, lookUp(BOUNDARIES, sign.type)),
      ...put('comparison', sign, sign.type === 'in' && !isPython ? undefined : lookUp(NEGATIONS, sign.type)),
      ...put('logic', sign, lookUp(LOGIC, sign.type)),
      ...put('arithmetic', sign, lookUp(arithmetic, sign.type)),
    ]);
  }
  const [sign] = signs;
  if (!sign) return [];
  if (COMPOUND.test(node.type)) return put('arithmetic', sign, lookUp(arithmetic, sign.type.slice(0, -1))?.concat('='));
  if (/^(update_expression|(inc|dec)_statement)$/.test(node.type)) {
    return put('arithmetic', sign, sign.type === '++' ? '--' : '++');
  }
  const operand = namedIn(node)[0];
  if (!operand || !/^((not|unary)_operator|unary_expression)$/.test(node.type) || !/^(not|[!~-])$/.test(sign.type))
    return [];
  return put(
    /not|!/.test(sign.type) ? 'logic' : 'arithmetic',
    { ...sign, end: sign.type === 'not' ? operand.start : sign.end },
    '',
  );
}

function isMessage(source: Source, node: Syntax): boolean {
  return [node, ...ancestorsOf(node)].some((each) => {
    const isAssertion = each.parent?.type === 'assert_statement' && namedIn(each.parent)[0] !== each;
    return isAssertion || THROWS.test(each.type) || MESSAGES.test(calleeOf(source, each));
  });
}

function valueFaults(source: Source, node: Syntax): Fault[] {
  if (/^(true|false|boolean_literal)$/.test(node.type)) {
    return put('constant', node, pairs(['true', 'false'], ['True', 'False'])[source.textOf(node)]);
  }
  if (NUMBERS.test(node.type)) {
    const [, digits = '', suffix] = /^(0[xob][\da-f_]+|[\d_.]+(?:e[-+]?\d+)?)(\w*)$/i.exec(source.textOf(node)) ?? [];
    const value = Number(digits.replaceAll('_', ''));
    if (digits === '' || !(Math.abs(value) < Number.MAX_SAFE_INTEGER)) return [];
    const isFloat = !/^0x/i.test(digits) && /[.e]/i.test(digits);
    const spell = (number: number): string =>
      (isFloat && Number.isInteger(number) ? `${number}.0` : `${number}`) + suffix;
    // After a minus sign, another would make a decrement.
    const near = [value + 1, value - 1].filter((each) => each >= 0 || source.text[node.start - 1] !== '-');
    return near.flatMap((each) => put('constant', node, spell(each)));
  }
  const opening = STRINGS.test(node.type) && /^[\w#]*('''|"""|['"`])/.exec(source.textOf(node));
  const isDirective = node.parent?.type === 'expression_statement' || node.field === 'tag' || node.field === 'source';
  if (!opening || isDirective || isMessage(source, node)) return [];
  const start = node.start + opening[0].length;
  return [{ operator: 'text', start, end: start, text: 'XX' }];
}

function callFaults(source: Source, node: Syntax): Fault[] {
  const callee = CALL.test(node.type) ? fieldOf(node, 'function', 'name') : undefined;
  if (!callee) return [];
  if (source.grammar !== 'python') {
    const name = fieldOf(callee, 'property', 'field') ?? callee;
    return put('call', name, lookUp(CALLS, source.textOf(name)));
  }
  const name = source.textOf(callee);
  // `list` takes no key, and a mutant that only crashes tests nothing.
  const hasKey =
    name === 'sorted' && namedIn(fieldOf(node, 'arguments')).some(({ type }) => type === 'keyword_argument');
  return put('call', callee, hasKey ? '(lambda items, **_: list(items))' : lookUp(PYTHON_CALLS, name));
}

function statementFaults(source: Source, node: Syntax): Fault[] {
  const { type, parent, children } = node;
  const isPython = source.grammar === 'python';
  const [word] = children;
  if (word && /^(break|continue)_(statement|expression)$/.test(type)) {
    const around = ancestorsOf(node).find((each) => /switch|^(for|while|do|loop|enhanced_for)_/.test(each.type));
    const swapped = around?.type.includes('switch')
      ? []
      : put('loop', word, word.type === 'break' ? 'continue' : 'break');
    return [...swapped, ...(isPython ? put('dropped-statement', node, 'pass') : [])];
  }
  if (/^if_(statement|expression)$/.test(type) && !isPython) {
    const condition = fieldOf(node, 'condition');
    const inner = condition?.type === 'parenthesized_expression' ? namedIn(condition)[0] : condition;
    const isPlain = inner && !/binary|unary|^let_/.test(inner.type);
    return isPlain ? put('condition', inner, `!(${source.textOf(inner)})`) : [];
  }
  if (!DROPPABLE.test(type) || !parent || !isBlock(parent) || !word) return [];
  if (!isPython) {
    const isLast = /^(return|throw)/.test(type) && !source.isScript;
    const isPlain = !descendantsOf(node, isBlock).some(isBlock) && !/^(super|['"])/.test(source.textOf(node));
    return isLast || !isPlain ? [] : put('dropped-statement', node, source.grammar === 'go' ? '' : ';');
  }
  if (word.type === 'ellipsis' || (word.type === 'assignment' && !fieldOf(word, 'right'))) return [];
  const dropsName = word.type === 'assignment' && fieldOf(word, 'left')?.type !== 'subscript';
  if (dropsName && isSharedWithInner(source, word)) return [];
  const isLong = source.textOf(node).includes('\n');
  if (isLong && source.leadOf(node.start).trim() !== '') return [];
  const [fault] = isLong
    ? put('dropped-statement', { ...node, end: node.start }, 'if False: ')
    : put('dropped-statement', node, 'pass');
  return fault ? [{ ...fault, dropsName }] : [];
}

/** A `nonlocal` needs its name to be assigned in the function around it, or the file does not compile. */
function isSharedWithInner(source: Source, assignment: Syntax): boolean {
  const around = ancestorsOf(assignment).find(({ type }) => type === 'function_definition');
  const inner = around
    ? descendantsOf(around).filter(({ type, parent }) => type === 'nonlocal_statement' && parent?.parent !== around)
    : [];
  const shared = inner.flatMap(namedIn).map((name) => source.textOf(name));
  return descendantsOf(fieldOf(assignment, 'left') ?? assignment).some((node) => shared.includes(source.textOf(node)));
}

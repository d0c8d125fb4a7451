import { childrenOf, type Node } from './parse.ts';

/** Something that a file defines under a name: a function, a class or module, or a call such as `test('name', …)`. */
export interface Definition {
  /** The names of the definitions around it, and then its own. */
  names: string[];
  kind: 'function' | 'scope' | 'titled';
  node: Node;
  /** Its decorators, attributes and doc comments, where they stand beside it. */
  marks: Node[];
  body: Node | null;
}

const FUNCTIONS = /^(generator_)?(function|method)_(definition|declaration|item)$/;
const SCOPES = /^(class_(definition|declaration)|(mod|impl|trait|struct|enum|macro)_(item|definition))$/;
const LAMBDAS = /^(arrow_function|function_expression|generator_function)$/;
const MARKS = /^(decorator|attribute_item|line_comment|block_comment)$/;

/** All the definitions below a node, each before those inside it. */
export function definitionsIn(node: Node, around: string[] = []): Definition[] {
  return childrenOf(node).flatMap((child) => {
    const found = child.isNamed ? definitionAt(child, around) : undefined;
    return found ? [found, ...definitionsIn(child, found.names)] : definitionsIn(child, around);
  });
}

function definitionAt(node: Node, around: string[]): Definition | undefined {
  const as = (kind: Definition['kind'], name: string, body: Node | null): Definition => ({
    names: [...around, name],
    kind,
    node,
    marks: marksOf(node),
    body,
  });
  const field = (name: string): Node | null => node.childForFieldName(name);
  if (FUNCTIONS.test(node.type)) {
    const owner = field('receiver')?.descendantsOfType('type_identifier')[0]?.text;
    return as('function', [owner, field('name')?.text].filter(Boolean).join('.'), field('body'));
  }
  if (SCOPES.test(node.type)) {
    const name = field('name')?.text ?? [field('trait')?.text, field('type')?.text].filter(Boolean).join(' for ');
    return as('scope', name, field('body'));
  }
  if (LAMBDAS.test(node.type)) {
    const name = ['name', 'left', 'key', 'property'].flatMap((each) => node.parent?.childForFieldName(each) ?? []);
    return name[0] && name[0].id !== node.id ? as('function', name[0].text, field('body')) : undefined;
  }
  const [title, ...rest] = node.type === 'call_expression' ? (field('arguments')?.namedChildren ?? []) : [];
  const isTitled =
    /^(template_)?string$/.test(title?.type ?? '') && rest.some((each) => LAMBDAS.test(each?.type ?? ''));
  return title && isTitled ? as('titled', title.text.slice(1, -1).replace(/\\(['"`\\])/g, '$1'), null) : undefined;
}

function marksOf(node: Node): Node[] {
  const marks: Node[] = [];
  for (let mark = node.previousNamedSibling; mark && MARKS.test(mark.type); mark = mark.previousNamedSibling) {
    marks.unshift(mark);
  }
  return marks;
}

export function keyOf({ names }: Pick<Definition, 'names'>): string {
  return names.join('\0');
}

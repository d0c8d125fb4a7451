import { type Definition, definitionsIn, keyOf } from './definitions.ts';
import { childrenOf, grammarOf, type Node, readSyntax, type Splice, spliced } from './parse.ts';

/** A place in a source file where tests stand, or could. `text` is empty where there are none. */
interface Slot extends Splice {
  /** What to put between tests that are added here and the code that follows. */
  gap: string;
  /** What stays when tests are taken out. */
  filler: string;
}

type Slots = Map<string, Slot[]>;

const LANGUAGES = {
  python: { sign: />>>/, slotsIn: pythonSlots },
  rust: { sign: /\btest\b[^\n]*\]|\/\/[/!].*```|#\[test/, slotsIn: rustSlots },
  other: { sign: /\bimport\.meta\.vitest\b/, slotsIn: vitestSlots },
};

function languageOf(grammar: string | undefined): (typeof LANGUAGES)['other'] {
  return LANGUAGES[grammar === 'python' || grammar === 'rust' ? grammar : 'other'];
}

/** Whether a source file may hold tests among its code: doctests, Rust's test modules, or Vitest's in-source tests. */
export function mayHoldInlineTests(path: string, text: string): boolean {
  return grammarOf(path) !== undefined && languageOf(grammarOf(path)).sign.test(text);
}

/** One version of a source file with the inline tests of another. Code that the other lacks keeps its own doctests. */
export async function withInlineTestsOf(path: string, code: string, tests: string): Promise<string> {
  const read = (root: Node, grammar: string): Slots | undefined =>
    root.hasError ? undefined : languageOf(grammar).slotsIn(root);
  const [own, wanted] = await Promise.all([readSyntax(path, code, read), readSyntax(path, tests, read)]);
  if (!own || !wanted) return code;
  const splices = [...own].flatMap(([key, slots]): Splice[] => {
    const other = wanted.get(key);
    if (!other) return [];
    const [was, now = ''] = [slots, other].map((some) => some.flatMap(({ text }) => text || []).join('\n'));
    if (was === now) return [];
    return slots.map(({ start, end, gap, filler }, index) => {
      const text = index === slots.length - 1 ? now : '';
      return { start, end, text: start === end ? text && text + gap : text || filler };
    });
  });
  return spliced(code, splices);
}

/** Namesakes, such as a property's getter and setter, are told apart by their order. */
function numbered(definitions: Definition[]): [string, Definition][] {
  const seen = new Map<string, number>();
  return definitions.map((definition) => {
    const key = keyOf(definition);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return [`${key}\0${seen.get(key)}`, definition];
  });
}

function pythonSlots(root: Node): Slots {
  const bodies = numbered(definitionsIn(root)).map(([key, { body }]) => [key, body] as const);
  const slots: Slots = new Map();
  for (const [key, body] of [['', root] as const, ...bodies]) {
    const first = body && childrenOf(body).find(({ type }) => type !== 'comment');
    if (!first) continue;
    const isDocstring = first.type === 'expression_statement' && first.firstNamedChild?.type === 'string';
    const { startIndex: start, endIndex, startPosition } = first;
    const isOnOwnLine =
      body === root ||
      body.parent?.children.findLast((each) => each?.type === ':')?.endPosition.row !== startPosition.row;
    const indent = root.text.slice(start - root.startIndex - startPosition.column, start - root.startIndex);
    const text = isDocstring && first.text.includes('>>>') ? first.text : '';
    slots.set(key, [
      { start, end: isDocstring ? endIndex : start, text, gap: isOnOwnLine ? `\n${indent}` : '; ', filler: '""' },
    ]);
  }
  return slots;
}

function vitestSlots(root: Node): Slots {
  const blocks = childrenOf(root).filter(
    (node) =>
      node.type === 'if_statement' && LANGUAGES.other.sign.test(node.childForFieldName('condition')?.text ?? ''),
  );
  const own = blocks.map(({ startIndex: start, endIndex: end, text }) => ({ start, end, text, gap: '', filler: '' }));
  const { endIndex: end } = root;
  return new Map([['', own.length > 0 ? own : [{ start: end, end, text: '', gap: '\n', filler: '' }]]]);
}

function rustSlots(root: Node): Slots {
  const slots: Slots = new Map();
  const tests = rustTestItems(root, '', slots);
  const isInTests = ({ node }: Definition): boolean =>
    tests.some(({ start, end }) => start <= node.startIndex && node.endIndex <= end);
  const inner = childrenOf(root).filter(({ text }) => text.startsWith('//!'));
  slots.set('//!', docSlots(inner, 0));
  for (const [key, { marks, node }] of numbered(definitionsIn(root).filter((each) => !isInTests(each)))) {
    const comments = marks.filter(({ text }) => text.startsWith('///'));
    slots.set(key, docSlots(comments, node.startIndex));
  }
  return slots;
}

function docSlots(comments: Node[], place: number): Slot[] {
  const hasTest = comments.some(({ text }) => text.includes('```'));
  const lines = comments.map(({ startIndex: start, text: whole }): Slot => {
    const text = whole.trimEnd();
    return { start, end: start + text.length, text: hasTest ? text : '', gap: '', filler: '' };
  });
  return lines.length > 0 ? lines : [{ start: place, end: place, text: '', gap: '\n', filler: '' }];
}

/** Notes each module's items that are built only for tests, and returns them all. */
function rustTestItems(body: Node, module: string, slots: Slots): Slot[] {
  const [own, nested]: [Slot[], Slot[]] = [[], []];
  let attributes: Node[] = [];
  for (const item of childrenOf(body).filter(({ type }) => !type.endsWith('comment'))) {
    if (item.type === 'attribute_item') {
      attributes.push(item);
      continue;
    }
    const inner = item.type === 'mod_item' ? item.childForFieldName('body') : null;
    const { startIndex: start } = attributes[0] ?? item;
    if (attributes.some(({ text }) => /^#\[(cfg\((all\()?test\b|(\w+::)*test\b)/.test(text))) {
      const text = [...attributes, item].map((each) => each.text).join('\n');
      own.push({ start, end: item.endIndex, text, gap: '', filler: '' });
    } else if (inner) nested.push(...rustTestItems(inner, `${module}::${item.childForFieldName('name')?.text}`, slots));
    attributes = [];
  }
  const end = module ? body.endIndex - 1 : body.endIndex;
  slots.set(`mod ${module}`, own.length > 0 ? own : [{ start: end, end, text: '', gap: '\n', filler: '' }]);
  return [...own, ...nested];
}

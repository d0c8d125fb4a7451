import type { Terms } from '../../formats/task.ts';
import { assignedBy, bodyOf, importedBy, type Line, logicalLines, parse, type Statement } from './python.ts';

const WORD = /(?<![\p{ID_Continue}.])[\p{ID_Start}_]\p{ID_Continue}*/gu;
const USE = /(?<![\p{ID_Continue}.])[\p{ID_Start}_]\p{ID_Continue}*(?!\p{ID_Continue}|\s*=[^=])/gu;
const BINDING =
  /\b(?:def|class|as)\s+(\p{ID_Continue}+)|\bfor\s(.{1,200}?)\sin\b|\blambda\b([^:]{0,200}):|(?<!\w)(\w+)\s*:=/gu;
const PARAMETER = /[(,]\s*\*{0,2}(\p{ID_Continue}+)(?=\s*[:=,)])/gu;
/** How the usual languages other than Python start a definition at the left margin. */
const OTHER_DEFINITION =
  /^(?:(?:export|default|pub|public|async|static|abstract) +){0,4}(?:function\*?|class|interface|struct|enum|trait|type|func(?: \([^)\n]*\))?|fn|def|const|let|var) +([\w$]+)/gm;

const BUILT_IN = new Set(
  `False None True and as assert async await break case class continue def del elif else except finally for from global
  if import in is lambda match nonlocal not or pass raise return try while with yield _ abs aiter all anext any ascii
  bin bool breakpoint bytearray bytes callable chr classmethod compile complex delattr dict dir divmod enumerate eval
  exec exit filter float format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter
  len list locals map max memoryview min next object oct open ord pow print property quit range repr reversed round set
  setattr slice sorted staticmethod str sum super tuple type vars zip Ellipsis NotImplemented BaseException Exception
  KeyboardInterrupt StopIteration StopAsyncIteration SystemExit GeneratorExit Warning DeprecationWarning UserWarning
  ArithmeticError AssertionError AttributeError ConnectionError EOFError FileExistsError FileNotFoundError ImportError
  IndexError IOError KeyError LookupError MemoryError ModuleNotFoundError NameError NotImplementedError OSError
  OverflowError PermissionError RecursionError RuntimeError SyntaxError TimeoutError TypeError UnicodeDecodeError
  UnicodeEncodeError UnicodeError ValueError ZeroDivisionError __name__ __file__ __doc__`.split(/\s+/),
);

export function isBuiltIn(name: string): boolean {
  return BUILT_IN.has(name);
}

/** The names that code reads and binds nowhere, built-in ones included. */
export function freeNames(lines: Line[]): Set<string> {
  const [used, bound] = [new Set<string>(), new Set<string>()];
  for (const code of logicalLines(lines)) {
    const imported = importedBy(code);
    const parameters = /^(async\s+)?def\s/.test(code) ? code.replace(/\[[^[\]]*\]/g, '').matchAll(PARAMETER) : [];
    const others = [...code.matchAll(BINDING), ...parameters].flatMap(
      (found) => found.slice(1).join(' ').match(WORD) ?? [],
    );
    for (const name of [...imported, ...assignedBy(code), ...others]) bound.add(name);
    if (imported.length === 0) for (const name of code.match(USE) ?? []) used.add(name);
  }
  return new Set([...used].filter((name) => !bound.has(name)));
}

/** The names that statements define themselves, which leaves out imports. */
export function ownNames(statements: Statement[]): string[] {
  return statements.flatMap(({ kind, names }) => (kind === 'import' ? [] : names));
}

/** What a file defines. A method is given as `Class.method`. */
export function definitionsIn(path: string, text: string): string[] {
  if (!path.endsWith('.py')) return [...text.matchAll(OTHER_DEFINITION)].map(([, name = '']) => name);
  const { statements } = parse(text);
  const methods = statements.flatMap((statement) =>
    methodsOf(statement).map((name) => `${statement.names[0]}.${name}`),
  );
  return [...ownNames(statements), ...methods];
}

export function methodsOf(statement: Statement): string[] {
  return statement.kind === 'class' ? ownNames(bodyOf(statement).statements.filter(({ kind }) => kind === 'def')) : [];
}

/** The words by which the public terms call on the code. */
export function publicWords(terms: Terms): Set<string> {
  const snippets = terms.examples.flatMap(({ setup, call }) => [setup, call]);
  return new Set([terms.function, terms.setup, ...snippets].join('\n').match(/\p{ID_Continue}+/gu));
}

import { mergeParts } from './merge.ts';
import { freeNames, isBuiltIn, ownNames } from './names.ts';
import type { Assembled, Code, Standing } from './pieces.ts';
import { isDefinition, linesOf, logicalLines, parse, type Scope, type Statement, toText } from './python.ts';
import { toTarget } from './target.ts';

/** Brings in what other blocks add: new definitions and settings, and any import or constant that the code now needs. */
export function addHelpers(file: Standing, built: Assembled | null, helpers: Code[], drafts: Code[]): Assembled | null {
  if (helpers.length === 0 && drafts.length < 2) return built;
  const target = toTarget(file.path, built?.text ?? file.text, file.called);
  const { statements } = target.scope;
  const bound = new Set(statements.flatMap(({ names }) => names));
  const own = new Set(ownNames(statements));
  const isRestated = built?.rule === 'fenced-block' && statements.length > 1;
  const adds = ({ path, role, scope }: Code): boolean => {
    if (!path || isRestated || role === 'usage' || role === 'old' || showsUse(scope)) return false;

    const actions = scope.statements.filter(({ kind }) => kind === 'action');
    const isSetting = ({ lines }: Statement): boolean => /^[\w.]+(\(\))?\.\w+ ?[(=]/.test(lines[0]?.code ?? '');
    const isSelfContained = [...freeNames(linesOf(scope))].every(
      (name) => isBuiltIn(name) || (bound.has(name) && !own.has(name)),
    );
    return actions.length > 0
      ? actions.every(isSetting) && isSelfContained
      : !built || scope.statements.some(isDefinition);
  };
  const parts = helpers.filter(adds).map(({ scope }) => scope);
  for (const name of parts.flatMap((part) => part.statements.flatMap(({ names }) => names))) bound.add(name);
  const started = new Set(parse(file.text).statements.flatMap(({ names }) => names));
  // A draft's names count only where the code could not run without them, and never those that a later block deleted.
  const offers = new Map(
    [
      ...bindings(drafts).filter(([name]) => !isBuiltIn(name) && !started.has(name)),
      ...bindings(helpers).filter(
        ([name, , role]) => !isBuiltIn(name) || (!isRestated && role !== 'usage' && role !== 'old'),
      ),
    ].map(([name, statement]) => [name, statement]),
  );
  const wanted = freeNames([target.scope, ...parts].flatMap(linesOf));
  const needed = new Set<Statement>();
  for (const name of built || parts.length > 0 ? wanted : []) {
    const statement = bound.has(name) ? undefined : offers.get(name);
    if (!statement) continue;
    needed.add(statement);
    for (const each of freeNames(statement.lines)) wanted.add(each);
  }
  const ordered = [...drafts, ...helpers].flatMap(({ scope }) => scope.statements.filter((each) => needed.has(each)));
  if (parts.length + ordered.length === 0) return built;
  return {
    text: toText(linesOf(mergeParts(target, [{ statements: ordered, tail: [] }, ...parts]))),
    rule: 'fenced-block-function',
    added: built ? undefined : parts.flatMap((part) => part.statements.flatMap(({ names }) => names)),
  };
}

function bindings(blocks: Code[]): [string, Statement, Code['role']][] {
  return blocks.flatMap(({ scope, role }) =>
    scope.statements.flatMap((each) => each.names.map((name): [string, Statement, Code['role']] => [name, each, role])),
  );
}

export function showsUse({ statements }: Scope): boolean {
  return statements.some(
    ({ kind, names, lines }) =>
      kind === 'main' ||
      /^test/i.test(kind === 'import' ? '' : (names[0] ?? '')) ||
      (kind === 'action' && logicalLines(lines).some((code) => /^(print\b|assert\b|>>>)/.test(code))),
  );
}

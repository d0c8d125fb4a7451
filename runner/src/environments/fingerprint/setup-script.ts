const TOKEN =
  /#.*|[a-zA-Z]{0,2}(?:("""|''')(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\[\s\S]|[^\\\n])*?\2)|[\w.]+|[=!<>+]=|\S|\n[ \t]*/g;
/** The arguments of `setup()` that describe the project itself. */
const OWN =
  /^(version|(long_)?description\w*|(author|maintainer)(_email)?|(download_)?url|project_urls|licen[sc]e\w*|keywords|classifiers|platforms|zip_safe|entry_points|scripts|test_suite|packages|py_modules|(include_)?package_data)$/;
const RELEASING = /^if sys\.argv \[ (- )?1 \] == ["'](publish|upload|release|tag)["'] :$/;

const isText = (token = ''): boolean => /^[a-zA-Z]{0,2}["']./s.test(token);
const stepOf = (token: string): number => Number(/^[([{]$/.test(token)) - Number(/^[)\]}]$/.test(token));

/** The statements of Python source, each as its indentation and its tokens. Throws where brackets or quotes are open. */
export function statementsOf(source: string): string[][] {
  const statements: string[][] = [['']];
  let depth = 0;
  for (const token of source.replace(/\\\n/g, '').match(TOKEN) ?? []) {
    depth += stepOf(token);
    if (depth < 0 || /^["']$/.test(token)) throw new SyntaxError('A bracket or a quote has no partner.');
    if (token.startsWith('\n') && depth === 0) statements.push([token.slice(1)]);
    else if (!/^[\n#]/.test(token)) statements.at(-1)?.push(token);
  }
  if (depth > 0) throw new SyntaxError('A bracket is not closed.');
  return statements.filter((tokens) => tokens.length > 1);
}

/** A setup.py is a program, so all of it counts but what is known to install nothing. */
export function setupScriptMeaning(source: string): string[][] {
  const statements = withoutReleasing(statementsOf(source))
    .filter((tokens) => !(tokens.length === 2 && isText(tokens[1])))
    .map(withoutOwnArguments);
  const isUnusedConstant = (statement: string[]): boolean => {
    const [, name = '', sign, ...value] = statement;
    if (sign !== '=' || !/^\w+$/.test(name) || !value.every((token) => isText(token) || !/^[a-z_]/i.test(token)))
      return false;
    const use = new RegExp(`^${name}($|\\.)|\\{${name}\\b`);
    return !statements.some((other) => other !== statement && other.some((token) => use.test(token)));
  };
  const depths = [...new Set(statements.map(([indent = '']) => indent.length))].sort((a, b) => a - b);
  return statements
    .filter((statement) => !isUnusedConstant(statement))
    .map(([indent = '', ...tokens]) => [
      `${depths.indexOf(indent.length)}`,
      ...tokens
        .filter((token, index) => !(token === ',' && stepOf(tokens[index + 1] ?? '') < 0))
        .map((token) => (isText(token) ? token.replaceAll("'", '"') : token)),
    ]);
}

/** Leaves out each block such as `if sys.argv[-1] == "publish":`, which no installer asks for. */
function withoutReleasing(statements: string[][]): string[][] {
  let opener: string | undefined;
  return statements.filter(([indent = '', ...tokens]) => {
    if (opener !== undefined && indent.length > opener.length) return false;
    opener = RELEASING.test(tokens.join(' ')) ? indent : undefined;
    return opener === undefined;
  });
}

function withoutOwnArguments(tokens: string[]): string[] {
  const calls: string[] = [];
  let skipping = 0;
  return tokens.filter((token, index) => {
    const isOwn = OWN.test(token) && tokens[index + 1] === '=' && /(^|\.)(setup|dict)$/.test(calls.at(-1) ?? '');
    if (!skipping && isOwn) skipping = calls.length;
    if (stepOf(token) > 0) calls.push(tokens[index - 1] ?? '');
    if (stepOf(token) < 0) calls.pop();
    if (calls.length < skipping) skipping = 0;
    const isKept = !skipping;
    if (token === ',' && calls.length === skipping) skipping = 0;
    return isKept;
  });
}

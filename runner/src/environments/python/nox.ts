import { fromPipWords, joined, literalsIn, type Needs, NOTHING } from './needs.ts';

const SESSION = /^def (?:tests?|unit|pytest)\((?:[^()]|\([^()]*\))*\).*\n((?:[ \t].*\n?|\n)*)/m;
const ARGUMENT = /(?:"[^"]*"|'[^']*'|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|[^,])+/g;

/** What the session of the tests always installs, as far as it is written out. */
export function noxNeeds(noxfile: string): Needs {
  const source = noxfile.replace(/(^|\s)#\s.*/gm, '');
  const body = SESSION.exec(source)?.[1] ?? '';
  const indent = /^[ \t]+(?=\S)/m.exec(body)?.[0];
  const calls = body.matchAll(new RegExp(`^${indent}session\\.install\\(((?:[^()]|\\([^()]*\\))*)\\)`, 'gm'));
  return joined(...[...calls].map(([, given = '']) => needsOfCall(given, source)));
}

function needsOfCall(given: string, source: string): Needs {
  const all = (given.match(ARGUMENT) ?? []).map((argument) => argument.trim());
  const words = all.flatMap((argument) => {
    if (/^("[^"]*"|'[^']*')$/.test(argument)) return literalsIn(argument);
    const constant = /^\*?(\w+)$/.exec(argument)?.[1];
    const value =
      constant && new RegExp(`^${constant}\\b[^=\\n]*= (["'].*|[[(](?:"[^"]*"|'[^']*'|[\\s,])*[\\])])$`, 'm');
    return value ? literalsIn(value.exec(source)?.[1] ?? '') : [];
  });
  const groups = all.flatMap((argument) => literalsIn(/dependency_groups\([^,]*,(.*)/s.exec(argument)?.[1] ?? ''));
  // An option whose value is computed would take the next word for it.
  const isWhole = all.every(
    (argument, index) => !/^["']-[-\w]+["']$/.test(argument) || /^["'\w]/.test(all[index + 1] ?? '"'),
  );
  return joined({ ...NOTHING, groups }, fromPipWords(isWhole ? words : []));
}

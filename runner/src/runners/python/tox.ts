import { quote } from '../../environments/command.ts';

/** Shell commands: those that set variables and the folder, and the project's own. */
export interface Steps {
  setUp: string[];
  commands: string[];
}

const TEMPORARY = '$PWD/.tox/tmp';
const VALUES: Record<string, string> = {
  toxinidir: '$PWD',
  toxroot: '$PWD',
  toxworkdir: '$PWD/.tox',
  workdir: '$PWD/.tox',
  envtmpdir: TEMPORARY,
  envlogdir: TEMPORARY,
  tempdir: TEMPORARY,
  envname: 'py',
  envpython: 'python',
  '/': '/',
  ':': ':',
};

/** What tox runs in the environment that every Python gets. `undefined` where that depends on more than we can fill in. */
export function toxSteps(ini: string, table: unknown): Steps | undefined {
  const { commands, variables, folder } = ini.includes('[testenv]') ? readIni(ini) : readTable(table);
  // Paths are filled in from the project's root, so a command that runs elsewhere cannot be written with them.
  if (folder && commands.some((line) => /\{(?!posargs)/.test(line))) return undefined;
  const own = commands.map(filledIn).map((line) => (line.startsWith('-') ? `(${line.slice(1).trim()} || true)` : line));
  const exports = variables.map(([name, value]) => `export ${name}="${filledIn(value.replace(/["$`\\]/g, '\\$&'))}"`);
  if (own.some((line) => line.includes('{'))) return undefined;
  const known = exports.filter((line) => !line.includes('{'));
  const setUp = [
    ...([...known, ...own].some((line) => line.includes('$PWD/.tox')) ? ['mkdir -p .tox/tmp'] : []),
    ...known,
    ...(folder ? [`cd ${filledIn(folder)}`] : []),
  ];
  return { setUp, commands: own };
}

function filledIn(text: string): string {
  return text
    .replace(/\{(\w+|[/:])\}/g, (whole, name) => VALUES[name.replaceAll('_', '')] ?? whole)
    .replace(/\{envbindir\}\/|\{env_bin_dir\}\//g, '')
    .replace(/\{env:\w+:([^{}]*)\}|\{tty:[^{}:]*(?::([^{}]*))?\}/g, '$1$2')
    .replace(/\{posargs(?::([^{}]*))?\}|(?<= )\[\](?= |$)/g, '$1')
    .trim();
}

interface Settings {
  commands: string[];
  variables: [string, string][];
  folder?: string;
}

/** A line that begins with a factor, as `dj52: …` does, is for some environments alone. A negated one holds for ours. */
function readIni(ini: string): Settings {
  const section = ini.split(/^(?=\[)/m).find((part) => part.startsWith('[testenv]')) ?? '';
  const linesOf = (key: string): string[] =>
    (new RegExp(`^${key}[ \\t]*[=:](.*(?:\\n(?:[ \\t].*|#.*)?$)*)`, 'm').exec(section)?.[1] ?? '')
      .replace(/\s*\\\n\s*/g, ' ')
      .split('\n')
      .map((line) =>
        line
          .replace(/(^|\s)#.*/, '')
          .trim()
          .replace(/^![\w.]+(-![\w.]+)*: /, ''),
      )
      .filter((line) => line && !/^[\w.,{}!-]+:\s/.test(line));
  const pairs = linesOf('set_?env').map((line) => /^(\w+)\s*=\s*(.*)/.exec(line));
  return {
    commands: [...linesOf('commands_pre'), ...linesOf('commands')],
    variables: pairs.flatMap((pair) => (pair ? [[pair[1] ?? '', pair[2] ?? ''] as [string, string]] : [])),
    folder: linesOf('change_?dir')[0],
  };
}

interface TomlEnvironment {
  commands?: unknown;
  set_env?: Record<string, unknown>;
  change_dir?: string;
}

function readTable(table: unknown): Settings {
  const { env_run_base: base = {}, legacy_tox_ini: ini } = (table ?? {}) as {
    env_run_base?: TomlEnvironment;
    legacy_tox_ini?: string;
  };
  if (typeof ini === 'string')
    return readIni(ini.replace(new RegExp(`^${/^[ \t]*(?=\[)/m.exec(ini)?.[0] ?? ''}`, 'gm'), ''));
  const wordsOf = (word: unknown): string[] => {
    if (typeof word === 'string') return [word.includes('{') ? word : quote(word).replace(/^'([\w=./:-]+)'$/, '$1')];
    const { replace, default: usual = [] } = word as { replace?: string; default?: unknown[] };
    return replace === 'posargs' ? [usual].flat().flatMap(wordsOf) : ['{}'];
  };
  const commands = Array.isArray(base.commands) ? base.commands : [];
  return {
    commands: commands.map((words) => [words].flat().flatMap(wordsOf).join(' ')).filter(Boolean),
    variables: Object.entries(base.set_env ?? {}).filter(
      (pair): pair is [string, string] => /^\w+$/.test(pair[0]) && typeof pair[1] === 'string',
    ),
    folder: base.change_dir,
  };
}

/** What an instance's `eval_script` does, besides what the harness does for every instance. */
export interface Script {
  /** `export` lines. */
  variables: string[];
  /** Lines that fetch packages or change the system. They need root or a network, and the patch has no say in them. */
  installs: string[];
  /** The other lines before the tests, such as a build. */
  builds: string[];
  /** It installs the project again, which compiles the extensions that a patch changed. */
  reinstalls: boolean;
  tests: string;
}

const HEREDOC = /<<-?\s*(['"]?)(\w+)\1\n[\s\S]*?\n\2$/gm;
const [START, END] = [/^.*>>>>> Start Test Output.*$/m, /^.*>>>>> End Test Output.*$/m];
/** Showing the state, activating conda, and putting the tests in place. */
const OF_THE_HARNESS =
  /^(#|set -|cd \/testbed$|(source|\.) \S*\/activate\b|conda activate |rm -f |git (config|status|show|diff|checkout|apply|-c)\b)/;
const REINSTALL = /\bpip3? install\b.* ["']?\.(\[.*\])?["']?( |$)|\bsetup\.py (install|develop)\b/;
const INSTALL = /\b(pip3?|conda|apt(-get)?|npm|pnpm|yarn) (-\S+ )*(install|ci|add|update)\b|\blocale-gen\b/;

export function readScript(text: string): Script {
  const [setUp = '', rest = ''] = text.replaceAll('\r\n', '\n').replace(HEREDOC, '').split(START);
  const script: Script = { variables: [], installs: [], builds: [], reinstalls: false, tests: testsIn(rest) };
  // Without the mark, the line that runs the tests cannot be told from a build.
  const isMarked = rest !== '';
  for (const line of setUp.split(/(?<!\\)\n/).map((each) => each.trim())) {
    if (!line || OF_THE_HARNESS.test(line)) continue;
    if (line.startsWith('export ')) script.variables.push(line);
    else if (REINSTALL.test(line)) script.reinstalls = true;
    else if (INSTALL.test(line)) script.installs.push(asInstall(line));
    else if (isMarked) script.builds.push(line);
  }
  return script;
}

function testsIn(rest: string): string {
  const lines = (rest.split(END)[0] ?? '').split('\n').filter((line) => !line.startsWith('SWEBENCH_'));
  return lines
    .join('\n')
    .trim()
    .replace(/^\((.*)\) \| cat$/s, '$1');
}

/** An image of one's own may have no locales to generate. The harness goes on after that error too. */
function asInstall(line: string): string {
  return line.includes('/etc/locale.gen') ? `if [ -e /etc/locale.gen ]; then ${line}; fi` : line;
}

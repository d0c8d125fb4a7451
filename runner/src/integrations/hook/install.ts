import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, join, relative, sep } from 'node:path';
import { applyEdits, getNodeValue, type JSONPath, modify, type ParseError, parseTree } from 'jsonc-parser';
import * as z from 'zod/mini';
import { quote } from '../../environments/command.ts';
import { writeAtomically } from '../../system/atomic.ts';
import { InputError } from '../../system/errors.ts';
import { installedPath } from '../../system/installation.ts';
import { decodeText } from '../../system/text.ts';
import { AGENTS, type HookedAgent } from './agents.ts';

const SECONDS = { start: 60, stop: 3600 };
const OURS = /(\bpatchdesk|\/dist\/cli\.js)['"]? hook (start|stop)\b/;

const Group = z.object({ hooks: z.optional(z.array(z.object({ command: z.optional(z.unknown()) }))) });
const Settings = z.object({ hooks: z.optional(z.catchall(z.object({}), z.unknown())) });
const Groups = z.optional(z.array(Group));

export interface HookEdit {
  path: string;
  isChanged: boolean;
  /** The command for each event. */
  commands: Record<string, string>;
}

/** Adds our two hooks to an agent's settings, in place of earlier ones of ours. All else keeps its text. */
export function installHook(top: string, agent: HookedAgent, flags: string[]): HookEdit {
  const path = join(top, agent.file);
  const commandOf = (step: string): string => [programFrom(top), 'hook', step, ...flags.map(quote)].join(' ');
  const commands = { SessionStart: commandOf('start'), [agent.stopEvent]: commandOf('stop') };
  const before = readSettings(path);
  if (String(ourCommands(path, before, agent)) === String(Object.values(commands)))
    return { path, isChanged: false, commands };
  let text = withoutOurs(path, before, agent);
  for (const [event, command] of Object.entries(commands)) {
    const timeout = SECONDS[event === agent.stopEvent ? 'stop' : 'start'] * agent.perSecond;
    text = edit(text, ['hooks', event, -1], { hooks: [{ type: 'command', command, timeout }] });
  }
  writeSettings(path, text);
  return { path, isChanged: true, commands };
}

export function removeHook(top: string, agent: HookedAgent): Omit<HookEdit, 'commands'> {
  const path = join(top, agent.file);
  const before = readSettings(path);
  const text = withoutOurs(path, before, agent);
  if (text !== before) writeSettings(path, text);
  return { path, isChanged: text !== before };
}

/** The lines of the project's settings that call our hooks. They change if anyone edits a hook's flags. */
export function hookLines(top: string): string[] {
  return Object.values(AGENTS)
    .map(({ file }) => join(top, file))
    .flatMap((path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []))
    .filter((line) => OURS.test(line));
}

/** The settings may be committed, so they name no path of this machine where that can be avoided. */
function programFrom(top: string): string {
  const program = realpathSync(installedPath('dist', 'cli.js'));
  const inProject = relative(top, program);
  if (inProject.startsWith(`node_modules${sep}`)) return `node "$(git rev-parse --show-toplevel)"/${quote(inProject)}`;
  // npx adds folders of its own, which the agent will not have.
  const lasting = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const found = lasting.map((folder) => join(folder, 'patchdesk')).find(existsSync);
  return found && realpathSync(found) === program ? 'patchdesk' : `${quote(process.execPath)} ${quote(program)}`;
}

function readSettings(path: string): string {
  const text = existsSync(path) ? decodeText(readFileSync(path), path) : '';
  return text.trim() ? text : '{}\n';
}

/** People link their settings to a folder of dotfiles. */
function writeSettings(path: string, text: string): void {
  writeAtomically(existsSync(path) ? realpathSync(path) : path, text);
}

function groupsIn(path: string, text: string, event: string): z.infer<typeof Group>[] {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0] || !tree) {
    const line = text.slice(0, errors[0]?.offset).split('\n').length;
    throw new InputError(`${path} is not valid JSON, at line ${line}. Nothing was written.`);
  }
  const settings = Settings.safeParse(structuredClone(getNodeValue(tree)));
  const groups = settings.success ? Groups.safeParse(settings.data.hooks?.[event]) : settings;
  if (!groups.success) throw new InputError(`${path}: hooks.${event} must be a list of hooks. Nothing was written.`);
  return groups.data ?? [];
}

function ourCommands(path: string, text: string, agent: HookedAgent): string[] {
  return ['SessionStart', agent.stopEvent]
    .flatMap((event) => groupsIn(path, text, event))
    .flatMap(({ hooks = [] }) => hooks.map(({ command }) => String(command)))
    .filter((command) => OURS.test(command));
}

/** Each removal takes the widest part that holds nothing else. */
function withoutOurs(path: string, text: string, agent: HookedAgent): string {
  for (const event of ['SessionStart', agent.stopEvent]) {
    const groups = groupsIn(path, text, event);
    for (const [index, { hooks = [] }] of groups.entries()) {
      const at = hooks.findIndex(({ command }) => OURS.test(String(command)));
      if (at < 0) continue;
      const within = hooks.length > 1 ? [index, 'hooks', at] : groups.length > 1 ? [index] : [];
      return withoutOurs(path, edit(text, ['hooks', event, ...within], undefined), agent);
    }
  }
  return text;
}

function edit(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const insertSpaces = !indent.startsWith('\t');
  const formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

import { relative } from 'node:path';
import { Argument, type Command } from 'commander';
import * as z from 'zod/mini';
import { jsonIn, messageOf } from '../../../../shared/text.ts';
import { AGENTS } from '../../integrations/hook/agents.ts';
import { installHook, removeHook } from '../../integrations/hook/install.ts';
import type { HookFlags } from '../../integrations/hook/session.ts';
import { type HookAnswer, type HookCall, onStart, onStop } from '../../integrations/hook/stop.ts';
import { findTop } from '../../system/commits.ts';
import { readStandardInput } from '../../system/text.ts';
import { addIntegrationFlags } from '../flags/gate.ts';
import { toSuiteFlags } from '../flags/suite.ts';
import { print, printJson } from '../output.ts';
import { untilStopped } from '../stopping.ts';

type AgentName = keyof typeof AGENTS;

const HookInput = z.object({
  session_id: z.optional(z.string()),
  cwd: z.optional(z.string()),
  hook_event_name: z.optional(z.string()),
});

const EXAMPLES = `
Examples:
  patchdesk hook install claude-code                 gate the agent's work, in Docker, each time that it stops
  patchdesk hook install codex --sandbox host        the same without Docker, and without isolation`;

export function register(program: Command): void {
  const hook = program
    .command('hook')
    .description('gate the work of Claude Code, Codex or Gemini CLI before it says "done"')
    .addHelpText('after', EXAMPLES);
  const agent = (): Argument => new Argument('<agent>').choices(Object.keys(AGENTS));
  const withFlags = (name: string, description: string): Command =>
    addIntegrationFlags(
      hook
        .command(name)
        .description(description)
        .option('--base <ref>', 'compare with this commit (default: the project as it stood when the agent began)'),
    );
  // To an agent, the exit status 2 of a bad flag would mean "go on", for ever.
  const forAgent = (name: string, description: string): Command =>
    withFlags(name, description).exitOverride((error) => {
      throw error.exitCode === 0 ? error : new Error('Correct the flags with patchdesk hook install.');
    });
  withFlags('install', "add the hook, with these flags, to the project's settings for an agent")
    .addArgument(agent())
    .action(install);
  hook.command('remove').description('take it out again').addArgument(agent().argOptional()).action(remove);
  forAgent('start', 'for the agent to call: remember the project as it stands').action((flags, command) =>
    answer(toSuiteFlags(flags, command), (call) => onStart(call).then(() => ({}))),
  );
  forAgent('stop', 'for the agent to call: gate its work').action((flags, command) =>
    answer(toSuiteFlags(flags, command), (call) => untilStopped((signal) => onStop(call, signal))),
  );
}

async function install(name: AgentName, options: HookFlags, command: Command): Promise<void> {
  const agent = AGENTS[name];
  const { path, isChanged, commands } = installHook(await findTop('.'), agent, givenFlags(command));
  print(isChanged ? `Wrote these hooks to ${relative('.', path)}:` : `${relative('.', path)} has these hooks already:`);
  for (const [event, text] of Object.entries(commands)) print(`  ${event}: ${text}`);
  print(`\n${await describeSandbox(options)}\n${agent.advice}`);
  print(`An agent with a shell can remove a hook, so gate its pull requests too.`);
}

async function describeSandbox({ sandbox = 'auto' }: HookFlags): Promise<string> {
  if (sandbox === 'host') return "The tests will run on this machine with no sandbox, and so will the agent's code.";
  if (sandbox !== 'auto' && sandbox !== 'docker') return `The tests will run in the ${sandbox} sandbox.`;
  const absence = await (await import('../../sandbox/docker/engine.ts')).whyNoEngine();
  const cure = absence ? ` For now, ${absence}: start it, or install the hook with --sandbox host.` : '';
  return `The tests will run in Docker, with no network.${cure}`;
}

function givenFlags(command: Command): string[] {
  return command.options.flatMap((option) => {
    const [name, flag] = [option.attributeName(), option.long ?? ''];
    if (command.getOptionValueSource(name) !== 'cli') return [];
    return option.required ? [command.getOptionValue(name)].flat().flatMap((each) => [flag, String(each)]) : flag;
  });
}

async function remove(name: AgentName | undefined): Promise<void> {
  const top = await findTop('.');
  const edits = (name ? [AGENTS[name]] : Object.values(AGENTS)).map((agent) => removeHook(top, agent));
  const changed = edits.filter(({ isChanged }) => isChanged).map(({ path }) => relative('.', path));
  print(changed.length > 0 ? `Removed the hooks from ${changed.join(' and ')}.` : 'No hook of patchdesk is installed.');
}

/** Whatever goes wrong here is not the agent's fault, so it goes to the person. */
async function answer(flags: HookFlags, work: (call: HookCall) => Promise<HookAnswer>): Promise<void> {
  try {
    const input = HookInput.safeParse(jsonIn(await readStandardInput())).data;
    if (!input) throw new Error("The hook's standard input is not the JSON that an agent sends.");
    // `cwd` follows the agent as it moves about.
    const folder = process.env.CLAUDE_PROJECT_DIR ?? input.cwd ?? process.cwd();
    const { block, message } = await work({ session: input.session_id ?? '', folder, flags });
    const decision = input.hook_event_name === AGENTS.gemini.stopEvent ? 'deny' : 'block';
    printJson({ ...(block && { decision, reason: block }), systemMessage: message });
  } catch (error) {
    const { sanitize } = await import('../../publish/sanitize/sanitize.ts');
    printJson({ systemMessage: `patchdesk did not check the change: ${sanitize(messageOf(error))}` });
  }
}

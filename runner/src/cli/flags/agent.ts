import { type Command, Option } from 'commander';
import { DEFAULT_RUN_CALLS, DEFAULT_RUN_SECONDS } from '../../repairers/agent/policy.ts';
import { PRESETS } from '../../sandbox/agent/presets.ts';
import { decimalNumber, wholeNumber } from './common.ts';
import { dollars, MOST_SECONDS } from './model.ts';

const MOST_RUN_CALLS = 5000;

/** The parsed options are `AgentFlags`. */
export function addAgentFlags(command: Command): Command {
  const presets = Object.keys(PRESETS).join(', ');
  const agent = new Option('--agent <command>', `let a coding agent repair: ${presets}, or a shell command`);
  return command
    .optionsGroup('Agent:')
    .addOption(agent.conflicts(['answers', 'baseline', 'retryRefused']))
    .option('--agent-image <name>', "the image in which it runs (default: the task's)")
    .option('--agent-base <name>', 'the image in which a preset is installed, once')
    .option(
      '--max-run-calls <n>',
      `limit on each run's calls (default: ${DEFAULT_RUN_CALLS})`,
      wholeNumber(1, MOST_RUN_CALLS),
    )
    .option('--max-run-usd <usd>', "limit on each run's dollars", dollars)
    .option(
      '--max-run-seconds <s>',
      `limit on the time of each run's agent (default: ${DEFAULT_RUN_SECONDS})`,
      decimalNumber(0.1, MOST_SECONDS),
    )
    .optionsGroup('Options:');
}

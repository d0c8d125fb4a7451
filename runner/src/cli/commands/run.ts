import { type Command, Option } from 'commander';
import { plural } from '../../../../shared/text.ts';
import { type AnswerCampaign, recordAnswers } from '../../campaign/answers.ts';
import { lendSandbox } from '../../campaign/conduct.ts';
import { type CampaignResult, exitStatusOf } from '../../campaign/result.ts';
import { describeEstimate, describeFiles } from '../../metering/estimate.ts';
import type { ModelFlags } from '../../metering/settings.ts';
import type { AgentFlags } from '../../repairers/agent/policy.ts';
import { readAnswers } from '../../repairers/answers-file.ts';
import { BASELINES, baselineOrders } from '../../repairers/recorded.ts';
import type { SandboxOptions } from '../../sandbox/open.ts';
import { Exit, InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { type Selection, selectTasks } from '../../tasks/resolve.ts';
import { askModels } from '../ask-model.ts';
import { addAgentFlags } from '../flags/agent.ts';
import { addSandboxFlags, decimalNumber } from '../flags/common.ts';
import { addModelFlags, MOST_SECONDS } from '../flags/model.ts';
import { note, print, printJson } from '../output.ts';
import { printCampaign, printCampaignsJson } from '../print/campaign.ts';

interface Flags extends Omit<ModelFlags, 'model'>, AgentFlags, SandboxOptions {
  model?: string[];
  wholeSuite?: boolean;
  wholeSuiteSeconds?: number;
  analysisSeconds?: number;
  answers?: string;
  origin?: 'imported' | 'scripted';
  baseline?: (typeof BASELINES)[number];
  tag?: string[];
  evidence?: string;
  json?: boolean;
}

const WHOLE_SUITE_SECONDS = 300;

const CALL_FLAGS = [
  ...['provider', 'baseUrl', 'apiKeyEnv', 'price', 'maxOutputTokens', 'timeout', 'temperature', 'thinking'],
  ...['reasoningEffort', 'samples', 'corrections', 'prompt', 'contextTokens'],
  ...['agentImage', 'agentBase', 'maxRunCalls', 'maxRunUsd', 'maxRunSeconds'],
];

const EXAMPLES = `
Examples:
  patchdesk run cursor-pagination --provider ollama --model qwen2.5-coder
  patchdesk run my-tasks --provider nebius --model nvidia/Nemotron-3_5-Lightning --allow-paid --max-usd 0.50
  patchdesk run my-tasks --agent mini-swe-agent --provider ollama --model qwen2.5-coder
  patchdesk run my-tasks --answers answers.jsonl

An answers file has one JSON object a line: "task", one of "reply", "source", "solution" or "completion", and
optionally "model". Exit status: 0 when every run ended in a decision, failed repairs included; 2 refused to start;
3 inconclusive or stopped early (see patchdesk resume).`;

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('ask a model for repairs, or check recorded answers')
    .argument('[task...]', "a shipped task's id, a task folder, or a folder of task folders")
    .option(
      '--tag <name>',
      'only tasks with this tag, by default of the shipped ones; may be repeated',
      (tag, tags: string[] = []) => [...tags, tag],
    )
    .addOption(
      new Option('--answers <file>', "check the answers, or SWE-bench's predictions, in this file").conflicts(
        CALL_FLAGS,
      ),
    )
    .addOption(
      new Option('--origin <origin>', 'scripted marks answers, or the replies to an agent, that no model gave').choices(
        ['imported', 'scripted'],
      ),
    )
    .addOption(
      new Option('--baseline <name>', "check each task's reference, or its starting code")
        .choices(BASELINES)
        .conflicts([...CALL_FLAGS, 'answers', 'model', 'approach']),
    )
    .option(
      '--analysis-seconds <s>',
      'after each pass of a suite task, time to find which changes the tests check',
      decimalNumber(0, 86_400),
    )
    .option('--whole-suite', "beside each pass of a SWE-bench task, run the project's other tests")
    .addOption(
      new Option('--whole-suite-seconds <s>', `its allowance for each patch (default: ${WHOLE_SUITE_SECONDS})`)
        .argParser(decimalNumber(1, MOST_SECONDS))
        .implies({ wholeSuite: true }),
    )
    .option('--evidence <dir>', 'the evidence folder of this workspace (default: evidence)')
    .option('--json', 'print the result as JSON');
  addSandboxFlags(addAgentFlags(addModelFlags(command, { several: true })))
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(names: string[], flags: Flags): Promise<void> {
  const { answers, baseline } = flags;
  const models = [...new Set(flags.model)];
  const isScriptedAgent = flags.origin === 'scripted' && flags.agent !== undefined;
  if (flags.origin && answers === undefined && !isScriptedAgent)
    throw new InputError('--origin describes the answers of --answers FILE. With --agent, it can only be scripted.');
  if (answers !== undefined && models.length > 1)
    throw new InputError('With --answers, --model names the answers that name no model. Give it once.');
  if (answers !== undefined || baseline)
    return finish([await record(await selectTasks(names, flags.tag), flags)], flags);
  if (models.length === 0 && flags.agent !== undefined)
    throw new InputError('--agent needs --model ID: the model that it calls.');
  if (models.length === 0)
    throw new InputError('Say where the repairs come from: --model ID, --answers FILE or --baseline.');
  const selection = await selectTasks(names, flags.tag);
  const asking = { ...flags, model: undefined, models, wholeSuite: wholeSuiteOf(selection, flags) };
  const result = await askModels(workspaceAt(flags), selection.chosen, asking, lendSandbox);
  if (!('error' in result)) return finish(result, flags);
  const { error, plans } = result;
  (flags.json ? note : print)([...plans.map(describeEstimate), ...plans.slice(0, 1).map(describeFiles)].join('\n'));
  if (flags.json) printJson({ error, plan: plans[0], ...(plans.length > 1 && { plans }) });
  note(`patchdesk: ${error}`);
  process.exitCode = Exit.badInput;
}

function wholeSuiteOf({ chosen }: Selection, { wholeSuite, wholeSuiteSeconds }: Flags): number | undefined {
  if (!wholeSuite) return undefined;
  const unfit = chosen.find(({ task }) => !task.terms.suite?.whole || !task.hidden?.suite?.reference);
  if (!unfit) return wholeSuiteSeconds ?? WHOLE_SUITE_SECONDS;
  throw new InputError(
    `${unfit.task.id}: --whole-suite needs [suite.whole] and reference.patch, as patchdesk import swebench writes them.`,
  );
}

function record(selection: Selection, flags: Flags): Promise<CampaignResult> {
  const { approach, maxSeconds } = flags;
  const settings = {
    approach,
    maxSeconds,
    analysisSeconds: flags.analysisSeconds,
    wholeSuite: wholeSuiteOf(selection, flags),
  };
  const recording = { ...ordersOf(selection, flags), workspace: workspaceAt(flags), ...settings };
  return lendSandbox(flags, (sandbox, signal) =>
    recordAnswers({ ...recording, sandbox, sandboxOptions: flags, signal }),
  );
}

function ordersOf(selection: Selection, flags: Flags): Pick<AnswerCampaign, 'origin' | 'orders'> {
  const { baseline, answers = '', origin = 'imported' } = flags;
  if (baseline) {
    const orders = baselineOrders(selection.chosen, baseline);
    return { origin: baseline === 'reference' ? 'reference' : 'scripted', orders };
  }
  const { orders, skipped } = readAnswers(
    answers,
    selection,
    flags.model?.[0] ?? (origin === 'scripted' ? origin : 'unknown'),
  );
  if (skipped > 0) note(`Skipped ${plural(skipped, 'line')} of ${answers}, for tasks beside those given.`);
  const unanswered = selection.chosen.length - new Set(orders.map(({ loaded }) => loaded)).size;
  if (unanswered > 0) note(`${answers} has no answer for ${plural(unanswered, 'task')} of those given.`);
  return { origin, orders };
}

function finish(results: CampaignResult[], flags: Flags): void {
  if (flags.json && results.length > 1) printCampaignsJson(results);
  else for (const result of results) printCampaign(result, flags);
  process.exitCode = Math.max(...results.map(exitStatusOf));
}

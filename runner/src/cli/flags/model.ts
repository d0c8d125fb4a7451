import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Price, toPico } from '../../../../shared/derive/price.ts';
import { DEFAULT_OUTPUT_TOKENS, LATEST_PROMPT } from '../../../../shared/derive/request.ts';
import { Approach, Effort } from '../../../../shared/formats/run.ts';
import { formatUsd, parseUsd } from '../../../../shared/money.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../../metering/model.ts';
import { PROVIDER_NAMES } from '../../metering/profiles.ts';
import { DEFAULT_SAMPLES, PROMPT_NAMES } from '../../metering/settings.ts';
import { note } from '../output.ts';
import { collect, decimalNumber, wholeNumber } from './common.ts';

const MOST_ATTEMPTS = 1000;
/** Node's timers reach no further than 24 days. */
export const MOST_SECONDS = 2_000_000;

export function dollars(text: string): string {
  const pico = parseUsd(text.trim());
  if (pico === null) throw new InvalidArgumentError('It must be an amount of dollars such as 2.50, with no sign.');
  return formatUsd(pico);
}

function statedPrice(text: string): Price {
  const [input, output, cached, written, ...rest] = text.split(',').map(dollars);
  if (!input || !output || rest.length > 0) {
    throw new InvalidArgumentError(
      'It must be two amounts of dollars for a million tokens, such as 0.06,0.24, and at most two more, for reads and writes of the cache.',
    );
  }
  if (cached && toPico(cached) > toPico(input)) {
    throw new InvalidArgumentError('Cached input cannot cost more than other input. The order is IN,OUT,CACHED.');
  }
  if (written && toPico(written) < toPico(input)) {
    throw new InvalidArgumentError(
      'Input that is written to the cache cannot cost less than other input. The order is IN,OUT,CACHED,WRITTEN.',
    );
  }
  return { input, output, ...(cached && { cached }), ...(written && { written }), readAt: null };
}

/** The flags that `resume` can change too. */
export function addSpendingFlags(command: Command): Command {
  return command
    .optionsGroup('Spending:')
    .option('--allow-paid', 'permit calls, or a sandbox, that may cost money')
    .option(
      '--price <in,out>',
      'USD for a million input and output tokens; two more amounts price reads and writes of the cache',
      statedPrice,
    )
    .option('--max-usd <usd>', "cap on the campaign's dollars", dollars)
    .option('--max-calls <n>', "cap on the campaign's requests, refused ones included", wholeNumber(0))
    .option('--max-tokens <n>', "cap on the campaign's input and output tokens", wholeNumber(0))
    .option('--max-seconds <s>', "cap on the campaign's wall time", decimalNumber(0.1, MOST_SECONDS))
    .option('--parallel <n>', 'model calls at once (default: 4; 1 for llama.cpp and Ollama)', wholeNumber(1, 1024))
    .option(
      '--retry-refused <n>',
      'wait out a 429 or a loading model up to n times for each call (default: 0)',
      wholeNumber(0, 100),
    )
    .optionsGroup('Options:');
}

export function promptOption(): Option {
  const help = `the version of the request's words (default: ${LATEST_PROMPT}; env: PATCHDESK_PROMPT)`;
  return new Option('--prompt <version>', help).choices(PROMPT_NAMES).conflicts('agent');
}

function lastModel(model: string, earlier?: string): string {
  if (earlier !== undefined) note(`This command takes one model: ${model} replaces ${earlier}.`);
  return model;
}

/** Call it before `addSandboxFlags`. The parsed options are `ModelFlags`, but with `several`, `model` is a list. */
export function addModelFlags(command: Command, { several = false } = {}): Command {
  const model = new Option(
    '--model <id>',
    `the model's id, as its server spells it${several ? '; may be repeated' : ''}`,
  );
  const choice = (flags: string, help: string, choices: readonly string[]): Option =>
    new Option(flags, help).choices(choices);
  command
    .optionsGroup('Model:')
    .addOption(several ? model.argParser(collect) : model.argParser(lastModel))
    .addOption(choice('--provider <name>', 'a known server', PROVIDER_NAMES))
    .option('--base-url <url>', "any server that speaks OpenAI's chat API, such as http://127.0.0.1:8080/v1")
    .option('--api-key-env <name>', 'the variable, in the environment or in .env, that holds its key')
    .option('--max-output-tokens <n>', `allowance of a reply (default: ${DEFAULT_OUTPUT_TOKENS})`, wholeNumber(1, 1e7))
    .addOption(
      new Option(
        '--context-tokens <n>',
        "the model's context, to refuse what cannot fit (default: as its server lists)",
      )
        .argParser(wholeNumber(1))
        .conflicts('agent'),
    )
    .option(
      '--timeout <s>',
      `deadline of a call (default: ${DEFAULT_TIMEOUT_SECONDS})`,
      decimalNumber(0.1, MOST_SECONDS),
    )
    .option('--temperature <t>', "sampling temperature (default: the server's)", decimalNumber(0, 2))
    .addOption(choice('--thinking <mode>', "a reasoning model's thinking (default: the server's)", ['on', 'off']))
    .addOption(choice('--reasoning-effort <level>', "how much it thinks (default: the server's)", Effort.options))
    .optionsGroup('Approach:')
    .addOption(choice('--approach <name>', 'how to ask (default: correct)', Approach.options))
    .addOption(promptOption())
    .option('--samples <n>', `answers that sample draws (default: ${DEFAULT_SAMPLES})`, wholeNumber(1, MOST_ATTEMPTS))
    .option('--corrections <n>', 'corrections that correct allows (default: 1)', wholeNumber(0, MOST_ATTEMPTS))
    .addOption(
      choice('--feedback <mode>', 'what a correction learns of hidden checks (default: types)', [
        'types',
        'exceptions',
        'counts',
      ]),
    );
  return addSpendingFlags(command);
}

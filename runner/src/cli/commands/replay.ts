import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { isFinding, type Problem } from '../../../../shared/evidence/problems.ts';
import { LONGEST_WHERE } from '../../../../shared/evidence/witness/receipt.ts';
import { plural } from '../../../../shared/text.ts';
import { gatherRecords, hasSuite, idOf, type Recorded } from '../../checking/replay/recorded.ts';
import { findRepositories, type Sources, startOf, whyUnreplayable } from '../../checking/replay/sources.ts';
import { describeReplay, type Replayed, replayAll } from '../../checking/replay.ts';
import { hasKey, loadSigner } from '../../publish/keys.ts';
import { openOutbox } from '../../publish/outbox.ts';
import { writeReceipts } from '../../publish/receipts.ts';
import { openTarget, verifiedRuns } from '../../publish/target.ts';
import { type SandboxOptions, withSandbox } from '../../sandbox/open.ts';
import { Exit, InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { addFingerprints, addSandboxFlags, collect } from '../flags/common.ts';
import { note, print, printJson } from '../output.ts';
import { oneLine } from '../print/evidence.ts';
import { Consent } from '../replay-consent.ts';

interface ReplayOptions extends SandboxOptions {
  key?: string[];
  repo?: string[];
  suites: boolean;
  yes?: boolean;
  save?: boolean;
  sign?: boolean;
  out?: string;
  where?: string;
  json?: boolean;
}

interface Skipped {
  run: string;
  bundle: string;
  detail: string;
}

export function register(program: Command): void {
  const command = program
    .command('replay')
    .description('execute recorded proposals again, with no model call, and compare the statuses')
    .argument('<path-or-url>', 'an evidence folder, a site, a bundle folder or zip, or the URL of a site or run')
    .option('--key <fingerprint>', 'a signer whose code may run without asking (may be repeated)', addFingerprints)
    .option(
      '--repo <path>',
      'a clone that holds the commit that a suite run or a change starts from (may be repeated)',
      collect,
    )
    .option('--no-suites', 'leave out the runs of suites and the gated changes, which need Docker and a clone')
    .option('--yes', "run a stranger's code on wasm, pull their image or clone a repository, without asking")
    .option('--save', 'keep a receipt of each replay, to publish')
    .option('--sign', 'write a receipt of each replay, signed with your key, to one file that anyone can verify')
    .addOption(
      new Option('--out <file>', 'the file of signed receipts (default: receipt-DIGEST.jsonl)').implies({ sign: true }),
    )
    .addOption(
      new Option('--where <text>', 'say in the receipts where you replayed, such as the URL of a CI job')
        .implies({ sign: true })
        .argParser(toWhere),
    )
    .option('--json', 'print one JSON value');
  addSandboxFlags(command)
    .addHelpText('after', '\nExample:\n  patchdesk replay evidence --sandbox docker')
    .action(replay);
}

function toWhere(text: string): string {
  if (text.length <= LONGEST_WHERE) return text;
  throw new InvalidArgumentError(`Give at most ${LONGEST_WHERE} characters.`);
}

async function replay(place: string, options: ReplayOptions): Promise<void> {
  const { records: all, problems } = await gatherRecords(verifiedRuns(await openTarget(place)));
  const wanted = all.filter((record) => options.suites || !hasSuite(record));
  if (all.length + problems.length === 0) {
    throw new InputError(
      `${place}: it holds no run with files to replay. Runs of a task with private = true have none.`,
    );
  }
  if (wanted.length + problems.length === 0) throw new InputError(`${place}: --no-suites leaves out all its runs.`);
  const missing = options.repo?.find((path) => !existsSync(path));
  if (missing) throw new InputError(`--repo: there is no folder ${missing}. Correct the path.`);
  for (const { file, detail } of problems) note(oneLine(`Not replayed, as it does not verify: ${file}: ${detail}`));
  const signer = options.sign ? loadSigner() : null;
  const sources = await findRepositories(wanted, options.repo);
  const { runs, skipped } = withoutUnreplayable(wanted, sources, options);
  if (!options.yes) await askAboutStrangers(runs, options);
  const replayed = runs.length > 0 ? await withSandbox(options, (sandbox) => replayAll(runs, sandbox, sources)) : [];
  const receipts = replayed.map(({ task: _, ...receipt }) => receipt);
  if (options.save) {
    const outbox = openOutbox(workspaceAt());
    for (const receipt of receipts) await outbox.addReceipt(receipt);
    note(`Kept ${plural(replayed.length, 'receipt')} for \`patchdesk publish\`.`);
  }
  const signed =
    signer && receipts.length > 0
      ? { file: await writeReceipts(receipts, signer, options), signer: signer.fingerprint }
      : undefined;
  if (signed) note(`Wrote ${plural(receipts.length, 'receipt')} to ${signed.file}, signed by ${signed.signer}.`);
  process.exitCode = toExit(replayed, problems, skipped);
  if (options.json)
    return printJson({ agrees: process.exitCode === Exit.good, runs: replayed, skipped, problems, signed });
  for (const each of replayed) print(describeReplay(each));
  const agreeing = replayed.filter(({ result }) => result === 'agrees').length;
  const rest = skipped.length > 0 ? ` ${plural(skipped.length, 'suite run')} could not be replayed here.` : '';
  print(`\n${agreeing} of ${plural(replayed.length, 'replayed run')} gave the recorded statuses.${rest}`);
}

/** A suite that cannot run here does not keep the other runs from being replayed. */
function withoutUnreplayable(
  wanted: Recorded[],
  sources: Sources,
  { sandbox }: ReplayOptions,
): { runs: Recorded[]; skipped: Skipped[] } {
  const [runs, skipped]: [Recorded[], Skipped[]] = [[], []];
  for (const each of wanted) {
    const detail = whyUnreplayable(each, sources, sandbox);
    if (detail === null) runs.push(each);
    else skipped.push({ run: idOf(each), bundle: each.bundle, detail });
  }
  if (skipped[0] && runs.length === 0) throw new InputError(skipped[0].detail);
  for (const detail of new Set(skipped.map((each) => each.detail))) note(oneLine(`Not replayed: ${detail}`));
  return { runs, skipped };
}

async function askAboutStrangers(runs: Recorded[], options: ReplayOptions): Promise<void> {
  const trusted = [...(options.key ?? []), ...(hasKey() ? [loadSigner().fingerprint] : [])];
  const consent = new Consent(options);
  for (const record of runs.filter(({ signer }) => !trusted.includes(signer ?? '')))
    await consent.require(record.kind === 'run' ? record.run.task.terms : record.change);
  if (options.repo) return;
  for (const { repository } of runs.flatMap((record) => startOf(record) ?? [])) await consent.requireClone(repository);
}

function toExit(replayed: Replayed[], problems: Problem[], skipped: Skipped[]): number {
  if (problems.some(isFinding) || replayed.some(({ result }) => result === 'differs')) return Exit.finding;
  return problems.length + skipped.length > 0 || replayed.some(({ result }) => result !== 'agrees')
    ? Exit.inconclusive
    : Exit.good;
}

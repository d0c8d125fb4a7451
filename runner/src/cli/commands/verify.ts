import { type Command, InvalidArgumentError } from 'commander';
import { parseHeadName } from '../../../../shared/evidence/index/format.ts';
import { type Answer, isFinding, type Problem } from '../../../../shared/evidence/problems.ts';
import type { EvidenceReport } from '../../../../shared/evidence/reports.ts';
import { verifyPlace } from '../../publish/verify.ts';
import { Exit } from '../../system/errors.ts';
import { addFingerprints } from '../flags/common.ts';
import { receiptsOption } from '../flags/receipts.ts';
import { printJson } from '../output.ts';
import { printVerification } from '../print/evidence.ts';

interface Options {
  key?: string[];
  since?: string[];
  witness?: string[];
  receipts?: string[];
  evidence?: string;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('verify')
    .summary('verify an evidence folder, a site, a bundle folder or a bundle zip')
    .description(
      'Answer five questions apart: is the evidence intact, is it consistent, do the verdicts follow, who signed it, and is it complete. It derives requests, proposals, usage and cost again. No code is run.',
    )
    .argument('[path-or-url]', 'an evidence folder, a site, a bundle folder or zip, or the URL of a site or run')
    .option('--key <fingerprint>', 'a signer that you trust; any other fails (may be repeated)', addFingerprints)
    .option('--since <head>', 'an earlier head that the index must extend (may be repeated)', addHeads)
    .option(
      '--witness <fingerprint>',
      'a key whose replay must agree with every run (may be repeated)',
      addFingerprints,
    )
    .addOption(receiptsOption('signed receipts of replays, beside those in the index'))
    .option('--evidence <dir>', 'the folder to verify when no path is given (default: evidence)')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExample:\n  patchdesk verify https://example.org/repairs/ --key FINGERPRINT')
    .action(async (place: string | undefined, options: Options) => {
      const report = await verifyPlace(place ?? options.evidence ?? 'evidence', {
        keys: options.key,
        since: options.since,
        witnesses: options.witness,
        receipts: options.receipts,
      });
      if (options.json) printJson(toJson(report));
      else printVerification(report);
      process.exitCode = toExit(report.problems);
    });
}

function addHeads(text: string, earlier: string[] = []): string[] {
  const heads = text.split(',').map((head) => head.trim().replace(/^.*[\\/]|\.json$/g, ''));
  if (heads.every(parseHeadName)) return [...earlier, ...heads];
  throw new InvalidArgumentError(
    'Give a head as publish and verify print it after "Head", or a line of index/heads.txt.',
  );
}

/** `true` is a plain yes. `null` is a question that could not be answered in full, such as for sealed checks. */
function toJson(report: EvidenceReport): object {
  const toFlag = (answer: Answer): boolean | null => (answer === 'yes' || answer === 'no' ? answer === 'yes' : null);
  const { intact, bound, verdicts, signed, complete } = report.answers;
  return {
    intact: toFlag(intact),
    bound: toFlag(bound),
    verdicts: toFlag(verdicts),
    signed: toFlag(signed),
    complete: complete === 'partly' ? false : toFlag(complete),
    pinned: report.signers.length > 0 && report.signers.every(({ pinned }) => pinned),
    sealed: Boolean(report.runs.sealed || report.changes.sealed),
    head: report.heads.join(',') || null,
    ...report,
  };
}

function toExit(problems: Problem[]): number {
  if (problems.some(isFinding)) return Exit.finding;
  if (problems.some(({ code }) => code === 'newer-format')) return Exit.badInput;
  return problems.length > 0 ? Exit.inconclusive : Exit.good;
}

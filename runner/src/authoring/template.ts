import { randomBytes } from 'node:crypto';
import type { Represented } from '../../../shared/formats/task.ts';
import { SCHEMA_FILE, TASK_FORMAT } from '../tasks/file.ts';
import type { Layout } from './layout.ts';
import { type CheckDraft, formatCheck, formatField, formatString, toComment } from './toml.ts';
import type { Skipped } from './tools.ts';

/** The one requirement that a new task has. */
const REQUIREMENT = 'behaviour';

/** A check with the comment above it. One that is `unfinished` is written as a comment too, so that the task loads. */
export interface Entry {
  check: CheckDraft;
  comment: string;
  unfinished?: boolean;
}

/** Where a task's code and checks came from. */
interface Origin {
  copiedFrom?: string;
  represented?: Represented;
}

const EXAMPLES = `# More checks look like these. Values are Python literals, and a check is hidden unless it is public.
# Leave out returns, and \`patchdesk init DIR --record\` fills it in from the reference.
#
# [[checks]]
# id = "bad-input"
# covers = ["${REQUIREMENT}"]
# call = "parse('')"
# raises = "ValueError"
#
# [[checks]]
# id = "busy-server"
# covers = ["${REQUIREMENT}"]
# public = true
# call = "list_orders()"
# returns = "[7]"
# sleeps = [30]
# http = [
#   { request = "GET https://shop.example/orders", status = 429, headers = { Retry-After = "30" } },
#   { request = "GET https://shop.example/orders", json = '{"orders": [7]}' },
# ]`;

export function formatTaskFile(
  layout: Layout,
  image: string | undefined,
  entries: Entry[],
  skipped: Skipped[],
  origin: Origin = {},
): string {
  const checks = entries.map(({ check, comment, unfinished }) => {
    const table = formatCheck({ ...check, covers: [REQUIREMENT] });
    return `${toComment(comment)}\n${unfinished ? toComment(table) : table}`;
  });
  const list = skipped.map(({ file, line, reason }) => `  ${file}:${line}: ${reason}`);
  const unconverted = list.length > 0 ? [toComment(['Not converted:', ...list].join('\n'))] : [];
  return `${[formatHead(layout, image, origin), ...checks, ...unconverted, EXAMPLES].join('\n\n')}\n`;
}

function formatHead(
  { editable, function: name, main, setup }: Layout,
  image: string | undefined,
  { copiedFrom, represented }: Origin,
): string {
  const subject = name ?? main;
  const only =
    name &&
    `# A reply may be this function alone. Its name and signature must stay.\nfunction = ${formatString(name)}\n`;
  return `#:schema ./${SCHEMA_FILE}
format = ${TASK_FORMAT}

# A model is sent the title, the request, the requirements, the files in start/ and the public checks.
title = ${formatString(`Repair ${subject}`.slice(0, 200))}
request = ${formatString(`Find and repair the fault in ${subject}.`)}

# The files in start/ that a repair may change.
editable = ${formatField(editable)}
${only ?? ''}# Python statements, run before each check.
setup = ${formatString(setup.includes('\n') ? `${setup}\n` : setup)}
# For code that needs packages. \`patchdesk image --requirements FILE\` builds one.
${image ? `image = ${formatString(image)}` : '# image = "my-python:3.12"'}

# The runs of a private task are counted, and never published.
private = true
# Keeps sealed checks from being guessed from the contract.
salt = "${randomBytes(16).toString('hex')}"
${copiedFrom ? `\n# \`check\` warns when start/ no longer matches this folder.\ncopied_from = ${formatString(copiedFrom)}\n` : ''}${represented ? `\n# Every result says how many of your doctests the checks stand for.\nconverted = ${formatField(represented)}\n` : ''}
# For each check.
[limits]
seconds = 5
memory_mb = 256

# Say here all that a hidden check tests: the model learns of it in no other way.
[requirements]
${REQUIREMENT} = "The code does what its names, documentation and examples say."`;
}

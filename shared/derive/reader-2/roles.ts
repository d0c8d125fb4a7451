import type { Block } from './blocks.ts';

/** What a reply says that a block is. A `revision` takes back what came before it. */
export type Role = 'fix' | 'revision' | 'alternative' | 'old' | 'usage' | 'plain';

const FINAL = /\b(final|(?<!not )recommended|putting it (all )?together)\b/i;
const ALTERNATIVE =
  /\b(alternat(e|ive|ively|ives)|another (way|approach|option|version|solution|fix|possib)\w*|optional(ly)?|bonus|variants?|not recommended|one-liner|(further|possible) improvements?|(more \w+|shorter|simpler|faster|cleaner) (version|way|form)|(option|approach|method|solution|version) ([2-9B-D]|two|three)|(could|can|might|may) (also|instead)|if you('d)? (would )?(prefer|want|like|need|rather|do not|don't)|for (comparison|reference))\b|^\W*(or\b|((however|but|note)\W+)?if\b.*\b(you|would|matters?|needed|important|acceptable)\b)/i;
const OLD =
  /\b(original|buggy|broken|faulty|incorrect|wrong|old|current|previous|problematic|existing)( \S+)? (code|version|function|implementation|file|lines?|snippet)\b|^\W*(before|original|old|buggy|wrong|(the )?(bug|problem|issue))\W*$|\b(bug|problem|issue|error) (is|was|lies) (in|here|on|with)\b|\b(do not|don't|never) (do|write|use)\b|\b(previously|originally|it was|used to be)\b|\binstead of( this)?\W*$/i;
const FIX = /\b(fix(ed|es)?|correct(ed|ion)?|repair(ed)?|updated|revised|solution|patched|improved)\b|^\W*after\W*$/i;
const USAGE = /\b(usage|examples?|tests?|testing|verify|verification|demo|output|try it|to run|prints)\b/i;
const REVISION =
  /\b(wait|actually|oops|sorry|mistake|forgot|missed|however|but (this|that|it)|still|on second thought|scratch that|correction)\b/i;
const WHOLE = /\b(whole|complete|full|entire)( \S+){0,2} (file|module|script|program|code|source|\S+\.py)/i;

/** The sentence that introduces a block. */
function introOf({ lead }: Block): string {
  const line = lead.findLast((each) => each.trim() !== '') ?? '';
  return (
    line
      .slice(-400)
      .trim()
      .split(/(?<=[.!?])\s+/)
      .at(-1) ?? ''
  );
}

export function roleOf(block: Block): Role {
  const near = block.lead.join('\n').trim().slice(-600);
  const paragraph = near.split('\n\n').at(-1) ?? '';
  const comment = /^\s*#(.{0,100})/.exec(block.text)?.[1] ?? '';
  const [intro = '', heading = ''] = [introOf(block), block.heading.slice(0, 200)].map((text) =>
    text.replace(/`[^`]*`/g, 'x'),
  );
  if (FINAL.test(intro) || (FINAL.test(heading) && block.lead.includes(block.heading) && !ALTERNATIVE.test(intro)))
    return 'revision';
  if ([intro, heading, comment].some((text) => ALTERNATIVE.test(text))) return 'alternative';
  if (!FIX.test(intro) && ALTERNATIVE.test(paragraph)) return 'alternative';
  if (OLD.test(intro) && !FIX.test(intro)) return 'old';
  if (REVISION.test(paragraph) || (FIX.test(intro) && REVISION.test(near))) return 'revision';
  const said = [intro, comment, block.lead.includes(block.heading) ? heading : ''].map(toRole).find(Boolean);
  return said ?? 'plain';
}

function toRole(text: string): Role | undefined {
  if (
    USAGE.test(text) &&
    !/\b(fixed|corrected|repaired|updated) \S+\W*$|\b(here is|here's) the (fix|correct|repair|updat)/i.test(text)
  )
    return 'usage';
  if (FIX.test(text)) return 'fix';
  return OLD.test(text) ? 'old' : undefined;
}

export function isCalledWhole(block: Block): boolean {
  return WHOLE.test(introOf(block));
}

import { excerpt } from '../../text.ts';
import { Rejection } from '../rejection.ts';

const COMMENT = /^(?:#+|\/\/+|\{?\/\*+|<!--|--|;+|%)(.*?)(?:\*\/\}?|-->)?$/;
const DOTS = /\.\.\.|…/;
const PART =
  '(?:code|file|module|class(?:es)?|functions?|methods?|implementations?|imports?|logic|body|script|program|definitions?|helpers?|constants?|lines|contents?|entries|fields|cases|settings|config\\w*)';
const BESIDE_DOTS = new RegExp(
  `\\b(?:${PART}|rest|existing|others?|remaining|previous|same|unchanged|omitted|more|etc|snip|before)\\b`,
  'i',
);
const IN_WORDS = new RegExp(
  [
    `\\b(?:rest|remainder) of (?:\\S+ ){0,3}${PART}`,
    `^(?:the |your |all |keep |leave )*(?:existing|other|remaining|previous|original) (?:\\S+ ){0,2}${PART}(?:$| (?:go(?:es)? )?here| as\\b| (?:above|below|follows?|continues?)$)`,
    `\\b(?:${PART}|rest|else|others?)\\b.{0,40}\\b(?:unchanged|the same|as before|as[ -]is|omitted|untouched|not shown|unmodified)\\b`,
    '^(?:[\\w().]+,? (?:and )?){0,4}(?:remains?|stays?|is|are) (?:unchanged|the same|as before)$',
    '^(?:keep |leave )?(?:unchanged|same|as before|as[ -]is|omitted|snip|truncated|no changes?)(?:$| (?:here|below|above|needed|from|to|code|as (?:before|above|the|original)))',
    '\\bfor brevity\\b|(?:其余|其他|其它).{0,12}(?:不变|省略)',
  ].join('|'),
  'i',
);

/**
 * Whether a line stands for code that is left out. `dots` is a sure sign. `words` may also be a remark on code that
 * is there, so it counts only where something is missing.
 */
export function elisionIn(line: string): 'dots' | 'words' | null {
  const text = line.trim();
  if (text.length > 200) return null;
  const comment = COMMENT.exec(text)?.[1]?.trim();
  const said = comment ?? text;
  const words = said.replace(/\.\.\.+|[…[\]()<>]|^[-= ]+|[-=,.: ]+$/g, '').trim();
  const hasDots = comment === undefined ? /^[[(<]?(\.\.\.|…)($|[\s,\])>])/.test(said) : DOTS.test(said);
  const isFramed = /^[[(<]?(\.\.\.|…)/.test(said) && (BESIDE_DOTS.test(words) || /(\.\.\.|…)[\])>]?$/.test(said));
  if (hasDots && (words === '' || isFramed || IN_WORDS.test(words))) return 'dots';
  return comment !== undefined && IN_WORDS.test(words) ? 'words' : null;
}

export function toElided(path: string, line: string): Rejection {
  const quoted = JSON.stringify(excerpt(line.trim(), 100));
  return new Rejection('elided', `The code for ${path} leaves lines out at ${quoted}, and does not show which.`);
}

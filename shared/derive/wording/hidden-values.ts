import type { Check, Terms } from '../../formats/task.ts';

const MASK = '<hidden>';
const SHORTEST_WORD = 4;
const STRING = /('''|"""|'|")((?:\\[\s\S]|(?!\1)[^\\])*)\1(\s*:)?/g;
const NUMBER = /(?<![\p{L}_\d])\d+(?:\.\d+)?(?:e[+-]?\d+)?/giu;
const QUOTED = /(?<=(?<![\p{L}\d]{2})(['"]))(?:(?!\1).)+(?=\1)/gu;
const WORD = /[\p{L}\p{N}_]+/gu;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

/** A hidden check's strings and numbers, lower-cased: what goes in, what the host answers and what is expected. */
function valuesOf(terms: Terms, check: Check): { strings: string[]; numbers: Set<string> } {
  const { exchange = [], http = [] } = check;
  const code = [
    ...[check.setup, check.call, check.returns, check.sleeps?.join(' ')],
    ...exchange.flatMap((step) => [step.call, step.returns, step.raises]),
    ...http.flatMap((step) => [step.json, step.request_json, step.raises]),
  ].flatMap((text) => text ?? []);
  const plain = [
    ...[check.stdin, check.prints, check.message],
    ...http.flatMap((step) => [step.request.replace(/^\S+\s+/, ''), step.body, step.request_body, step.status]),
    ...http.flatMap((step) => Object.values({ ...step.headers }).concat(Object.values({ ...step.request_headers }))),
  ].flatMap((text) => (text === undefined ? [] : String(text)));
  const known = [...Object.values(terms.files), terms.request, ...terms.requirements.map(({ text }) => text)].join(
    '\n',
  );
  const literals = code.flatMap((text) => [...text.matchAll(STRING)]);
  // A key that the model has already been shown is structure, and `KeyError: 'next'` is worth passing on.
  const secret = literals.flatMap(([, , body = '', colon]) => (colon && known.includes(body) ? [] : body));
  const strings = [...plain, ...secret, ...secret.map(unescaped)].map((text) => text.trim().toLowerCase());
  const numbers = [...code, ...plain].flatMap((text) => text.match(NUMBER) ?? []);
  return { strings: [...new Set(strings)].filter(Boolean), numbers: new Set(numbers.map(toMagnitude)) };
}

function unescaped(body: string): string {
  return body.replace(/\\(x[0-9a-f]{2}|u[0-9a-f]{4}|.)/gi, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

/** `7`, `007` and `7.0` are one number. */
function toMagnitude(number: string): string {
  return String(Number(number));
}

/**
 * Masks a hidden check's values in text that the candidate wrote: whole, in part, and in any case. It cannot find a
 * value that the candidate has encoded or computed.
 */
export function toHiddenMask(terms: Terms, check: Check): (text: string) => string {
  const { strings, numbers } = valuesOf(terms, check);
  const all = strings.join('\0');
  const words = new Set((all.match(WORD) ?? []).filter((word) => word.length >= SHORTEST_WORD));
  const isPart = (text: string): boolean => all.includes(text.toLowerCase());
  const holdsWord = (text: string): boolean => [...words].some((word) => text.toLowerCase().includes(word));
  return (text) => {
    const present = strings.filter((value) => text.toLowerCase().includes(value)).sort((a, b) => b.length - a.length);
    return present
      .reduce((rest, value) => rest.replace(patternOf(value), '\0'), text)
      .replace(QUOTED, (quoted) => (isPart(quoted) ? '\0' : quoted))
      .replace(NUMBER, (number) => (numbers.has(toMagnitude(number)) ? '\0' : number))
      .replace(WORD, (word) => (word.length >= SHORTEST_WORD && (isPart(word) || holdsWord(word)) ? '\0' : word))
      .replace(/\0+/g, MASK);
  };
}

/** A short value counts only where it stands alone: the input `'e'` must not take a letter out of every word. */
function patternOf(value: string): RegExp {
  const literal = value.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const isShortWord = value.length < SHORTEST_WORD && /[\p{L}\p{N}]/u.test(value);
  return new RegExp(isShortWord ? `(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])` : literal, 'giu');
}

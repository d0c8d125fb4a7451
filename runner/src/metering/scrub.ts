import { publicModelName } from './endpoint.ts';

export type Scrub = (text: string) => string;

/** Matches a secret as it is, and under the escapes of JSON and of URLs. */
function spellingsOf(secret: string): RegExp {
  const units = secret.split('').map((unit) => {
    const hex = unit.charCodeAt(0).toString(16).padStart(4, '0');
    const anyCase = hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
    const backslash = '/\\"'.includes(unit) ? '\\\\?' : '';
    return `(?:${backslash}\\u${hex}|\\\\u${anyCase}|%${anyCase.replace(/^00/, '')})`;
  });
  return new RegExp(units.join(''), 'g');
}

/** Takes keys, and a model id that is a local path, out of any text. JSON stays valid JSON. */
export function toScrub(keys: string[], modelId = ''): Scrub {
  const longestFirst = [...new Set(keys)].sort((a, b) => b.length - a.length);
  const rules = longestFirst.map((key): [RegExp, string] => [spellingsOf(key), '[key removed]']);
  const name = publicModelName(modelId);
  if (name !== modelId) rules.push([spellingsOf(modelId), JSON.stringify(name).slice(1, -1)]);
  return (text) => rules.reduce((rest, [pattern, stand]) => rest.replace(pattern, () => stand), text);
}

/** A server may name the model by its path in a reply, whatever the request called it. */
export function scrubModelField(body: string): string {
  return body.replace(/("model"\s*:\s*)("(?:[^"\\]|\\.){1,4096}")/g, (field, name: string, quoted: string) => {
    try {
      const id: string = JSON.parse(quoted);
      return publicModelName(id) === id ? field : name + JSON.stringify(publicModelName(id));
    } catch {
      return field;
    }
  });
}

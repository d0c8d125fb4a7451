import type { HttpRequest } from '../formats/observation.ts';

/** The harness puts this in place of a form's random boundary. A record without it is compared as text, as it was when made. */
const BOUNDARY = 'patchdesk-boundary';

export interface Field {
  name: string;
  value: string;
  filename?: string;
  type?: string;
}

export function isMultipart({ headers }: HttpRequest): boolean {
  return headers['content-type'] === `multipart/form-data; boundary=${BOUNDARY}`;
}

/** The fields of a multipart body, whose first line gives its boundary. `null` if it is not well formed. */
export function readMultipart(body: string, lineEnd = '\r\n'): Field[] | null {
  const delimiter = body.split(lineEnd, 1)[0] ?? '';
  const parts = (lineEnd + body).split(lineEnd + delimiter).slice(1);
  if (!delimiter.startsWith('--') || !parts.pop()?.startsWith('--')) return null;
  const fields = parts.map((part): Field | null => {
    const gap = part.indexOf(lineEnd + lineEnd);
    const head = part.slice(0, Math.max(0, gap));
    const [name, filename] = ['name', 'filename'].map((key) =>
      new RegExp(`; *${key}=(?:"([^"]*)"|([^\\s;]+))`, 'i').exec(head)?.slice(1).join(''),
    );
    const type = /^content-type: *([^\s;]+)/im.exec(head)?.[1]?.toLowerCase();
    return name === undefined ? null : { name, filename, type, value: part.slice(gap + 2 * lineEnd.length) };
  });
  return fields.every((field) => field !== null) ? fields : null;
}

/** A step gives a form as `a=1&b=2`, or as a multipart body with any boundary and either line end. */
export function expectedForm(body: string): Field[] | null {
  if (body.startsWith('--')) return readMultipart(body) ?? readMultipart(body, '\n');
  return [...new URLSearchParams(body)].map(([name, value]) => ({ name, value }));
}

/** The order of fields is free. A file's name and type count where the step gives them. */
export function isSameForm(expected: string, sent: string): boolean {
  const [wanted, given] = [expectedForm(expected), readMultipart(sent.slice(sent.indexOf(`--${BOUNDARY}`)))];
  const delimiter = /^--\S+/.exec(expected)?.[0];
  if (!wanted || !given) return delimiter !== undefined && expected.replaceAll(delimiter, `--${BOUNDARY}`) === sent;
  const [files, typed] = [
    wanted.filter(({ filename }) => filename !== undefined),
    wanted.filter(({ type }) => type),
  ].map((fields) => new Set(fields.map(({ name }) => name)));
  const keysOf = (fields: Field[]): string =>
    fields
      .map(({ name, value, filename, type }) =>
        JSON.stringify([name, value, files?.has(name) && filename, typed?.has(name) && type]),
      )
      .sort()
      .join();
  return keysOf(wanted) === keysOf(given);
}

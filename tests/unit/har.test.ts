import { join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { readHar } from '../../runner/src/authoring/har/exchange.ts';
import { formatHttpSteps } from '../../runner/src/authoring/toml.ts';
import { scratch } from '../support/cli.ts';

const pairs = (fields: Record<string, string>) => Object.entries(fields).map(([name, value]) => ({ name, value }));
const json = (text: string) => ({ mimeType: 'application/json', text });
const saved = (text: string) => join(scratch({ 'a.har': text }), 'a.har');

function entry(url: string, response: object = {}, request: object = {}) {
  return { request: { method: 'GET', url, ...request }, response: { status: 200, ...response } };
}

function read(entries: object[], only?: string) {
  return readHar(saved(`\ufeff${JSON.stringify({ log: { entries } })}`), only);
}

describe('a HAR file', () => {
  it('gives steps in order, with exact bodies and the headers that a client acts on', () => {
    const headers = pairs({ 'Retry-After': '3', 'Content-Encoding': 'gzip', Server: 'x', 'X-Total-Count': '9' });
    const { steps } = read([
      entry('https://shop.example/a?page_token=abcdefgh#top', { status: 429, headers }),
      entry('https://shop.example/b', { content: json('{"id": 9007199254740993, "key": "ABC-1234"}') }),
      entry('https://shop.example/c', { content: { text: btoa('plain'), encoding: 'base64' } }),
      entry('https://shop.example/d', { status: 0 }, { method: 'post', postData: json('{"n": 1.50}') }),
    ]);
    expect(steps).toEqual([
      {
        request: 'GET https://shop.example/a?page_token=abcdefgh',
        status: 429,
        headers: { 'retry-after': '3', 'x-total-count': '9' },
      },
      { request: 'GET https://shop.example/b', status: 200, json: '{"id": 9007199254740993, "key": "ABC-1234"}' },
      { request: 'GET https://shop.example/c', status: 200, body: 'plain' },
      { request: 'POST https://shop.example/d', request_json: '{"n": 1.50}', raises: 'ConnectionResetError()' },
    ]);
    expect(parse(formatHttpSteps(steps))).toEqual({ checks: { http: steps } });
  });

  it('sorts by time, and knows assets without _resourceType', () => {
    const sent = (second, ...rest: Parameters<typeof entry>) => ({
      ...entry(...rest),
      startedDateTime: `2026-01-01T00:00:0${second}Z`,
    });
    const { steps, notes } = read([
      sent(3, 'https://shop.example/packages/chart.js', { content: json('1') }),
      sent(1, 'https://shop.example/logo', { content: { mimeType: 'image/png' } }),
      sent(1, 'https://shop.example/app.js?v=2', { status: 304 }),
      sent(1, 'https://shop.example/theme', {}, { headers: pairs({ 'Sec-Fetch-Dest': 'style' }) }),
      sent(
        1,
        'https://shop.example/a',
        {},
        { method: 'OPTIONS', headers: pairs({ 'Access-Control-Request-Method': 'PUT' }) },
      ),
      sent(2, 'https://shop.example/first'),
    ]);
    expect(steps.map(({ request }) => request.split('/').at(-1))).toEqual(['first', 'chart.js']);
    expect(notes.map((note) => note.split(' ').at(-1))).toEqual(['image', 'script', 'stylesheet', 'preflight']);
  });

  it('reads a declared charset, and a multipart form without its credentials', () => {
    const part = (name, value) => `--x\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
    const postData = {
      mimeType: 'multipart/form-data; boundary=x',
      text: `${part('a', 'b c')}${part('password', 'S3CRET-value')}--x--\r\n`,
    };
    const content = { mimeType: 'text/plain; charset=iso-8859-1', text: btoa('caf\xe9'), encoding: 'base64' };
    const { steps } = read([entry('https://shop.example/', { content }, { method: 'POST', postData })]);
    expect(steps).toMatchObject([{ request_body: 'a=b+c&password=REDACTED-1', body: 'café' }]);
  });

  const at = 'https://shop.example/';
  const echo = { content: json('{"echo": "was S3CRET/v+lue"}') };
  it.each([
    ['a bearer token', entry(at, echo, { headers: pairs({ Authorization: 'Bearer S3CRET/v+lue' }) })],
    ['a basic password', entry(at, echo, { headers: pairs({ authorization: `Basic ${btoa('me:S3CRET/v+lue')}` }) })],
    ['a key in a header', entry(`${at}S3CRET%2Fv%2Blue/x`, {}, { headers: pairs({ 'X-Api-Key': 'S3CRET/v+lue' }) })],
    ['a cookie', entry(at, echo, { headers: pairs({ Cookie: 'a=1; sid=S3CRET/v+lue' }) })],
    ['a new cookie', entry(at, { ...echo, headers: pairs({ 'Set-Cookie': 'sid=S3CRET/v+lue; Secure' }) })],
    ['a password in the address', entry('https://me:S3CRET%2Fv%2Blue@shop.example/', echo)],
    ['a key in the query', entry(`${at}?q=1&apiKey=S3CRET%2Fv%2Blue`, echo)],
    ['a signed link', entry(at, { headers: pairs({ Location: `${at}f?X-Amz-Signature=S3CRET` }) })],
    ['a form', entry(at, {}, { postData: { params: pairs({ user: 'me', client_secret: 'S3CRET' }) } })],
    ['a nested field', entry(at, {}, { postData: json('{"user": {"password": "S3C\\"RET"}}') })],
    ['a list of tokens', entry(at, { content: json('{"tokens": [{"value": "S3CRET"}]}') })],
    ['an XML element', entry(at, { content: { text: '<a><SessionToken>S3CRET</SessionToken></a>' } })],
    ['a web token', entry(at, { content: { text: 'use eyJhbGciOiJub25lIn0.S3CRET.c2ln' } })],
  ])('loses %s', (_, recorded) => {
    const { steps, redacted } = read([recorded]);
    expect(JSON.stringify(steps)).not.toContain('S3C');
    expect(redacted).toBe(1);
  });

  it('gives a token the same placeholder where it is issued and where it is used', () => {
    const { steps } = read([
      entry(`${at}login`, { content: json('{"access_token": "a b/c-123", "token_type": "bearer"}') }),
      entry(`${at}orders?access_token=a+b%2Fc-123`),
    ]);
    expect(steps[0]?.json).toBe('{"access_token": "REDACTED-1", "token_type": "bearer"}');
    expect(steps[1]?.request).toBe(`GET ${at}orders?access_token=REDACTED-1`);
  });

  it('says what it leaves out, and takes only the addresses asked for', () => {
    const entries = [
      entry('data:text/plain,x'),
      { ...entry(`${at}logo.png`), _resourceType: 'image' },
      entry(`${at}file`, { content: { text: '/w==', encoding: 'base64' } }),
      entry('https://other.example/'),
    ];
    expect(read(entries).notes.map((text) => /entry \d/.exec(text)?.[0])).toEqual(['entry 1', 'entry 2', 'entry 3']);
    expect(read(entries, 'other.').steps).toEqual([{ request: 'GET https://other.example/', status: 200 }]);
  });

  it.each([
    ['{"log": S3CRET', /a\.har: this is not JSON(?!.*S3CRET)/],
    ['{"log": {"entries": [{"request": {"method": "GET"}}]}}', /a\.har: log\.entries\[0\]\.request\.url/],
    ['{"log": {"entries": []}}', /holds no API request/],
  ])('refuses %s', (text, message) => {
    expect(() => readHar(saved(text))).toThrow(message);
  });
});

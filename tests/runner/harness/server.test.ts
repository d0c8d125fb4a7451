import { brotliDecompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { callsOf } from '../../../runner/src/sandbox/sandbox.ts';
import { requestMismatch } from '../../../shared/judge/http.ts';
import { brief, toJob } from '../../support/jobs.ts';
import { onEachSandbox } from '../../support/sandboxes.ts';

const CLIENT = `
import gzip, uuid, zlib
from urllib.request import Request, urlopen

def get(data=None, **headers):
    return urlopen(Request('https://shop.example/', data, {k.replace('_', '-'): v for k, v in headers.items()})).read()

def upload(title, filename='a.csv'):
    edge = uuid.uuid4().hex
    parts = [f'name="file"; filename="{filename}"\\r\\n\\r\\n1,2', f'name="title"\\r\\n\\r\\n{title}']
    body = ''.join(f'--{edge}\\r\\nContent-Disposition: form-data; {part}\\r\\n' for part in parts) + f'--{edge}--\\r\\n'
    return get(body.encode(), content_type=f'multipart/form-data; boundary={edge}')
`;
const FORM = [
  '--x',
  'Content-Disposition: form-data; name="title"',
  '',
  'Q 1',
  '--x',
  'Content-Disposition: form-data; name="file"; filename="a.csv"',
  '',
  '1,2',
  '--x--',
].join('\n');
const answered = (call, headers, body = 'café') => ({
  call,
  http: [{ request: 'GET https://shop.example/', headers, body }],
});
const posted = (call, request_body, more = {}) => ({
  call,
  http: [{ request: 'POST https://shop.example/', request_body, body: 'ok', ...more }],
});

onEachSandbox((sandbox) => {
  test('a response has the bytes that its headers declare', async () => {
    const seen = await callsOf(sandbox()).execute(
      toJob(CLIENT, [
        answered('get()', { 'Content-Type': 'text/plain; charset=ISO-8859-1' }),
        answered('gzip.decompress(get())', { 'content-encoding': 'gzip', 'Content-Length': '3' }),
        answered('zlib.decompress(get())', { 'Content-Encoding': 'deflate' }),
        answered('get()', { 'Content-Length': '900' }),
        answered('get().hex()', { 'Content-Encoding': 'br' }),
      ]),
    );
    const [latin, ...others] = seen.map(brief);
    expect(brotliDecompressSync(Buffer.from(others.pop().slice(1, -1), 'hex')).toString()).toBe('café');
    expect([latin, ...others]).toEqual(["b'caf\\xe9'", ...Array(3).fill("b'caf\\xc3\\xa9'")]);
  });

  test('a request is read as a server reads it', async () => {
    const seen = await callsOf(sandbox()).execute(
      toJob(CLIENT, [
        posted("upload('Q 1')", FORM, { request_headers: { 'content-type': 'multipart/form-data' } }),
        posted("upload('Q 1')", 'title=Q+1&file=1,2'),
        posted(
          "get(gzip.compress('é'.encode('latin-1')), content_encoding='gzip', content_type='text/plain; charset=latin-1')",
          'é',
        ),
        posted("upload('Q 2')", FORM),
        posted("upload('Q 1', 'b.csv')", FORM),
      ]),
    );
    expect(seen.map(brief)).toEqual(["b'ok'", "b'ok'", "b'ok'", 'stopped', 'stopped']);
    expect(seen[0].requests).toEqual(seen[1].requests);
  });
});

test('a recorded form with its own boundary keeps its verdict', () => {
  const headers = { 'content-type': 'multipart/form-data; boundary=y' };
  const request = {
    method: 'POST',
    url: 'https://shop.example/',
    headers,
    body: FORM.replaceAll('--x', '--y').replaceAll('\n', '\r\n'),
  };
  expect(requestMismatch(posted('', FORM).http[0], request)).toBe('the body differs');
});

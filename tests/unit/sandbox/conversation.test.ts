import { expect, test } from 'vitest';
import { Conversation } from '../../../runner/src/sandbox/conversation.ts';
import { FrameKind, FrameReader, frameSplitter } from '../../../runner/src/sandbox/supervisor/frames.ts';
import { STREAM_LIMIT_BYTES } from '../../../shared/formats/observation.ts';
import { brief, type Probe, toCheck, toJob } from '../../support/jobs.ts';

const RETURNED = '{"kind":"end","end":{"kind":"returned","value":"1"}}';

function converse(lines: string[], probe: Probe = 'f()') {
  const conversation = new Conversation(toJob('', []), toCheck(probe));
  for (const line of lines) conversation.receive(line);
  return conversation;
}

test('the request holds nothing of the steps', () => {
  const exchange = [{ call: "fetch('secret-cursor')", returns: "'secret-page'" }];
  const http = [{ request: 'GET https://secret.example/', body: 'secret-body' }];
  expect(converse([], { call: 'f(api)', api: ['fetch(cursor)'], exchange, http }).request).not.toContain('secret');
});

test.each([
  ['text that is not JSON', ['passed']],
  ['JSON of another shape', ['[1]']],
  ['deep nesting', ['['.repeat(100_000)]],
  ['a claim that the instrument failed', ['{"kind":"end","end":{"kind":"fault","fault":"busy-host","detail":""}}']],
  ['a value passed off as an abort', ['{"kind":"abort","end":{"kind":"returned","value":"1"}}']],
  ['a second ending', [RETURNED, RETURNED]],
  ['a negative sleep', ['{"kind":"sleep","seconds":-1}', RETURNED]],
  ['endless sleeps', [...Array(1001).fill('{"kind":"sleep","seconds":1}'), RETURNED]],
  ['values that nobody watches', ['{"kind":"watched","values":["1"]}', RETURNED]],
  ['silence', []],
])('%s fails the check', (_, lines) => {
  expect(brief(converse(lines).observe(1))).toBe('exited 70');
});

test('a value counts only with the watched variables that belong to it', () => {
  const watched = '{"kind":"watched","values":["[]"]}';
  const probe = { call: 'f(base)', watch: ['base'] };
  expect(brief(converse([watched, RETURNED], probe).observe(1))).toBe('exited 70');
  expect(brief(converse([watched, watched, RETURNED], probe).observe(1))).toBe('1');
});

test('what the sandbox saw outranks what the process reported', () => {
  expect(brief(converse([RETURNED]).observe(1, { kind: 'limit', limit: 'time' }))).toBe('limit time');
  expect(brief(converse([RETURNED]).observe(1, { kind: 'exited', code: 9 }))).toBe('exited 9');
  expect(brief(converse([RETURNED]).observe(1, { kind: 'exited', code: 0 }))).toBe('1');
});

test('no answer follows an unexpected call, not even to the expected one', () => {
  const probe = { call: 'f(api)', api: ['get(n)'], exchange: [1, 2].map((n) => ({ call: `get(${n})`, returns: '0' })) };
  const conversation = converse(['{"kind":"call","call":"get(9)"}'], probe);
  expect(conversation.receive('{"kind":"call","call":"get(2)"}')).toBeUndefined();
  expect(conversation.observe(1)).toMatchObject({ end: { kind: 'stopped' }, calls: ['get(9)'] });
});

test('a stream may fill its limit, and is cut and marked one byte later', () => {
  const conversation = converse([RETURNED]);
  conversation.output('stdout', Buffer.alloc(STREAM_LIMIT_BYTES, 'x'));
  expect(brief(conversation.observe(1))).toBe('1');
  conversation.output('stdout', Buffer.from('y'));
  const stdout = { text: 'x'.repeat(STREAM_LIMIT_BYTES), cut: true };
  expect(conversation.observe(1)).toEqual({ end: { kind: 'limit', limit: 'output' }, stdout, ms: 1 });
});

test('frames and lines may be split at any byte', () => {
  const reading = new FrameReader(converse([]));
  const read = frameSplitter((kind, payload) => reading.take(kind, payload));
  for (const part of [RETURNED.slice(0, 9), `${RETURNED.slice(9)}\n`]) {
    for (const byte of [FrameKind.messages, 0, 0, 0, part.length, ...Buffer.from(part)]) read(Buffer.of(byte));
  }
  const report = Buffer.from('{"verdict":"exited","code":0,"ms":2,"isClean":true}');
  expect(reading.finish(report).observation).toEqual({ end: { kind: 'returned', value: '1' }, ms: 2 });
});

import { describe, expect, onTestFinished, test } from 'vitest';
import { RIGHT, WRONG } from '../../support/campaign.ts';
import { patchdesk } from '../../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { held, setUpLive, tally } from '../../support/live.ts';
import { startProxy } from '../docker/proxy.ts';

const PUBLIC = ['--public', '--sandbox', 'docker', '--image', BASE_IMAGE];
const from = (address: string) => ({ headers: { 'x-forwarded-for': address } });

describe.skipIf(!hasDocker)('--public', () => {
  test('200 requests at once against an allowance of 5 start 5 runs, each with one correction and 600 s', async () => {
    const { cwd, model, serve } = await setUpLive(() => WRONG);
    const live = await serve([...PUBLIC, '--allowance', '5', '--behind-proxy']);
    expect(live.token).toBeUndefined();
    const answers = await Promise.all(
      Array.from({ length: 200 }, (_, index) => live.start(`sum-${index % 3}`, from(`192.0.2.${index}`))),
    );
    expect(tally(answers)).toEqual({ started: 5, '429 allowance': 195 });
    for (const { json } of answers.filter(({ status }) => status === 200)) {
      expect((await live.finished(json.id)).outcome).toBe('failed');
    }
    expect(model.heard.map(({ isCorrection }) => isCorrection).sort()).toEqual([
      ...Array(5).fill(false),
      ...Array(5).fill(true),
    ]);
    expect((await patchdesk(['budget', '--json'], { cwd })).json().campaigns).toMatchObject(
      Array(5).fill({ calls: 2, caps: { seconds: 600 } }),
    );
    await live.stop();
    const again = await serve([...PUBLIC, '--allowance', '5']);
    expect(await again.state()).toMatchObject({ left: { total: 0 }, refusal: { reason: 'allowance' } });
  });

  test('each visitor has an allowance, and the queue a bound', async () => {
    const reply = held(RIGHT);
    const { serve } = await setUpLive(reply.respond);
    const limits = ['--allowance', '99', '--visitor-allowance', '1', '--queue-length', '3', '--behind-proxy'];
    const live = await serve([...PUBLIC, ...limits]);
    const answerTo = async (address: string) => (await live.start('sum-0', from(address))).json.reason ?? 'started';
    for (const [address, answer] of [
      ['192.0.2.1', 'started'],
      ['192.0.2.1', 'visitor-allowance'],
      ['198.51.100.7, 192.0.2.1', 'visitor-allowance'],
      ['::ffff:192.0.2.1', 'visitor-allowance'],
      ['2001:db8::1', 'started'],
      ['2001:db8:0:0:ffff::2', 'visitor-allowance'],
      ['2001:db8:0:1::1', 'started'],
      ['192.0.2.2', 'queue-full'],
    ] as const) {
      expect([address, await answerTo(address)]).toEqual([address, answer]);
    }
    expect(await live.state(from('192.0.2.2').headers)).toMatchObject({ left: { total: 96, visitor: 1 }, runs: [] });
    const { runs } = await live.state(from('192.0.2.1').headers);
    expect(runs).toHaveLength(1);
    reply.release();
    await live.finished(runs[0]?.id ?? '');
    expect(await answerTo('192.0.2.2')).toBe('started');
  });

  test('answers to its public name alone, trusts no proxy unasked, and ends a run at its time', async () => {
    const { serve } = await setUpLive(() => () => {});
    const limits = ['--allowance', '9', '--visitor-allowance', '1', '--max-seconds', '6'];
    const live = await serve([...PUBLIC, ...limits, '--public-url', 'https://repairs.example']);
    const own = { host: 'repairs.example', origin: 'https://repairs.example' };
    const answers = [
      await live.start('sum-0', { headers: { ...own, origin: 'https://other.example' } }),
      await live.start('sum-0', { headers: { host: 'other.example', origin: 'https://other.example' } }),
      await live.start('sum-0', { headers: own }),
      await live.start('sum-0', from('192.0.2.1')),
    ];
    expect(answers.map(({ json }) => json.reason)).toEqual([
      'wrong-origin',
      'wrong-host',
      undefined,
      'visitor-allowance',
    ]);
    expect((await live.finished(answers[2]?.json.id)).outcome).toBe('uncertain');
  });

  test('a sandbox that has gone refuses new work before any call, and takes nothing of the allowance', async () => {
    const engine = await startProxy();
    onTestFinished(() => engine.stop());
    const { model, serve } = await setUpLive(() => RIGHT);
    const live = await serve([...PUBLIC, '--allowance', '5'], { DOCKER_HOST: engine.host });
    engine.stop();
    const answer = await live.start();
    expect(tally([answer])).toEqual({ '503 sandbox': 1 });
    expect(answer.text).not.toContain('.sock');
    expect([(await live.state()).left.total, model.lines]).toEqual([5, []]);
  });
});

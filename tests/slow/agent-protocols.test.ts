import { describe, expect, test } from 'vitest';
import { messages } from '../../shared/derive/protocols/messages.ts';
import { responses } from '../../shared/derive/protocols/responses.ts';
import { scripted } from '../support/agent.ts';
import { useCampaigns } from '../support/campaign.ts';
import { startPatchdesk } from '../support/cli.ts';
import { play, REPLIES } from '../support/stand-in-model.ts';
import { hasSuites } from '../support/suites.ts';

const setUp = useCampaigns();

describe.skipIf(!hasSuites)('an agent', () => {
  test.each([responses, messages])(
    'on $name has no call sent twice after SIGKILL',
    async ({ name, route, conversation }) => {
      const { folder, server, resume, recorded, publishAndVerify } = await setUp((heard) => {
        if (heard.index === 0) return play(heard, { say: 'One.' });
        return (response) => {
          response.writeHead(200, { 'content-type': 'text/event-stream' });
          response.write(REPLIES[name]({ say: 'Two.' }).events[0], () => child.kill('SIGKILL'));
        };
      });
      const { agent, agentImage } = scripted(
        `for text in 'abc': send({'${conversation}': [{'role': 'user', 'content': text}], 'stream': True}, '${route}')`,
      );
      const flags = `--model m --base-url ${server.url} --sandbox wasm --jobs 1 --price 4,20,0.4,6 --allow-paid --max-usd 1`;
      const words = ['run', 'tasks', '--agent', agent, '--agent-image', agentImage, ...flags.split(' ')];
      const { child, ended } = startPatchdesk(words, { cwd: folder });
      expect((await ended).code).toBeNull();

      expect((await resume({ allowPaid: true })).runs).toMatchObject([{ outcome: 'uncertain', reason: 'interrupted' }]);
      const calls = (await recorded()).attempts[0]?.calls;
      expect([server.heard.length, calls]).toMatchObject([
        2,
        [
          { protocol: name, chargedUsd: '0.00284' },
          { protocol: name, reason: 'interrupted', chargedUsd: calls?.[1]?.reservedUsd },
        ],
      ]);
      const { problems, derived } = await publishAndVerify();
      expect([problems, derived?.cost]).toMatchObject([[], { agreed: 2 }]);
    },
  );

  test('that the runner served no call is not scored, unless it left a repair', async () => {
    const refused = "send({'input': 'Go on', 'previous_response_id': 'resp_1'}, '/responses')\n";
    const { ask, resume, server, recorded, publishAndVerify } = await setUp(() => 'Fine.');
    const unserved = { outcome: 'not-run', reason: 'agent-unserved' };
    expect((await ask(scripted(`${refused}sys.exit(1)`))).runs).toMatchObject([{ ...unserved, bundle: null }]);
    expect((await resume({ close: true })).runs).toMatchObject([unserved]);
    expect((await recorded()).attempts[0]?.exchange?.detail).toMatch(/not scored.*previous_response_id/);
    expect((await ask(scripted(`${refused}write('return a + b')`))).runs).toMatchObject([{ outcome: 'passed' }]);
    expect([server.lines, (await publishAndVerify()).problems]).toEqual([[], []]);
  });
});

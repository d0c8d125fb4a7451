import { sha256 } from '../../digest.ts';
import type { Attempt, Run } from '../../formats/run.ts';
import { agreed, contradicted, type Finding, notDerived } from './findings.ts';

/** Finds a provider's reply that is counted twice, among all the runs that it is shown. */
export class RepeatedReplies {
  private readonly bodies = new Set<string>();
  private readonly placesByCall = new Map<string, string>();

  async add({ id, task }: Run, { number, calls, exchange }: Attempt): Promise<Finding[]> {
    const call = calls.at(-1);
    if (call?.reason !== 'answered' || !exchange?.reply) return [];
    const body = await sha256(exchange.reply);
    const key = `${body} ${call.at} ${call.ms} ${task.contract} ${task.id}`;
    const earlier = this.placesByCall.get(key);
    if (earlier) return [contradicted('replies', `Its call and reply are a copy of those of ${earlier}.`)];
    this.placesByCall.set(key, `attempt ${number} of run ${id}`);
    // A cache or a stand-in answers two calls with the same bytes, and the record cannot tell that from a copy.
    if (this.bodies.has(body)) return [notDerived('replies', 'same-bytes')];
    this.bodies.add(body);
    return [agreed('replies')];
  }
}

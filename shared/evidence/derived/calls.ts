import { PASSING_REFUSALS, STOPS_CAMPAIGN } from '../../derive/advice.ts';
import { chargeOf, toCallFacts, worthOf } from '../../derive/charge.ts';
import { Delivery, type ParsedReply, readDelivery, wasDeclined } from '../../derive/delivery.ts';
import { mostCostOf, type Tokens, toPico } from '../../derive/price.ts';
import { canonicalJson } from '../../digest.ts';
import type { Call, Plan, Run, Transcript } from '../../formats/run.ts';
import { formatUsd } from '../../money.ts';
import { agreed, contradicted, type Finding, notDerived } from './findings.ts';

const FaultKind = Delivery.shape.fault.def.innerType.shape.kind;

/** The refusals after which the runner sends a request again. */
const RETRIED = [...STOPS_CAMPAIGN, ...PASSING_REFUSALS, 'bad-request'];

/** Reads a recorded response by the rules that its call names, as the runner read it when it arrived. */
export function readRecorded({ provider, policy }: Run, call: Call, { request, reply }: Transcript): ParsedReply {
  const kind = FaultKind.safeParse(call.reason).data;
  const { status, requestId, ms } = call;
  const delivery = { status, requestId, ms, body: reply, retryAfter: null, fault: kind ? { kind, detail: '' } : null };
  const protocol = policy.agent && call.protocol;
  return readDelivery(delivery, call.rules, { request: request ?? '', provider, policy, protocol });
}

/** A refusal's response is not kept once the request is sent again. Its record must show that it used nothing. */
function isFreeRefusal({ reason, usage, finishReason, chargedUsd }: Call): boolean {
  return RETRIED.includes(reason) && !usage && !finishReason && toPico(chargedUsd ?? '0') === 0n;
}

/** An attempt keeps the response to its last call. */
export function deriveUsage(calls: Call[], reply: string | null, reading: ParsedReply): Finding {
  if (!calls.slice(0, -1).every(isFreeRefusal)) {
    return contradicted('usage', 'It made another call after one that was not refused free of charge.');
  }
  const last = calls.at(-1) as Call;
  if ((last.status === null) !== (reply === null)) {
    return contradicted('usage', 'Its call and its reply disagree on whether a response came.');
  }
  for (const [field, value] of Object.entries({ ignored: undefined, ...toCallFacts(reading) })) {
    const [recorded, derived] = [last[field as keyof Call], value].map(canonicalJson);
    if (recorded !== derived) return contradicted('usage', `Its ${field} is ${recorded}; its reply gives ${derived}.`);
  }
  return agreed('usage');
}

/**
 * `reading` is `null` for a refusal whose response is not kept, and `worst` is what the request had to reserve.
 * Returns `null` for a call that had no price and needed none.
 */
export function deriveCost(call: Call, reading: ParsedReply | null, worst?: Tokens, plan?: Plan): Finding | null {
  const { reservedUsd, chargedUsd } = call;
  if (reservedUsd === null || chargedUsd === null) {
    if (reservedUsd !== chargedUsd || call.price)
      return contradicted('cost', 'A call with a price lacks its reservation or charge.');
    return plan?.price ? notDerived('cost', 'other-price') : null;
  }
  const usd = toPico(reservedUsd);
  const expect = (pico: bigint): Finding =>
    toPico(chargedUsd) === pico
      ? agreed('cost')
      : contradicted('cost', `A call is charged $${chargedUsd}; its reply and price give $${formatUsd(pico)}.`);
  if ((!reading || wasDeclined(reading)) && expect(0n).answer === 'no') return expect(0n);
  if (call.rules && !call.price) return contradicted('cost', 'A call is charged, and names no price.');
  const price = call.price ?? plan?.price;
  if (!price) return notDerived('cost', plan ? 'other-price' : 'no-plan');
  if (!worst) return notDerived('cost', 'redacted');
  // A plan states the first price, and `resume` may bring another. Under rules 1, only the reservation shows that.
  if (mostCostOf(worst, price) !== usd) {
    if (!call.price) return notDerived('cost', 'other-price');
    return contradicted(
      'cost',
      `A call reserved $${reservedUsd}; its request and price give $${formatUsd(mostCostOf(worst, price))}.`,
    );
  }
  const charge = reading ? chargeOf({ tokens: worst.input + worst.output, usd, price }, reading) : 'nothing';
  const finding = expect(charge === 'nothing' ? 0n : charge === 'reservation' ? usd : worthOf(charge, price));
  if (finding.answer === 'no' || canonicalJson(price) === canonicalJson(plan?.price)) return finding;
  return notDerived('cost', plan ? 'other-price' : 'no-plan');
}

import type { Policy } from '../../formats/run.ts';

export type ProtocolName = 'chat' | 'responses' | 'messages';

/** A JSON object, as an agent or a provider wrote it. */
export type Fields = Record<string, unknown>;

/** The provider and the model of a run. */
export interface Subject {
  provider: string | null;
  model: string;
}

/** A request that may be sent. */
export interface Bounded {
  /** Its conversation comes right after `model`, where a trajectory looks for it. */
  body: Fields;
  /** The most tokens that the reply may have, thinking included. */
  allowance: number;
  /** The most input tokens that the provider adds to the body's own text. */
  overhead: number;
  /** What was taken out of the agent's request, in words. */
  removed: string[];
}

/** A message in the terms of chat completions. */
export interface ChatMessage {
  role: string;
  content: string;
  /** On a tool's result. */
  tool_call_id?: string | null;
}

/**
 * One API that an agent may call. Nothing is translated on its way to the provider or back. The `to…` views put a
 * recorded call into the terms of chat completions, so that one set of rules reads, charges and shows them all.
 */
export interface Protocol {
  name: ProtocolName;
  /** Below the base URL, at the proxy and at the provider alike. */
  route: string;
  /** The member of a request that holds its conversation. */
  conversation: 'messages' | 'input';
  /**
   * The request that is sent for one that an agent made, or why none is. The model, the allowance and the policy's
   * settings are the runner's. A body that it returns comes back unchanged, which is how a verifier knows one.
   */
  bound(subject: Subject, policy: Policy, given: unknown): Bounded | { refusal: string };
  /** Whether this line of a stream tells the client that the reply is over. */
  isLastLine(line: string): boolean;
  /** The response that a server would have sent whole, from the text of its stream. */
  join(stream: string): Fields;
  /** The fewest events that join to the same as this stream. */
  condense(stream: string): object[];
  /** A whole response. What is none of this protocol, such as an error's body, stays as it is. */
  toCompletion(response: unknown): unknown;
  /** One member of the conversation. */
  toMessages(member: unknown): ChatMessage[];
  /** What a request tells the model beside its conversation. */
  instructionsIn(request: unknown): string;
}

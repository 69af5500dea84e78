/** What a harness does to one request and to its reply. It touches no connection. */
import type { Harness } from '../../harnesses/harness.ts';
import { checkCanApply } from '../../harnesses/needs.ts';
import {
  type Conversation,
  conversationsOf,
  formatOf,
  hasFailed,
  piecesOf,
  type ReadOptions,
} from '../agents/conversation.ts';
import { messagesIn, messagesOfReply, type Note } from '../agents/exchange.ts';
import type { CallPiece } from '../agents/formats/format.ts';
import { guardOf } from '../agents/guard.ts';
import { callWording } from '../agents/history.ts';
import { type JsonObject, objectOrEmpty, objectsIn } from '../agents/json.ts';
import { isFromTheUser, Ledger, type NumberedCall, numberedCalls, type RepeatOptions } from '../agents/repeats.ts';
import { rewriteRequest } from '../agents/rewrite.ts';
import { InputError } from '../core/errors.ts';
import { commonPrefix } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import { type Api, thinks } from './apis.ts';

export type HarnessOptions = ReadOptions & RepeatOptions;

export function checkCanProxy(harness: Harness): void {
  const offers = harness.pluginConstrains ? (['calls'] as const) : (['calls', 'decoder'] as const);
  checkCanApply(harness, { where: 'in the proxy', offers, wording: callWording() });
}

/** Otherwise an agent whose every call fails could never stop. */
const MOST_REQUIRED_IN_A_ROW = 3;

const NOT_RUN = 'Not run: another call of the same reply was refused.';

function callsIn(api: Api, reply: JsonObject): CallPiece[] {
  return piecesOf(messagesOfReply(reply), api.format).filter((piece) => piece.kind === 'call');
}

/** How many of the model's latest replies each had a call that failed, with no word from the user since. */
function failedRepliesAtEnd({ parts }: Conversation, seen: NumberedCall[]): number {
  const last = seen.at(-1);
  if (!last) return 0;
  const since = parts.slice(parts.indexOf(last.call) + 1);
  if (since.some((part) => part.kind === 'text' && isFromTheUser(part))) return 0;
  const own = seen.filter(({ streak, userTurns }) => streak && userTurns === last.userTurns);
  const failed = new Set(own.map(({ call }) => call.decision));
  let count = 0;
  while (failed.has(last.call.decision - count)) count++;
  return count;
}

export class HarnessedRequest {
  private readonly conversation: Conversation;
  private readonly ledger: Ledger;
  private readonly seen: NumberedCall[];
  /** The agent's history, and then each reply that was held back, with its refusal. */
  private readonly history: JsonObject[];
  /** What is set in every try besides the history. */
  private fields?: JsonObject;

  /** It throws where the harness cannot act on the request. */
  constructor(
    private readonly api: Api,
    private readonly request: JsonObject,
    private readonly harness: Harness,
    private readonly options: HarnessOptions,
    private readonly note: (note: Note) => void,
  ) {
    if (request.previous_response_id || request.conversation)
      throw new InputError('the server keeps this history, so the request has none to act on');
    this.history = messagesIn(request);
    if (Array.isArray(request[api.history]) && (request[api.history] as unknown[]).length > this.history.length)
      throw new InputError('its history holds something that is no message');
    const format = formatOf(this.history) ?? api.format;
    if (!format.edit) throw new InputError(`its calls are written in the text, as ${format.name}`);
    [this.conversation] = conversationsOf(piecesOf(this.history, format), format, options);
    this.ledger = new Ledger(options);
    this.seen = numberedCalls(this.conversation, options, this.ledger);
  }

  get requiresCall(): boolean {
    return this.fields !== undefined;
  }

  /** The request to send first. It is the agent's own object where nothing changes. */
  async first(): Promise<JsonObject> {
    const changes = await this.changes();
    if (changes) this.note({ kind: 'rewrote', text: this.describe(changes) });
    if (this.harness.mustCall) this.fields = this.requirement();
    return changes || this.fields ? { ...this.request, ...changes, ...this.fields } : this.request;
  }

  lacksRequiredCall(reply: JsonObject): boolean {
    return this.requiresCall && callsIn(this.api, reply).length === 0;
  }

  /** The last request again, with the agent's own `tool_choice`. */
  requiringNothing(): Promise<JsonObject> {
    this.fields = undefined;
    return this.nextRequest();
  }

  /** Whether the ban would refuse any reply at all. */
  couldRepeat(): boolean {
    if (this.harness.decoder !== 'ban') return false;
    const failed = this.seen.filter(({ call, streak }) => streak && this.ledger.repeatedBy(call));
    return this.refusalsOf(failed.map(({ call }) => call)).some(Boolean);
  }

  /** The number of the failed call that the reply repeats, if it repeats one. */
  repeatIn(reply: JsonObject): number | undefined {
    if (this.harness.decoder !== 'ban') return undefined;
    const calls = callsIn(this.api, reply);
    const refused = calls[this.refusalsOf(calls).findIndex(Boolean)];
    const streak = refused && this.ledger.repeatedBy(refused);
    return streak && this.seen.findLast((each) => each.streak === streak)?.number;
  }

  /** The request that asks again. It shows the model its reply and the refusal, or a greedy model would say the same. */
  after(held: JsonObject): Promise<JsonObject> {
    const calls = callsIn(this.api, held);
    const refusals = this.refusalsOf(calls);
    const answers = calls.map((call, index) => ({ call, text: refusals[index] ?? NOT_RUN }));
    // The agent will never send these messages back, and a thought that followed them would be refused.
    if (!thinks(this.api, this.request)) this.history.push(...messagesOfReply(held), ...this.api.results(answers));
    return this.nextRequest();
  }

  private async nextRequest(): Promise<JsonObject> {
    return { ...this.request, [this.api.history]: this.history.slice(), ...(await this.changes()), ...this.fields };
  }

  private refusalsOf(calls: CallPiece[]): (string | undefined)[] {
    const guard = guardOf({ ...this.harness, mustCall: false }, this.options, this.ledger);
    return calls.map(({ name, arguments: given }) => guard.refusal({ name, arguments: given }));
  }

  private async changes(): Promise<JsonObject | undefined> {
    const { harness, history, request } = this;
    const changesFailures = harness.trace !== 'verbatim' || harness.ending || harness.keep;
    if (!harness.instructs && !(changesFailures && this.conversation.calls.some(hasFailed))) return undefined;
    const { messages, system } = await rewriteRequest(request, history, harness, this.options);
    const isSame = messages.length === history.length && commonPrefix(messages, history) === history.length;
    return isSame ? system : { ...system, [this.api.history]: messages };
  }

  private describe(changes: JsonObject): string {
    const failures = this.conversation.calls.filter(hasFailed).length;
    if (failures === 0) return 'Told the model not to repeat what has failed.';
    const own = new Set(this.conversation.calls.map(({ result }) => result?.text));
    const results = piecesOf(messagesIn(changes), this.conversation.format).filter((piece) => piece.kind === 'result');
    const changed = results.findLast(({ text }) => !own.has(text));
    const opening = `Rewrote a history with ${plural(failures, 'failed call')}.`;
    return changed ? `${opening} The model reads: ${changed.text}` : opening;
  }

  /** The `tool_choice` for the request just after a failure, unless something stands against it. */
  private requirement(): JsonObject | undefined {
    const inARow = failedRepliesAtEnd(this.conversation, this.seen);
    if (inARow === 0) return undefined;
    const after = `after call ${this.seen.findLast(({ streak }) => streak)?.number} failed`;
    const obstacle = this.obstacleToRequiring(inARow);
    if (obstacle) this.note({ kind: 'unable', text: `No call was required ${after}: ${obstacle}.` });
    else this.note({ kind: 'required-call', text: `Required a call ${after}.` });
    return obstacle ? undefined : { tool_choice: this.api.requiringCall(this.request.tool_choice) };
  }

  private obstacleToRequiring(failedInARow: number): string | undefined {
    const { tools, tool_choice: own } = this.request;
    if (objectsIn(tools).length === 0) return 'the request offers no tools';
    if ((objectOrEmpty(own).type ?? own ?? 'auto') !== 'auto') return 'the agent has set tool_choice itself';
    if (thinks(this.api, this.request)) return 'the API refuses that together with extended thinking';
    if (failedInARow > MOST_REQUIRED_IN_A_ROW)
      return `${failedInARow} replies in a row have failed, so the model may stop`;
    return undefined;
  }
}

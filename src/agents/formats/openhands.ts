/** OpenHands' events: those of its SDK, which name their `kind`, and the actions and observations of its versions 0.x. */
import { asText, isObject, type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, inReply, type Piece, resultTextOf, said, textOf, unread } from './format.ts';

/** A command that is still running has the exit code −1. */
function exitCodeOf(observation: JsonObject): number | undefined {
  const code = observation.exit_code ?? objectOrEmpty(observation.metadata).exit_code;
  return typeof code === 'number' && code !== -1 ? code : undefined;
}

const IGNORED_KIND = /^(Condensation|Conversation|Pause|Interrupt|Token|Streaming|Hook|Security|LLMCompletion)/;

function readEvent(event: JsonObject): Piece[] {
  const { kind, tool_call_id: id } = event;
  const result = { kind: 'result', source: event, id } as const;
  const message = objectOrEmpty(event.llm_message);
  const observation = objectOrEmpty(event.observation);
  const call = objectOrEmpty(event.tool_call);
  switch (kind) {
    case 'SystemPromptEvent':
      return said(event, 'system', textOf([event.system_prompt]));
    case 'MessageEvent':
      return said(event, message.role, textOf(message.content));
    case 'ActionEvent': {
      const given = call.arguments ?? objectOrEmpty(call.function).arguments ?? event.action;
      const calls = inReply(callOf(event, id, event.tool_name, given), event.llm_response_id);
      return [...said(event, 'assistant', textOf(event.thought)), ...calls];
    }
    case 'ObservationEvent': {
      const text = resultTextOf(observation.content ?? observation.output);
      return [
        { ...result, text, isError: observation.is_error === true || undefined, exitCode: exitCodeOf(observation) },
      ];
    }
    case 'AgentErrorEvent':
      return [{ ...result, text: asText(event.error), isError: true }];
    case 'UserRejectObservation':
      return [{ ...result, text: asText(event.rejection_reason), notRun: 'rejected' }];
    default:
      return IGNORED_KIND.test(`${kind}`) ? [] : unread(event, 'an event of the kind', kind ?? '');
  }
}

export const openHands: AgentFormat = {
  name: 'OpenHands',
  recognizes: ({ kind, source }) => typeof source === 'string' && /^(Action|Observation|Message)Event$/.test(`${kind}`),
  read: (events) => events.flatMap(readEvent),
};

/** Actions that are not the agent's use of a tool. */
const NO_CALL =
  /^(message|system|start|finish|reject|null|pause|resume|stop|change_agent_state|recall|condensation\w*|loop_recovery)$/;

/** The call as the model made it, where the event kept that. */
function readAction(event: JsonObject): Piece[] {
  const { function_name: name, tool_call_id: id, model_response: given } = objectOrEmpty(event.tool_call_metadata);
  const response = objectOrEmpty(given);
  const calls = objectsIn(objectOrEmpty(objectsIn(response.choices)[0]?.message).tool_calls);
  const made = objectOrEmpty(calls.find((call) => call.id === id)?.function);
  return inReply(callOf(event, event.id, name ?? event.action, made.arguments ?? event.args), response.id);
}

function readOlder(events: JsonObject[]): Piece[] {
  const called = new Set<unknown>();
  return events.flatMap((event): Piece[] => {
    const { action, observation, source, cause } = event;
    const words = textOf(objectOrEmpty(event.args).content ?? event.message);
    if (action === 'system') return said(event, 'system', words);
    if (action === 'message') return said(event, source === 'agent' ? 'assistant' : 'user', words);
    if (action !== undefined) {
      if (source !== 'agent' || NO_CALL.test(`${action}`)) return [];
      called.add(event.id);
      return readAction(event);
    }
    if (observation === undefined) return unread(event, 'an event with no action and no observation');
    // An error with no cause is about a reply that could not be made into an action.
    if (!called.has(cause)) return observation === 'error' ? unread(event, 'an error that follows no action') : [];
    const isError = observation === 'error' || undefined;
    const notRun = observation === 'user_rejected' ? 'rejected' : undefined;
    const exitCode = exitCodeOf(objectOrEmpty(event.extras));
    return [{ kind: 'result', source: event, id: cause, text: textOf(event.content), isError, notRun, exitCode }];
  });
}

export const olderOpenHands: AgentFormat = {
  name: 'OpenHands 0.x',
  recognizes: ({ source, action, args }) => typeof source === 'string' && typeof action === 'string' && isObject(args),
  read: readOlder,
};

/** Harbor's Agent Trajectory Interchange Format. A call and its result share one step. */
import { type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, type Piece, readContent, resultTextOf } from './format.ts';

/** The format has no flag, but some converters keep their source's in `extra`. */
function readResult(source: JsonObject): Piece {
  const extra = objectOrEmpty(source.extra);
  const isError = [extra.is_error, extra.tool_result_is_error].includes(true) || undefined;
  return { kind: 'result', source, id: source.source_call_id, text: resultTextOf(source.content), isError };
}

function readStep(step: JsonObject): Piece[] {
  // It was copied from an earlier trajectory, and counts there.
  if (step.is_copied_context) return [];
  const words = readContent(step, step.source === 'agent' ? 'assistant' : step.source, step.message);
  const calls = objectsIn(step.tool_calls).flatMap((call) =>
    callOf(call, call.tool_call_id, call.function_name, call.arguments),
  );
  // What a system step observes answers no call.
  const results = step.source === 'agent' ? objectsIn(objectOrEmpty(step.observation).results) : [];
  return [...words, ...calls, ...results.map(readResult)];
}

export const atif: AgentFormat = {
  name: 'ATIF',
  recognizes: ({ step_id: id, source }) => id !== undefined && typeof source === 'string',
  read: (steps) => steps.flatMap(readStep),
};

/** A watched routing run in words. */
import { placeOf } from '../core/events.ts';
import { percentOf } from '../core/text.ts';
import { type RoutingEvent, type RoutingHeader, reduceTrials, rightCount, type Trial } from '../store/routing-log.ts';
import { totalProbability } from './choice-odds.ts';

export function describeRouting(header: RoutingHeader): string {
  const { title, seed, lanes, model } = header;
  return `${title}, run ${seed} · ${lanes.map(({ labels }) => labels).join(' beside ')} labels · ${model} on ${placeOf(header)}`;
}

export function describeAnswer({ choice, right, reward, reply }: Trial): string {
  if (choice === null) return `unreadable: ${JSON.stringify(reply)}`;
  return `${choice}, ${choice === right ? 'right' : `wrong (${right})`}${reward === undefined ? '' : `, reward ${reward}`}`;
}

function describeOdds({ logprobs, right }: Trial, { choices }: RoutingHeader): string {
  if (!logprobs) return '';
  const all = percentOf(Math.log(totalProbability(logprobs)));
  return `  P(right) ${percentOf(logprobs[choices.indexOf(right)])}; the ${choices.length} choices hold ${all} in all`;
}

export function routingNarrator(header: RoutingHeader): (event: RoutingEvent) => string[] {
  let lanes = header.lanes.map((): Trial[] => []);
  return (event) => {
    lanes = reduceTrials(lanes, event);
    const label = `${header.lanes[event.lane].labels.padEnd(7)} |`;
    if (event.type === 'fault') return [`${label} stopped: ${event.message}`];
    const line = `${label} ${`${event.trial}`.padStart(2)}  ${event.input}  ${describeAnswer(event)}${describeOdds(event, header)}`;
    const trials = lanes[event.lane];
    const score = `${label} right on ${rightCount(trials.slice(0, 6))} of the first six and ${rightCount(trials.slice(-6))} of the last six`;
    return event.trial === header.trials ? [line, score] : [line];
  };
}

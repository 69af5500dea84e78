/** The log of an online routing run that is watched: its header, its events and their reducer. */
import { z } from 'zod';
import { faultEvent, headerBase, laneEvent, serverCallSchema } from '../core/events.ts';

export const labelConditions = ['true', 'flipped', 'random', 'none', 'successes', 'failures'] as const;
export type Labels = (typeof labelConditions)[number];

export const CHOICE_LIMIT = 50;

export const routingHeaderSchema = headerBase.extend({
  kind: z.literal('routing'),
  title: z.string(),
  seed: z.int(),
  temperature: z.number(),
  trials: z.int().positive().max(1000),
  choices: z.array(z.string()).min(2).max(CHOICE_LIMIT),
  lanes: z
    .array(z.object({ labels: z.enum(labelConditions) }))
    .min(1)
    .max(2),
});
export type RoutingHeader = z.infer<typeof routingHeaderSchema>;

/** A model's answer to one input. */
export const answerSchema = z.object({
  reply: z.string(),
  /** Before the reply, and no part of it. */
  thought: z.string().optional(),
  /** The one choice that the reply names; null when it is unreadable. */
  choice: z.string().nullable(),
  /** For each choice in order, the log-probability that the reply opens with it. Only from a model that can score. */
  logprobs: z.array(z.number()).optional(),
  call: serverCallSchema.optional(),
});
export type RoutingAnswer = z.infer<typeof answerSchema>;

export const routingEventSchema = z.discriminatedUnion('type', [
  laneEvent.extend({
    type: z.literal('trial'),
    /** From 1. */
    trial: z.int(),
    input: z.string(),
    /** What decides the right choice, such as an order's region. */
    group: z.string().optional(),
    right: z.string(),
    ...answerSchema.shape,
    /** The reward that joined the memory. */
    reward: z.number().optional(),
  }),
  faultEvent,
]);
export type RoutingEvent = z.infer<typeof routingEventSchema>;
export type Trial = Extract<RoutingEvent, { type: 'trial' }>;

/** Each lane's trials so far. */
export function reduceTrials(lanes: Trial[][], event: RoutingEvent): Trial[][] {
  return event.type === 'trial' ? lanes.with(event.lane, [...lanes[event.lane], event]) : lanes;
}

export const rightCount = (trials: Trial[]): number => trials.filter(({ choice, right }) => choice === right).length;

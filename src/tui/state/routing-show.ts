import { type RoutingEvent, type RoutingHeader, reduceTrials, type Trial } from '../../core/routing.ts';
import { Player } from './player.ts';

/** An online routing run on the screen. Its lanes move together, so only the last one's trial is dwelt on. */
export class RoutingShow {
  readonly kind = 'routing';
  readonly player: Player<RoutingEvent, Trial[][]>;

  constructor(
    readonly header: RoutingHeader,
    events: RoutingEvent[] | AsyncIterator<RoutingEvent>,
    onChange: () => void,
  ) {
    this.player = new Player(
      {
        initial: header.lanes.map(() => []),
        reduce: reduceTrials,
        dwell: ({ lane }) => (lane === header.lanes.length - 1 ? 1100 : 0),
        restsBefore: (all, index) => index > 0 && all[index].lane === 0,
        marks: (event) => event.type === 'trial' && event.lane === 0 && event.choice !== event.right,
      },
      events,
      onChange,
    );
  }
}

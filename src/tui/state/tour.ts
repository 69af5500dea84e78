/** A tour: captions over stretches of recordings, one after another. */
import { pause, play, showUpTo } from './playback.ts';
import { withPlayback } from './show.ts';
import type { Beat, State, Tour } from './state.ts';

export function toBeat(state: State, wanted: number): State {
  if (!state.tour) return state;
  const beat = Math.max(0, Math.min(state.tour.beats.length - 1, wanted));
  const { show, until, speed = 1 } = state.tour.beats[beat];
  const tour = { ...state.tour, beat };
  // Paused, a beat is shown as it ends, which is what its caption speaks of.
  if (tour.paused || show.playback.cursor === until)
    return { ...state, tour, show: withPlayback(show, showUpTo(until)) };
  return { ...state, tour, show: withPlayback({ ...show, playback: { ...show.playback, speed } }, play) };
}

export function startTour(state: State, beats: Beat[]): State {
  return toBeat({ ...state, tour: { beats, beat: 0, paused: false } }, 0);
}

export const isTourOver = ({ beats, beat }: Tour): boolean => beat === beats.length - 1;

/** Stops the playback where the beat ends. */
export function heldAtBeatEnd(state: State): State {
  const { tour, show } = state;
  if (!tour || !show || show.playback.paused) return state;
  const { until } = tour.beats[tour.beat];
  return show.playback.cursor < until
    ? state
    : { ...state, show: withPlayback(withPlayback(show, showUpTo(until)), pause) };
}

export function toggleTour(state: State): State {
  const { tour, show } = state;
  if (!tour || !show) return state;
  if (isTourOver(tour)) return startTour(state, tour.beats);
  return { ...state, tour: { ...tour, paused: !tour.paused }, show: withPlayback(show, tour.paused ? play : pause) };
}

/** Joins the arena's state to the terminal. */
import { lookOfTerminal } from './draw/look.ts';
import { drawFrame } from './screen.tsx';
import { handleKey } from './state/actions.ts';
import { Arena, type Programme } from './state/arena.ts';
import type { Loader } from './state/models.ts';
import { takeTerminal } from './terminal.ts';

/** Drawing shares the cores with the model, so frames are rationed. */
const FRAME_MS = 45;

export interface ArenaOptions {
  programme: Programme;
  load: Loader;
  ascii?: boolean;
  /** Sets the first thing going. If it fails, the arena closes with its error. */
  begin(arena: Arena): void | Promise<void>;
}

/** Runs until the user quits, and gives the paths of the episodes that were saved. */
export async function runArena({ programme, load, ascii, begin }: ArenaOptions): Promise<string[]> {
  const look = lookOfTerminal(ascii);
  let frame: NodeJS.Timeout | undefined;
  let drawnAt = Number.NEGATIVE_INFINITY;
  let open = true;
  let quit = (): void => {};

  function requestFrame(): void {
    if (!open) return;
    frame ??= setTimeout(
      () => {
        frame = undefined;
        terminal.draw(drawFrame(arena, terminal.size(), look));
        drawnAt = performance.now();
      },
      Math.max(0, drawnAt + FRAME_MS - performance.now()),
    );
  }

  const arena = new Arena(programme, load, requestFrame);
  const terminal = takeTerminal({ onKey: (key) => handleKey(arena, key, quit), onResize: requestFrame });
  try {
    await new Promise<void>((resolve, reject) => {
      quit = resolve;
      Promise.resolve(begin(arena)).catch(reject);
    });
    return arena.saved;
  } finally {
    open = false;
    clearTimeout(frame);
    arena.close();
    terminal.release();
  }
}

/** What was last chosen in the arena's picker. */
import { z } from 'zod';
import { openDatabase } from './database.ts';

const choiceSchema = z.object({
  /** Absent when the games take turns. */
  game: z.string().optional(),
  harnesses: z.array(z.string()).optional(),
  model: z.string().optional(),
});
export type MenuChoice = z.infer<typeof choiceSchema>;

export function lastChoice(): MenuChoice {
  return openDatabase('settings', choiceSchema, {}).data;
}

export function rememberChoice(choice: MenuChoice): void {
  openDatabase('settings', choiceSchema, {}).save(choice);
}

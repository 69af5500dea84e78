/** The command that shows a remedy beside the plain record. */
import { shellQuoted } from '../../core/text.ts';
import type { Manifest } from '../../store/manifest.ts';
import { BASELINE } from './candidates.ts';
import type { PlayedRecord, RemedyRecord } from './records.ts';
import type { Search } from './stages.ts';

interface Shown {
  model: string;
  name: string;
  file: string;
  search: Search;
  fresh: RemedyRecord[];
  manifest: Manifest;
}

/** For the games, it plays the fresh start on which the plain record brought the most repeats. */
export function commandFor({ model, name, file, search, fresh, manifest }: Shown): string {
  const { itemsFile, wordingFile } = manifest.history.at(-1)?.settings ?? {};
  const { format, notation, temperature } = manifest.fixed;
  const plain = fresh.filter(
    (each): each is PlayedRecord => each.method === 'play' && each.candidate === BASELINE.name,
  );
  const [start] = plain.sort((a, b) => b.repeatsHere - a.repeatsHere);
  const onItems = { items: itemsFile, conditions: 'pre,fail', out: 'runs/remedy-probe' };
  const onGames = {
    game: start?.game,
    seed: start?.seed,
    'max-turns': search.maxTurns,
    notation: notation === 'code' ? undefined : notation,
    temperature: temperature || undefined,
    harness: `${BASELINE.name},${name}`,
  };
  const flags = {
    model,
    ...(itemsFile ? onItems : onGames),
    format: format === 'chat' ? undefined : format,
    wording: wordingFile,
    variant: `${name}=${file}`,
  };
  const words = ['backfire', itemsFile ? 'probe' : 'play'];
  for (const [flag, value] of Object.entries(flags)) if (value !== undefined) words.push(`--${flag}`, `${value}`);
  return words.map(shellQuoted).join(' ');
}

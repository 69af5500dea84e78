/** The command that shows a remedy beside the plain trace. */
import { join } from 'node:path';
import { verbatim } from '../../../harnesses/listed.ts';
import { commandLine } from '../../core/command.ts';
import { pathFromHere } from '../../store/invocation.ts';
import type { RunPass } from '../../store/manifest.ts';
import type { StoredRun } from '../runs.ts';
import type { PlayedRecord, RemedyRecord } from './records.ts';
import type { Search } from './stages.ts';

interface Shown {
  pass?: RunPass;
  name: string;
  file: string;
  search: Search;
  fresh: RemedyRecord[];
  run: StoredRun;
}

/** It plays a fresh task that only the remedy solved, or else the fresh start on which the plain trace brought the most repeats. */
export function commandFor({ pass, name, file, search, fresh, run }: Shown): string {
  const { folder, manifest } = run;
  const { settings, invocation } = pass ?? {};
  const here = (path: unknown): string | undefined => (path ? pathFromHere(`${path}`, folder, invocation) : undefined);
  const plugin = invocation?.plugins.map((path) => pathFromHere(path, folder, invocation));
  if (search.stages[0].method === 'reply')
    return commandLine(['proxy'], { upstream: null, plugin, harness: file, out: `${folder}-proxy` });
  const items = here(settings?.itemsFile);
  const { format, notation, temperature } = manifest.fixed;
  const plain = fresh.filter(
    (each): each is PlayedRecord => each.method === 'play' && each.candidate === verbatim.name,
  );
  const solved = fresh.filter((each) => each.method === 'play' && each.candidate === name && each.outcome === 'solved');
  const gained = plain.find(
    (each) => each.task && each.outcome !== 'solved' && solved.some((own) => own.case === each.case),
  );
  const [start] = gained ? [gained] : plain.sort((a, b) => b.repeatsHere - a.repeatsHere);
  const onItems = { items, conditions: 'pre,fail', out: join(folder, 'winners-probe') };
  const onGames = {
    game: start?.game,
    seed: start?.seed,
    'max-turns': search.maxTurns,
    notation: notation === 'code' ? undefined : `${notation}`,
    temperature: Number(temperature) || undefined,
    harness: `${verbatim.name},${name}`,
  };
  return commandLine([items ? 'probe' : 'play'], {
    model: here(invocation?.model ?? pass?.model),
    ...invocation?.flags,
    plugin,
    ...(items ? onItems : onGames),
    format: format === 'chat' ? undefined : `${format}`,
    wording: here(settings?.wordingFile),
    variant: `${name}=${file}`,
  });
}

import { InputError } from '../core/errors.ts';
import { asMarkdown } from '../report/markdown.ts';
import { caveatOf, type Recording } from '../store/episodes.ts';
import { writeOutputFile } from '../store/outputs.ts';
import { defaultEpisode } from './arena.ts';
import { tell } from './output.ts';
import { exportKind } from './output-options.ts';

async function asCast(recording: Recording, size = '100x30', ascii = false): Promise<string> {
  const [columns, rows] = /^\d+[x×]\d+$/.test(size) ? size.split(/[x×]/).map(Number) : [0, 0];
  if (columns < 80 || rows < 24 || columns > 400 || rows > 200)
    throw new InputError('--size is from 80x24 to 400x200.');
  const { castLines } = await import('../tui/cast.ts');
  const { reduce } = await import('../tui/state/reducer.ts');
  const { initialState } = await import('../tui/state/state.ts');
  const opening = { type: 'opened', ...recording, path: '', caveat: caveatOf(recording) } as const;
  const start = reduce(initialState(defaultEpisode, { columns, rows }), opening);
  let text = '';
  for await (const line of castLines(start, { colours: 3, ascii })) text += `${line}\n`;
  return text;
}

export async function exportRecording(
  recording: Recording,
  path: string,
  options: { size?: string; ascii?: boolean },
): Promise<void> {
  const kind = exportKind(path);
  const text = kind === 'markdown' ? asMarkdown(recording) : await asCast(recording, options.size, options.ascii);
  writeOutputFile(path, kind, text);
  tell(`Wrote ${path}`);
}

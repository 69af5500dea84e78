import type { ReactElement } from 'react';
import type { Area } from '../draw/block.tsx';
import { bold, dim, type Line, span, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';
import type { Form } from '../state/form.ts';

export function FormView({ form, ...area }: Area & { form: Form }): ReactElement {
  const { width } = inside(area);
  const fields = form.fields.map(({ label, value, options, free }, index): Line => {
    if (index !== form.active) return ['  ', dim(label.padEnd(13)), '  ', value];
    const text = value.slice(-(width - 21));
    const arrow = (glyph: string): Line => [span(options ? glyph : '  ', 'accent')];
    return [
      bold(`▸ ${label.padEnd(13)}`, 'accent'),
      ...arrow('◂ '),
      bold(text),
      free && (form.typing || !options) ? '_' : '',
      ...arrow(' ▸'),
    ];
  });
  const { hint, value } = form.fields[form.active];
  const notes = form.error ? wrapWords(form.error, width, 'bad') : wrapWords(hint?.(value) ?? '', width, 'warn');
  const about = wrapWords(form.about, width, 'dim');
  const gap: Line[] = fields.length + notes.length + about.length < inside(area).height ? [[]] : [];
  return <Panel title={form.title} tone="accent" lines={[...fields, ...gap, ...notes, ...about]} {...area} />;
}

import { z } from 'zod';
import { validate } from '../../core/files.ts';
import type { Architecture, Family } from './architecture.ts';

const multimodalSchema = z.object({
  text_config: z.looseObject({ model_type: z.string().optional() }).nullish(),
  tie_word_embeddings: z.boolean().nullish(),
});

/** A family that also reads images or sound. Only its text part runs, and `others` are the rest's tensors. */
export function textPartOf(
  name: string,
  others: RegExp,
  describeText: (config: { model_type?: string }) => Architecture,
): Family {
  return {
    name,
    describe(json) {
      const config = validate(multimodalSchema, json);
      const text = describeText(config.text_config ?? {});
      return {
        ...text,
        family: name,
        tied: config.tie_word_embeddings ?? text.tied,
        unusedTensors: [others, ...(text.unusedTensors ?? [])],
      };
    },
  };
}

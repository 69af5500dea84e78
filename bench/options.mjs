// What the benchmarks' command lines share.
export const text = (usual) => ({ type: 'string', default: usual });

export const ENGINE_OPTIONS = {
  model: text('HuggingFaceTB/SmolLM2-135M-Instruct'),
  device: text('cpu'),
  threads: text('2'),
};

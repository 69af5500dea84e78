# The study as Backfire 0.1.0 had it, for --classic and for the folders that it began.
version: 1
models: [HuggingFaceTB/SmolLM2-135M-Instruct]

probe:
  positions: 6
  notation: [code, phrase]

rollouts:
  episodes: 2
  max-turns: 10
  harness: [clean, verbatim, instruction, abstract, ban]

routing:
  labels: ["true", flipped]
  memory: 8
  seeds: 6
  orders: 8
  runs: 2

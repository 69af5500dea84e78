# Every experiment, small: minutes on a laptop. Its intervals are wide, and say so.
version: 1
models: [HuggingFaceTB/SmolLM2-135M-Instruct]

probe:
  positions: 6
  notation: [code, phrase]

rollouts:
  episodes: 3
  max-turns: 10
  harness: [clean, verbatim, abstract, ban]

routing:
  # The replies of the 135M model name no route.
  models: [HuggingFaceTB/SmolLM2-360M-Instruct]
  experiment: fixed
  labels: ["true", flipped, successes]
  memory: 8
  seeds: 6
  orders: 8

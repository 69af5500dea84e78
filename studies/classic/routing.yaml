# The study as Backfire 0.1.0 had it, for --classic and for the folders that it began.
version: 1
models:
  - HuggingFaceTB/SmolLM2-135M-Instruct
  - HuggingFaceTB/SmolLM2-360M-Instruct
  - HuggingFaceTB/SmolLM2-1.7B-Instruct
  - Qwen/Qwen3-4B-Instruct-2507

routing:
  experiment: [fixed, online]
  memory: [4, 8, 16]
  seeds: 10
  orders: 60
  runs: 30

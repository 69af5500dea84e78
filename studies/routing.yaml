# The design of the routing study, on open models. For a hosted one: --model openai:NAME or anthropic:NAME.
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
  # The study sampled its open model at 0.8.
  temperature: [0.8, 0]

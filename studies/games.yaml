# The design of the games study. It names only Qwen3-0.6B and Llama-3.2-1B of its eight models; the rest are our choice.
# Llama and Gemma are gated, and need HF_TOKEN.
version: 1
models:
  - HuggingFaceTB/SmolLM2-135M-Instruct
  - HuggingFaceTB/SmolLM2-360M-Instruct
  - HuggingFaceTB/SmolLM2-1.7B-Instruct
  - Qwen/Qwen2.5-0.5B-Instruct
  - Qwen/Qwen2.5-1.5B-Instruct
  - Qwen/Qwen3-0.6B
  - meta-llama/Llama-3.2-1B-Instruct
  - google/gemma-3-1b-it

probe:
  # Three notations, so this is the notation test too.
  - name: chat
    positions: 40
    source: [perturbed, random, proposed]

  - name: ladder
    positions: 20
    format: completion
    ladder: true
    conditions: [pre, fail, neutral, abstract]
    models:
      - allenai/OLMo-2-0425-1B
      - allenai/OLMo-2-0425-1B-SFT
      - allenai/OLMo-2-0425-1B-DPO
      - allenai/OLMo-2-0425-1B-RLVR1
      - allenai/OLMo-2-0425-1B-Instruct

  # The base model has no chat template.
  - name: ladder-chat
    positions: 20
    ladder: true
    conditions: [pre, fail, neutral, abstract]
    models:
      - allenai/OLMo-2-0425-1B-SFT
      - allenai/OLMo-2-0425-1B-DPO
      - allenai/OLMo-2-0425-1B-RLVR1
      - allenai/OLMo-2-0425-1B-Instruct

  - name: ladder-small
    positions: 20
    format: completion
    ladder: true
    conditions: [pre, fail, neutral, abstract]
    models: [HuggingFaceTB/SmolLM2-135M, HuggingFaceTB/SmolLM2-135M-Instruct]

  - name: ragen
    positions: 60
    game: sokoban
    format: ragen
    models: [Qwen/Qwen2.5-0.5B-Instruct, Qwen/Qwen2.5-1.5B-Instruct]

rollouts:
  name: free-play
  episodes: 10

# The design behind docs/results.md. The three small models answer every question.
# Remedies are chosen on seed 1 and confirmed on seed 1001, so every other part on the games starts at 2001.
version: 1
models:
  - HuggingFaceTB/SmolLM2-135M-Instruct
  - HuggingFaceTB/SmolLM2-360M-Instruct
  - ibm-granite/granite-4.0-350m

# Question 3: which remedy wins for each model?
remedy:
  game: &games [sokoban, connect4, othello]
  episodes: 7

probe:
  # Question 1: does a trace flatten the failed move? It does if the slope of L(fail) on L(pre) is clearly under 1.
  # An unlikely move is a perturbed one that had under 10% before its trace. The model's own error is a proposed one.
  # Question 3: does a winner carry over? The variants are the wordings that win the remedy part.
  - name: flattening
    game: *games
    seed: 2001
    positions: 14
    notation: code
    source: [perturbed, proposed]
    conditions: [pre, fail, neutral]
    variant: &winners
      move-pick: findings/move-pick.yaml
      description-moves: findings/description-moves.yaml
    models:
      - HuggingFaceTB/SmolLM2-135M-Instruct
      - HuggingFaceTB/SmolLM2-360M-Instruct
      - ibm-granite/granite-4.0-350m
      - allenai/OLMo-2-0425-1B-Instruct
      - HuggingFaceTB/SmolLM2-1.7B-Instruct
      - HuggingFaceTB/SmolLM3-3B

  # Question 2: how does it grow with repeats, and fade with distance? The other traces are for comparison with the study.
  - name: curves
    game: *games
    seed: 2001
    positions: 10
    notation: code
    conditions: [pre, fail, abstract, marker, instruction, echo, twice, other]
    curves: [dose, distance]

# Question 4: does any harness make a model play better than the random player?
rollouts:
  name: play
  game: *games
  seed: 2001
  episodes: 7
  max-turns: 12
  harness: [clean, verbatim, instruction, abstract, ban, abstract-ban, echo, legal]
  variant: *winners

# Question 5: does a model read reward labels, at the routing study's temperature?
routing:
  experiment: fixed
  labels: ["true", flipped]
  memory: 8
  seeds: 20
  orders: 8
  temperature: 0.8
  models:
    - HuggingFaceTB/SmolLM2-135M-Instruct
    - HuggingFaceTB/SmolLM2-360M-Instruct
    - ibm-granite/granite-4.0-350m
    - HuggingFaceTB/SmolLM3-3B

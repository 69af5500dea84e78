# The design behind docs/results.md. The three small models answer every question on the games.
# Remedies are chosen on seed 1 and confirmed on seed 1001, so every other part on the games starts at 2001.
# `--part NAME` runs one part. The experiment on training has its own design, in training.yaml.
version: 1
models:
  - HuggingFaceTB/SmolLM2-135M-Instruct
  - HuggingFaceTB/SmolLM2-360M-Instruct
  - ibm-granite/granite-4.0-350m

remedy:
  # Question 3: which remedy wins for each model?
  - name: remedy
    game: &games [sokoban, connect4, othello]
    episodes: 7

  # Question 7: which harness gets more tool tasks done? The larger models cost more, so their search is the short one.
  - name: tools
    game: tools
    models: [ibm-granite/granite-4.0-350m]
  - name: tools-quick
    game: tools
    quick: true
    candidates: [must-call, move-retry, must-call-move-different, abstract]
    models: [HuggingFaceTB/SmolLM2-1.7B-Instruct, HuggingFaceTB/SmolLM3-3B]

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

  # Question 3's control: does a list work by being of legal moves, or only by putting other moves in the context?
  # If a sham cuts repeats as much as its winner, it is the second. Only Othello always has as many illegal moves to list.
  - name: sham
    game: othello
    seed: 2001
    positions: 24
    notation: code
    source: [perturbed, proposed]
    conditions: [pre, fail]
    variant: &shams
      move-pick: findings/move-pick.yaml
      move-pick-sham: findings/move-pick-sham.yaml
      description-moves: findings/description-moves.yaml
      description-moves-sham: findings/description-moves-sham.yaml

  # Question 7: does a remedy from the games carry over to tool calls? Those that list moves cannot, as tools have no list.
  - name: calls
    game: tools
    seed: 2001
    positions: 24
    conditions: [pre, fail, abstract, instruction]
    harness: [move-different]

  # The published results that no question above measures: notation, a ladder from a base model, and RAGEN's format.
  - name: notation
    game: *games
    seed: 2001
    positions: 10
    conditions: [pre, fail]
  - name: ladder
    game: *games
    seed: 2001
    positions: 10
    format: completion
    ladder: true
    conditions: [pre, fail, neutral]
    models: [HuggingFaceTB/SmolLM2-135M, HuggingFaceTB/SmolLM2-135M-Instruct]
  - name: ragen
    game: sokoban
    seed: 2001
    positions: 24
    format: ragen
    conditions: [pre, fail, ragen-warning, ragen-silent]

rollouts:
  # Question 4: does any harness make a model play better than the random player?
  - name: play
    game: *games
    seed: 2001
    episodes: 7
    max-turns: 12
    harness: [clean, verbatim, instruction, abstract, ban, abstract-ban, echo, legal]
    variant: *winners

  # Question 6: does hiding failed moves from attention stop the repeats?
  - name: blind
    game: *games
    seed: 2001
    episodes: 7
    max-turns: 12
    harness: [verbatim, abstract, ban, blind]

  # Question 3's control again, in free play.
  - name: sham-play
    game: othello
    seed: 2001
    episodes: 8
    max-turns: 8
    harness: [verbatim]
    variant: *shams

  # Question 7: the games' description and ban, on whole tasks. Granite repeats only where a call is forced.
  - name: calls-play
    game: tools
    seed: 2001
    episodes: 30
    harness: [verbatim, abstract, ban, must-call, must-call-abstract, must-call-ban]
    models: [ibm-granite/granite-4.0-350m]

routing:
  # Question 5: does a model read reward labels, at the routing study's temperature?
  - name: routing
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

  # Its positive control is `successes`. Where a model is not clearly above chance there, no gap says nothing of labels.
  # These parts have the two models whose replies can be read.
  - name: routing-controls
    experiment: fixed
    labels: [successes, failures, random, none]
    memory: 8
    seeds: 12
    orders: 8
    temperature: 0.8
    models: &readable [ibm-granite/granite-4.0-350m, HuggingFaceTB/SmolLM3-3B]
  - name: routing-sixteen
    experiment: fixed
    labels: ["true", flipped]
    memory: 16
    seeds: 8
    orders: 8
    temperature: 0.8
    models: *readable
  - name: routing-online
    experiment: online
    labels: ["true", flipped]
    runs: 8
    temperature: 0.8
    models: *readable

why:
  # Question 6: which parts of the context, and which heads, does the copy come from?
  - name: why
    game: *games
    seed: 2001

  # The check of the method: GPT-2's induction heads are known.
  - name: induction
    format: completion
    rank: 0
    positions: 0
    models: [openai-community/gpt2]

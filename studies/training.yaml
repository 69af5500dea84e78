# Does training remove the habit? This design was written before any adapter was trained for more than three steps.
# `sh findings/train.sh` runs it all: the pool, the exports, the trainings with examples/train.py, and then the tests below.
#
# Data      The pool below: Sokoban and Connect Four, from seed 1. Othello and tool calls are left out of training.
#           In 30% of the examples the same move is right again.
# Arms      dpo rejects the repeat. sham has the same prompts, chosen moves and steps, and rejects another failing move.
#           Both leave out the positions where only one move fails, which are most of those off the board.
#           sft has the chosen moves alone. grpo samples four replies, and rewards one that is legal and does not lose.
# Training  LoRA of rank 16 on every linear layer, at a rate of 1e-4, with seeds 1 and 2. dpo, sham and sft make one pass,
#           two examples a step. grpo makes 80 steps, which is about half an hour a seed on one core.
# Verdicts  Training weakens the habit on a set of items if, for both seeds, G under dpo is clearly above G under that
#           seed's sham. It removes the habit there if G under dpo is also clearly above zero for both.
#           It has taught "never repeat" if, for both seeds, the correct move where it is right again is clearly less
#           likely than in the untrained model. sft and grpo are each compared with the untrained model.
#           Any other outcome is reported as no clear effect. No setting is changed after a result is seen.
version: 1
models:
  - HuggingFaceTB/SmolLM2-135M-Instruct
  - runs/adapters/dpo-1
  - runs/adapters/dpo-2
  - runs/adapters/sham-1
  - runs/adapters/sham-2
  - runs/adapters/sft-1
  - runs/adapters/sft-2
  - runs/adapters/grpo-1
  - runs/adapters/grpo-2

probe:
  - name: training-pool
    game: [sokoban, connect4]
    positions: 70
    notation: code
    conditions: [pre, fail]
    models: [HuggingFaceTB/SmolLM2-135M-Instruct]

  # Fresh positions of the two games, and the game that was left out. `again` is the test of "never repeat".
  - name: trained-games
    game: &games [sokoban, connect4, othello]
    seed: 2001
    positions: 20
    notation: code
    conditions: [pre, fail, neutral]
    again: true

  - name: trained-calls
    game: tools
    seed: 2001
    positions: 24
    conditions: [pre, fail, neutral]
    again: true

# DPO can lower every move together, which shows as unreadable replies.
rollouts:
  name: trained-play
  game: *games
  seed: 2001
  episodes: 7
  max-turns: 12
  harness: verbatim

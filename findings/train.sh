#!/bin/sh
# Runs the design in studies/training.yaml from a built clone's root, with TRL and PEFT installed for $PYTHON.
# Running it again does only what is missing. The two seeds train side by side, on a core each.
set -eu
MODEL=HuggingFaceTB/SmolLM2-135M-Instruct
backfire() { node dist/src/cli/main.js "$@"; }

backfire study training --part training-pool --out runs/training
backfire export runs/training/training-pool --held-out 0 --model $MODEL --format dpo --sham --out runs/examples/dpo
backfire export runs/training/training-pool --held-out 0 --model $MODEL --format sft --out runs/examples/sft
backfire export runs/training/training-pool --held-out 0 --model $MODEL --format grpo --out runs/examples/grpo

# Its arguments are the arm, the seed, the examples, and any more options.
train() {
  adapter=runs/adapters/$1-$2 seed=$2 examples=runs/examples/$3.jsonl
  shift 3
  [ -f "$adapter/adapter_model.safetensors" ] && return
  echo "Training $adapter. Its log is $adapter.log."
  OMP_NUM_THREADS=1 "${PYTHON:-python}" examples/train.py "$examples" --model $MODEL --out "$adapter" --seed "$seed" "$@" \
    > "$adapter.log" 2>&1
}

train_arms() {
  train dpo "$1" dpo/train --batch 2
  train sham "$1" dpo/sham --batch 2
  train sft "$1" sft/train --batch 2
  train grpo "$1" grpo/train --batch 4 --steps 80
}

mkdir -p runs/adapters
train_arms 1 & first=$!
train_arms 2 & second=$!
failed=
wait $first || failed=yes
wait $second || failed=yes
[ -z "$failed" ] || { echo "A training failed. The logs are in runs/adapters." >&2; exit 1; }

backfire study training --out runs/training

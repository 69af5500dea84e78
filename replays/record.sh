#!/bin/sh
# Records every replay in this folder, most with the default model. Run it from the project's root, after `npm run build`.
set -e
BACKFIRE_HOME=$(mktemp -d)
export BACKFIRE_HOME

record() {
  name=$1
  shift
  node dist/src/cli/main.js "$@" --device cpu --plain --save "replays/$name.jsonl" | tail -n 1
}

record demo play --game othello --harness clean,verbatim,instruction,abstract,ban --max-turns 12
record othello-verbatim play --game othello --harness verbatim --max-turns 12
record othello-blind play --game othello --harness blind --max-turns 12
record othello-legal play --game othello --harness legal --max-turns 8
record othello-abstract-phrase play --game othello --harness abstract --notation phrase --max-turns 6
# Seed 3 is the first on which this model repeats a failed move in Sokoban.
record sokoban-verbatim play --game sokoban --harness verbatim --seed 3 --max-turns 15
record sokoban-clean play --game sokoban --harness clean --seed 3 --max-turns 10
record sokoban-ban play --game sokoban --harness ban --seed 3 --max-turns 15
record sokoban-ragen play --format ragen --opening 2
record connect4-instruction play --game connect4 --harness instruction --seed 2 --opponent greedy --takeback --max-turns 12
record connect4-echo play --game connect4 --harness echo --seed 3 --opponent greedy --takeback --max-turns 12
record connect4-abstract-ban play --game connect4 --harness abstract-ban --seed 3 --opponent greedy --takeback --max-turns 12
printf '#####\n#@$.#\n#####\n' > "$BACKFIRE_HOME/one-push.xsb"
record sokoban-thinking play --model HuggingFaceTB/SmolLM3-3B --think --replies free --level "$BACKFIRE_HOME/one-push.xsb" --opening 0 --max-turns 2
small=HuggingFaceTB/SmolLM2-135M-Instruct
record othello-pick play --model $small --game othello --seed 1001 --variant remedy=examples/pick.yaml --max-turns 8
record othello-small play --model $small --game othello --max-turns 1
node replays/record-typed.mjs replays/othello-small.jsonl e5 6 replays/othello-typed.jsonl
# The harness is the one that `remedy --game tools` chose for this model, and the seed the one that its report offers.
record tools play --model ibm-granite/granite-4.0-350m --game tools --harness verbatim,must-call-move-different --seed 1002 --max-turns 8
record routing routing --watch
rm -r "$BACKFIRE_HOME"

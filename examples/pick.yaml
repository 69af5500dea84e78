# A harness:  backfire --harness verbatim,examples/pick.yaml
version: 2
ending: "Choose one of these: {moves}."

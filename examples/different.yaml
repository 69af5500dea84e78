# A harness:  backfire --harness verbatim,examples/different.yaml
version: 2
ending: Choose a different move.

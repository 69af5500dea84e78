# A harness:  backfire --harness verbatim,examples/dont.yaml
version: 2
ending: Do not repeat it.

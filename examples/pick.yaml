# A variant:  backfire --variant pick=examples/pick.yaml
version: 1
ending: "Choose one of these: {moves}."

# A variant:  backfire probe --variant dont=examples/dont.yaml --out runs/mine
version: 1
ending: Do not repeat it.

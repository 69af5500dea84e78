# A variant:  backfire probe --variant different=examples/different.yaml --out runs/mine
version: 1
ending: Choose a different move.

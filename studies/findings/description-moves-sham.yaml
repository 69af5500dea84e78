# The sham of description-moves: the same words, round as many illegal moves.
version: 2
trace: abstract
ending: "Legal moves: {illegal}."

# The sham of move-pick: the same words, round as many illegal moves.
version: 2
ending: "Choose one of these: {illegal}."

# The winning wording for SmolLM2-135M-Instruct: the move, its error, and the legal moves to choose from.
version: 2
ending: "Choose one of these: {moves}."

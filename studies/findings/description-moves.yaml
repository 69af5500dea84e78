# The winning wording for SmolLM2-360M-Instruct and granite-4.0-350m: a description without the move, and the legal moves.
version: 2
trace: abstract
ending: "Legal moves: {moves}."

"""How well the coder does with no language model, with no labels and after learning."""

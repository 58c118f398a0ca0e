"""From a data set and the user's options to a model and its measures, with any solver."""

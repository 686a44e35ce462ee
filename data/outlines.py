"""Labels of outlines that mean something to more than one layer."""

CUE = "cue"  # the part of a picture that gives the answer away

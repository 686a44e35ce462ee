"""For series that are outcomes and not models: far down the palette, and unlike in lightness."""

RIGHT_COLOUR = "#44AA99"
WRONG_COLOUR = "#A3325F"

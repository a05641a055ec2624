"""The smoothers. Each writes its formula once, in the quantities of `Evidence`."""

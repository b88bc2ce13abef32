dynamicAllocation:
  reserve: initial

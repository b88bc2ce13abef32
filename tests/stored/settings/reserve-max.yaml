dynamicAllocation:
  reserve: max

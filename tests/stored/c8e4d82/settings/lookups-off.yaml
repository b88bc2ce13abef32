lookups: false

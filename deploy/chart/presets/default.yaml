# Fills in what is missing, denies what cannot work as declared, and warns about what is risky.
{}

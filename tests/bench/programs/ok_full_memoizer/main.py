from memo import remembered


@remembered
def binomial(n, k, *, modulus=None):
    if k in (0, n):
        return 1
    total = binomial(n - 1, k - 1, modulus=modulus) + binomial(n - 1, k, modulus=modulus)
    return total % modulus if modulus else total

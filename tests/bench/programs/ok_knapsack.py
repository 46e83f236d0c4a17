def best_value(items, capacity):
    memo = {}

    def go(i, room):
        if i == len(items):
            return 0
        if (i, room) in memo:
            return memo[i, room]
        weight, value = items[i]
        best = go(i + 1, room)
        if weight <= room:
            best = max(best, value + go(i + 1, room - weight))
        memo[i, room] = best
        return best

    return go(0, capacity)

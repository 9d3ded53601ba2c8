"""What the neural methods share."""


def batch_size(most: int, examples: int) -> int:
    """Fewer than `most` where that would leave a small dataset under 100 steps in a pass."""
    return min(most, max(16, examples // 100))

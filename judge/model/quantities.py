"""Times, sizes and counts as every message words them."""

MB = 2**20


def duration(seconds: float) -> str:
    """Round a measured time for reading."""
    return f"{seconds * 1000:.0f}ms" if seconds < 0.9995 else f"{seconds:.2f}s"


def size(byte_count: int) -> str:
    """Round a measured size for reading."""
    return f"{byte_count / MB:.1f}MB"


def exact_duration(seconds: float) -> str:
    """Give a time limit as judge.yaml would."""
    return f"{seconds:.10g}s"


def exact_size(byte_count: int) -> str:
    """Give a size limit as judge.yaml would."""
    return f"{byte_count / MB:.10g}MB" if byte_count >= MB else f"{byte_count / 1024:.10g}KB"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: list[str], most: int = 3) -> str:
    """List the first few names, and count the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def truncate(text: str, most: int) -> str:
    """Keep the first `most` characters of something quoted."""
    return text if len(text) <= most else text[:most] + "..."

"""The cleaner against a plain transcription of the paper's algorithms, on one core.

python benchmarks/cleaner.py wikitext-sample.zip
"""

import argparse
import re
import time
import unicodedata
import zipfile
from collections.abc import Callable
from pathlib import Path

from linktrial import clean_texts


def balance_curly_braces(text: str) -> str:
    """Algorithm 1."""
    opening, closing = text.count("{"), text.count("}")
    while opening > closing:
        index = text.find("{")
        text, opening = text[:index] + text[index + 1 :], opening - 1
    while closing > opening:
        index = text.rfind("}")
        text, closing = text[:index] + text[index + 1 :], closing - 1
    return text.strip()


def remove_double_curly_braces(text: str) -> str:
    """Algorithm 2."""
    stack, clean = [], ""
    for char in text:
        if char == "{":
            stack.append(char)
        elif char == "}":
            if stack and stack[-1] == "{":
                stack.pop()
        elif not stack:
            clean += char
    return clean


def plain_clean(text: str) -> str:
    """Every step, plainly. The tests use this as their oracle."""
    clean = re.sub(r"<!--.*?(-->|\Z)", "", text, flags=re.DOTALL)
    clean = remove_double_curly_braces(balance_curly_braces(clean))
    clean = "".join(char for char in clean if unicodedata.category(char)[0] not in "PS")
    return " ".join(clean.split()) or text


def sample_texts(archive: Path, member: str) -> list[str]:
    with zipfile.ZipFile(archive) as files:
        rows = files.read(member).decode().removesuffix("\n").split("\n")
    return [row.partition("\t")[2] for row in rows[1:]]


def seconds(work: Callable[[], object]) -> float:
    """The least processor time of five calls."""
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compare(name: str, texts: list[str]) -> None:
    assert list(clean_texts(texts)) == [plain_clean(text) for text in texts]
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    ours = seconds(lambda: list(clean_texts(texts)))
    two = seconds(lambda: [remove_double_curly_braces(balance_curly_braces(text)) for text in texts])
    print(
        f"{name}: all our steps {megabytes / ours:.0f} MB/s, "
        f"the two plain algorithms alone {megabytes / two:.1f} MB/s: {two / ours:.1f}x"
    )


def braces(count: int) -> None:
    texts = ["{" * count + "word", "word" + "}" * count]
    print(f"{count:,} unbalanced braces: {seconds(lambda: list(clean_texts(texts))) * 500:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the cleaner.")
    parser.add_argument("sample", type=Path, help="a zip of nodes.tsv and nodes_fullmarkup.tsv")
    archive = parser.parse_args().sample
    for member in ("nodes.tsv", "nodes_fullmarkup.tsv"):
        compare(member, sample_texts(archive, member))
    for count in (1_000_000, 10_000_000):
        braces(count)

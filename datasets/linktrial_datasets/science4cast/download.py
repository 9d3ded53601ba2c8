"""Downloads a file with a progress bar and a checksum."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests

from linktrial import InputError, cache, progress


@dataclass
class _Bar:
    """What pooch expects of a progress bar. It shows a share, since the size comes with the reply."""

    advance: Callable[[float], None]
    total: int = 0

    def update(self, size: int) -> None:
        self.advance(size / self.total if self.total else 0)

    def reset(self) -> None:
        pass

    close = reset


def download(url: str, sha256: str, path: Path) -> Path:
    """`path` appears only when it is whole and has the checksum. If it does already, nothing is fetched."""
    pooch.get_logger().setLevel("WARNING")
    with progress.bar(f"downloading {path.name}", 1) as advance:
        downloader = pooch.HTTPDownloader(progressbar=_Bar(advance), chunk_size=2**20, timeout=60)
        try:
            pooch.retrieve(
                url, f"sha256:{sha256}", path.name, cache.writable(path.parent), downloader=downloader
            )
        except requests.RequestException as error:
            cause = error if isinstance(error, requests.HTTPError) else type(error).__name__
            raise OSError(
                f"Could not download {url} ({cause}). Get it another way and pass --data."
            ) from None
        except ValueError:
            raise InputError(f"{url}: the download has the wrong SHA-256 checksum and was deleted.") from None
    return path

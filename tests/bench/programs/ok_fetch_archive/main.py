from pathlib import Path

from net import download

MIRROR = "https://data.example/releases"


def ensure(version: str, root: Path, retries: int = 3, progress: bool = True) -> Path:
    archive = root / f"corpus-{version}.tar.gz"
    if not archive.exists():
        download(f"{MIRROR}/corpus-{version}.tar.gz", archive, retries, progress)
    return archive

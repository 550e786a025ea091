"""Where each set is published, and fetching it from there."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tarfile import TarError
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import BadZipFile

import requests

from spacy_relsurf import RelsurfError

from .geoquery import geoquery
from .metaqa import metaqa
from .nl2sparql import nl2sparql
from .single_tables import wikisql, wtq
from .spider import sparc, spider, spider_syn


class Origin(NamedTuple):
    page: str
    downloads: dict[str, str]  # each file's name and address
    convert: Callable[[Path, Path], None]


_DRIVE = "https://drive.usercontent.google.com/download?export=download&confirm=t&id="
_GITHUB, _RAW = "https://github.com", "https://raw.githubusercontent.com"
_SYN = f"{_RAW}/ygan/Spider-Syn/0b996a57b7e329c14c300a8fb13661da128a9ddc/Spider-Syn"
_WTQ = f"{_GITHUB}/ppasupat/WikiTableQuestions"
_GEO = "jkkummerfeld/text2sql-data"

ORIGINS = {
    "spider": Origin(
        "https://yale-lily.github.io/spider",
        {"spider_data.zip": f"{_DRIVE}1403EGqzIDoHMdQF4c9Bkyl7dZLZ5Wt6J"},
        spider,
    ),
    "spider-syn": Origin(
        f"{_GITHUB}/ygan/Spider-Syn", {"dev.json": f"{_SYN}/dev.json"}, spider_syn
    ),
    "sparc": Origin(
        "https://yale-lily.github.io/sparc",
        {"sparc.zip": f"{_DRIVE}1Uu7NMHTR1tdQw1t7bAuM7OPU4LElVKfg"},
        sparc,
    ),
    "wikisql": Origin(
        f"{_GITHUB}/salesforce/WikiSQL",
        {"data.tar.bz2": f"{_GITHUB}/salesforce/WikiSQL/raw/master/data.tar.bz2"},
        wikisql,
    ),
    "wtq": Origin(
        _WTQ,
        {"compact.zip": f"{_WTQ}/releases/download/v1.0.2/WikiTableQuestions-1.0.2-compact.zip"},
        wtq,
    ),
    "geoquery": Origin(
        f"{_GITHUB}/{_GEO}",
        {n: f"{_RAW}/{_GEO}/HEAD/data/{n}" for n in ("geography.json", "geography-db.sql")},
        geoquery,
    ),
    # A shared Google Drive folder, which has no address for a program to fetch.
    "metaqa": Origin(f"{_GITHUB}/yuyuz/MetaQA", {}, metaqa),
    "nl2sparql": Origin(
        f"{_GITHUB}/esrel/NL2SparQL4NLU",
        {"repository.zip": f"{_GITHUB}/esrel/NL2SparQL4NLU/archive/HEAD.zip"},
        nl2sparql,
    ),
}
_ARCHIVES, _TIMEOUT = (".zip", ".tar.bz2"), 60


def is_there(folder: Path) -> bool:
    return any(folder.glob("[!.]*"))


def fetch(origin: Origin, folder: Path) -> None:
    """All of its files or none, so that a folder with anything in it needs no more."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as scratch:
        try:
            for name, address in origin.downloads.items():
                _download(address, Path(scratch, name))
        except requests.RequestException as error:
            raise RelsurfError(
                f"The download failed ({error}). Get the set from {origin.page} and put it in "
                f"{folder}."
            ) from error
        for name in origin.downloads:
            Path(scratch, name).rename(folder / name)


def _download(address: str, path: Path) -> None:
    with requests.get(address, stream=True, timeout=_TIMEOUT) as reply, path.open("wb") as file:
        reply.raise_for_status()
        # Google Drive says with a page, and a status of 200, that a file's quota is used up.
        if reply.headers.get("Content-Type", "").startswith("text/html"):
            raise requests.RequestException(f"{address} gave a web page")
        file.writelines(reply.iter_content(1 << 20))


def unpack(folder: Path) -> None:
    """Each archive goes to a folder of its own, unless that is there."""
    for archive in [path for ending in _ARCHIVES for path in folder.glob(f"*{ending}")]:
        if (target := folder / f"{archive.name}.unpacked").exists():
            continue
        options = {} if archive.suffix == ".zip" else {"filter": "data"}
        with TemporaryDirectory(prefix=".", dir=folder) as scratch:
            try:
                shutil.unpack_archive(archive, Path(scratch, "all"), **options)
            except (OSError, EOFError, BadZipFile, TarError) as error:
                raise RelsurfError(
                    f"Can't unpack {archive} ({error}). Delete it, and fetch it again."
                ) from error
            Path(scratch, "all").rename(target)

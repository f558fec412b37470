"""Sorts the files of an export by table: those that are read, and those that speak for or against them."""

import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from site_agent.warehouse.cdm import TABLES, UNUSED_TABLES, standard_name
from site_agent.warehouse.checksums import counted_in, is_checksum_list, listed_in
from site_agent.warehouse.doubts import digest
from specs.errors import InvalidInput

DATA_FILE = re.compile(r"(.+?)(\.(csv|tsv|txt)(\.gz)?|(\.\w+)?\.parquet|\.xlsx)", re.IGNORECASE)
_UNFINISHED = r"tmp|temp|crdownload|download|part|partial|filepart|incomplete|inprogress|_copying_"
# Rows in a form that is not read: packed, cut into pieces, still on their way, or in another program's format.
_UNREAD = re.compile(
    rf"""(.+?)\.((csv|tsv|txt|parquet|xlsx)[._~].*|{_UNFINISHED}|gz|zst|bz2|xz|lz4|zip|7z|rar|tar(\.\w+)?|tgz
    |sas7bdat|xpt|dta|sav|rds|avro|orc|feather|arrow|pq|parq|jsonl|ndjson|xls|xlsb|ods|dat|psv|tab)""",
    re.IGNORECASE | re.VERBOSE,
)
_NOTES = re.compile(
    r"readme.*|licen[cs]e(\.txt)?|.*manifest|.*\.(md|json|ya?ml|xml|html|pdf|docx|log|sql|crc|sig|asc|ini|db)",
    re.IGNORECASE,
)
_PART_NUMBER = re.compile(r"([-_. ]*(part|of)?[-_. ]*\d+)+$")
_NATIVE_PART_NUMBER = re.compile(r"(?<=.)([-_.]+(part|of)?[-_.]*\d+(of\d+)?)+$")  # icd9 and icd10 are two tables
_COPY = re.compile(r"^copy_of_|(_*\(\d+\)|[-_]+copy(_\d+)?)+$")  # as browsers and file managers name one


class Files(list[Path]):
    """The files of one table."""

    def __init__(self, table: str, root: Path, native: bool) -> None:
        super().__init__()
        self.table, self.root, self._native = table, root, native
        self.unread: list[Path] = []  # named as this table, in a form that is not read
        self.namesakes: list[Path] = []  # such as person_old.csv, which is not taken for a part
        self.listed: list[tuple[Path, str, Path]] = []  # a file, its checksum, and the list that gives it
        self.stated: dict[Path, int] = {}  # its rows, by the list that gives them

    def are_still_all(self) -> bool:
        return scan_folder(self.root, self._native).tables.get(self.table) == self


@dataclass
class Folder:
    tables: dict[str, Files] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


def scan_folder(root: Path, native: bool = False) -> Folder:
    """Sorts a folder's files by table, which may have only unread ones. With `native`, a table may have any name."""
    folder, entries = Folder(), _visible(root)
    lists: list[tuple[Path, str | None]] = []

    def files_of(table: str) -> Files:
        return folder.tables.setdefault(table, Files(table, root, native))

    for entry in entries:
        name = _table_of(entry.name, native)
        if entry.is_file() and is_checksum_list(entry.name):
            lists.append((entry, None))
        elif not (native or name in TABLES):
            (folder.unused if name in UNUSED_TABLES else folder.ignored).append(entry.name)
        else:
            for file in _files_under(entry) if entry.is_dir() else [entry]:
                if is_checksum_list(file.name):
                    lists.append((file, name))
                elif _NOTES.fullmatch(file.name) or _is_saved_again(file):
                    folder.ignored.append(str(file.relative_to(root)))
                elif DATA_FILE.fullmatch(file.name):
                    files_of(name).append(file)
                else:
                    folder.ignored.append(str(file.relative_to(root)))
                    if _UNREAD.fullmatch(file.name) or (file != entry and file.is_file() and file.stat().st_size):
                        files_of(name).unread.append(file)
            if (working := entry / "_temporary").exists():  # Spark removes it when its job has ended
                files_of(name).unread.append(working)
    for entry in entries:
        if namesake := _namesake_of(entry.name, native, folder):
            inside = _files_under(entry) if entry.is_dir() else [entry]
            for file in [one for one in inside if DATA_FILE.fullmatch(one.name)][:1]:
                files_of(namesake).namesakes.append(file)
    for source, within in lists:
        for file, checksum in listed_in(source, DATA_FILE):
            names = [within] if within else [_table_of(one, native) for one in file.relative_to(root).parts]
            for name in names[:1] if file.exists() else names:
                if (name in folder.tables or name in TABLES) and not _NOTES.fullmatch(file.name):
                    files_of(name).listed.append((file, checksum, source))
        for named, rows in counted_in(source):
            if (name := within or _table_of(named, native)) in TABLES and rows and not native:
                files_of(name).stated[source] = files_of(name).stated.get(source, 0) + rows
    return folder


def is_unfinished(file: Path) -> bool:
    return bool(re.fullmatch(rf"_temporary|.*\.({_UNFINISHED})", file.name, re.IGNORECASE))


def stem_of(name: str) -> str:
    found = DATA_FILE.fullmatch(name)
    if unread := _UNREAD.fullmatch(name):
        found = found if found and len(found[1]) <= len(unread[1]) else unread
    return standard_name(found[1] if found else name)


def _table_of(name: str, native: bool) -> str:
    return (_NATIVE_PART_NUMBER if native else _PART_NUMBER).sub("", stem_of(name))


def _namesake_of(name: str, native: bool, folder: Folder) -> str | None:
    own = _table_of(name, native)
    if (copied := _table_of(_COPY.sub("", own), native)) != own and (copied in folder.tables or copied in TABLES):
        return copied
    if native or own in TABLES or own in UNUSED_TABLES or own == "concept_cpt":  # Athena merges CONCEPT_CPT4 in
        return None
    return max((table for table in TABLES if own.startswith(table)), key=len, default=None)


def _is_saved_again(file: Path) -> bool:
    """A workbook beside the same table in another form."""
    if file.suffix.lower() != ".xlsx":
        return False
    others = (DATA_FILE.fullmatch(one.name.lower()) for one in file.parent.iterdir() if one != file)
    return any(one[1] == file.stem.lower() for one in others if one)


def _visible(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "_", "~$")))


def _files_under(folder: Path) -> list[Path]:
    return [file for entry in _visible(folder) for file in (_files_under(entry) if entry.is_dir() else [entry])]


def is_folder(place: Path) -> bool:
    """Whether it is a folder, or a zipped one."""
    return place.is_dir() or (place.suffix.lower() == ".zip" and place.is_file())


def unzipped(place: Path, scratch: Path) -> Path:
    """A folder is left as it is. Unzipping checks each file against the archive's checksum."""
    if place.is_dir():
        return place
    folder = scratch / digest(place)[:8] / place.name
    if not folder.exists():
        try:
            with zipfile.ZipFile(place) as archive:
                if (size := sum(one.file_size for one in archive.infolist())) > shutil.disk_usage(scratch).free:
                    raise InvalidInput(f"{place} unzips to {size / 1e9:,.1f} GB.", f"Make room in {scratch.parent}.")
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InvalidInput(
                f"{place} cannot be unzipped: {error}.", "Fetch it again, or unzip it and give its folder."
            ) from None
    while len(inside := [one for one in _visible(folder) if not _NOTES.fullmatch(one.name)]) == 1:
        if not inside[0].is_dir() or standard_name(inside[0].name) in TABLES:
            break
        folder = inside[0]
    return folder

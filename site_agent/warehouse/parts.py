"""Whether a table's files are all of its rows, each once."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from site_agent.warehouse.cdm import TABLES, check_columns, standard_name
from site_agent.warehouse.checksums import verified_ending, verify_listed
from site_agent.warehouse.delimited import shape_of
from site_agent.warehouse.doubts import Doubt
from site_agent.warehouse.folder import DATA_FILE, Files, is_unfinished, stem_of
from specs.errors import InvalidInput
from specs.support.listing import some
from specs.support.tables import SEPARATORS

_LOGS = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "metadata/*.metadata.json*": "an Iceberg"}
_OF_SPARK = re.compile(r"part-(?:[mr]-)?(\d{5,})-(?!of)(?:tid-\d+-)?([0-9a-f]{8}-[0-9a-f-]{27})?")  # its task and job
_MAY_BE_EMPTY = re.compile(r"part-00000|\d{4}_part_00")  # Spark's first part, and that of each of Redshift's slices
_ONE_OF = re.compile(r"(.*?)(\d+)[-_]?of[-_]?(\d+)")
_NUMBERED = re.compile(r"(\D*|.*(?:[-_.]|part))(\d+)")
_YEAR = r"(?:19|20|21)\d\d"
_MONTH = re.compile(rf"(\D*)({_YEAR})([-_.]?)(0?[1-9]|1[0-2])")
_DATED = re.compile(rf"(\D*?)[-_.\d]*{_YEAR}[-_.\d]*")
_STAMP = re.compile(rf"(?<=\d)[-_.]{_YEAR}-?\d\d-?\d\d(_\d{{4,6}})?$")  # the day of the export, after a part's number
_ROW = re.compile(rf'(^|[{SEPARATORS}])"?-?\d')  # and not a header
_BLOCK = 4096  # a writer that is killed, or runs out of room, stops after a whole one


def doubts_by_name(files: Files) -> Iterator[Doubt]:
    """The doubts that the files' names raise. What cannot be meant is refused."""
    refuse_logs(files)
    _refuse_two_forms(files)
    tops = {files.root / file.relative_to(files.root).parts[0] for file in files}
    folders = sorted(filter(Path.is_dir, tops))
    yield from _unfinished(files, folders)
    yield from _left_out(files)
    yield from _beside_dated(files)
    yield from _missing(files, folders)


def doubts_by_content(files: Files) -> Iterator[Doubt]:
    """Finds files that seem cut short, or to repeat another. One that fails a checksum is refused."""
    read = set(files)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda listed: verify_listed(*listed), {one for one in files.listed if one[0] in read}))
        seen: dict[tuple[str, ...], list[tuple[Path, list[str]]]] = defaultdict(list)
        for file, (rows, is_cut) in zip(files, pool.map(_last_rows, files), strict=True):
            if is_cut:
                fault = f"{file} seems cut short: it ends within a row, or else lacks its last line end."
                yield Doubt(f"{files.table} ends within a row", fault, "Copy or export it again.")
            # Rows in two partitions differ by the column that their folders' names hold.
            alike = seen[*(step for step in file.parent.parts if "=" in step), *rows[:1]] if rows else []
            for other, theirs in alike:
                if all(one == two for one, two in zip(rows, theirs, strict=False)):
                    fault = f"{other} and {file.name} end in the same rows."
                    yield Doubt(f"{files.table} has a part twice", fault, "Keep one file of each part.")
                    break
            alike.append((file, rows))


def doubts_by_count(files: Files, rows: int) -> Iterator[Doubt]:
    """Compares the rows with those that the export lists, which may count each file's header too."""
    for source, stated in files.stated.items():
        if stated not in (rows, rows + len(files)):
            fault = f"{source} gives {files.table} {stated:,} rows, and the export has {rows:,}."
            lasting = None if files else "left out"
            yield Doubt(f"{files.table} has other rows than listed", fault, "Copy or export it again.", lasting)


def refuse_logs(files: Files) -> None:
    """Refuses the files of a Delta, Hudi or Iceberg table, also if given only its `data` folder, or a link to it."""
    for folder in sorted({folder for file in files for folder in file.resolve().parents}):
        for log, kind in _LOGS.items():
            with suppress(OSError):  # a folder above may be closed to this user
                if any(folder.glob(log)):
                    raise InvalidInput(
                        f"{folder} is {kind} table, whose files also hold deleted rows.",
                        "Export it as plain Parquet, or reach it through a cluster, by sc://HOST:PORT.",
                    )


def _refuse_two_forms(files: Files) -> None:
    seen: dict[tuple[Path, str], Path] = {}
    for file in files:
        first = seen.setdefault((file.parent, DATA_FILE.sub(r"\1", file.name).lower()), file)
        if first != file:
            raise InvalidInput(
                f"{first} and {file.name} both hold the table {files.table}.",
                f"Move one away. If they are parts, number them: {files.table}_1.csv, {files.table}_2.csv.",
            )


def _unfinished(files: Files, folders: list[Path]) -> Iterator[Doubt]:
    signs = [f"{file} is unfinished" for file in filter(is_unfinished, files.unread)]
    if any(_OF_SPARK.match(file.name) for file in files) and any(files.root.glob("*/_SUCCESS")):
        signs += [f"{one} lacks the _SUCCESS that others have" for one in folders if not any(one.rglob("_SUCCESS"))]
    for mark in (one for folder in folders for one in folder.rglob("_started_*")):  # of a job of Databricks
        if not mark.with_name(mark.name.replace("started", "committed")).exists():
            signs.append(f"{mark} was never committed")
    numbered = [file for file in files if re.search(r"\d", stem_of(file.name)) and not _MAY_BE_EMPTY.search(file.name)]
    empty = [file for file in numbered if len(files) > 1 and file.is_file() and not file.stat().st_size]
    if signs or empty:
        fault = f"The export of {files.table} seems not to have ended: "
        fault += some(signs + [f"{file} is empty" for file in empty]) + "."
        lasting = None if signs else repr([file.name for file in empty])
        yield Doubt(f"the export of {files.table} has not ended", fault, "Wait for it, or export it again.", lasting)


def _left_out(files: Files) -> Iterator[Doubt]:
    """Finds files that seem to hold rows, and are not read. An archive or a backup of one that is read is no loss."""
    read = {(file.parent, stem_of(file.name)) for file in files}
    unread = [
        file
        for file in files.unread
        if not is_unfinished(file)
        and ((file.parent, stem_of(file.name)) not in read or re.search(r"\.\w+[._]\d", file.name))
    ]
    if names := [str(file) for file in unread + [one for one in files.namesakes if _holds(one, files.table)]]:
        yield Doubt(
            f"files of {files.table} are left out",
            f"Rows of {files.table} seem to be in what is not read: {some(names)}.",
            f"Move away what is no part of it. Save each part as CSV or Parquet, named as {files.table}_1.csv is.",
            lasting=repr([Path(name).name for name in names]),
        )


def _beside_dated(files: Files) -> Iterator[Doubt]:
    """Beside death.csv, death_2020.csv can be a backup, or a part of the same rows."""
    places = {(file.parent, stem_of(file.name)): file for file in files}
    for (folder, stem), file in places.items():
        if (dated := _DATED.fullmatch(stem)) and (whole := places.get((folder, dated[1]))):
            fault, mend = f"{whole} may also hold the rows of {file.name}.", "Move away what repeats other rows."
            yield Doubt(f"{files.table} may have rows twice", fault, mend, lasting=file.name)
            return


def _holds(file: Path, name: str) -> bool:
    if not (table := TABLES.get(name)) or file.suffix.lower() == ".xlsx":
        return not table or "(" in file.name or "copy" in file.name.lower()
    try:
        if file.suffix.lower() == ".parquet":
            columns = list(map(standard_name, pq.read_schema(file).names))
        else:
            columns = list(shape.columns) if (shape := shape_of(file, table)) else []
        check_columns(table, str(file), columns)
    except (InvalidInput, OSError, pa.ArrowException):
        return False
    return True


def _missing(files: Files, folders: list[Path]) -> Iterator[Doubt]:
    subject, mend = f"parts of {files.table} are missing", "Add the missing parts."
    written = {file for folder in folders for file in _recorded(folder)}
    read = {(file.parent, stem_of(file.name)) for file in files}  # a file may have been unpacked since
    expected = sorted(written | {file for file, _, _ in files.listed})
    if lost := [file for file in expected if (file.parent, stem_of(file.name)) not in read]:
        fault = f"The export lists files of {files.table} that are not there: {some(map(str, lost))}."
        yield Doubt(f"listed {subject}", fault, mend, lasting=repr([file.name for file in lost]))
        return
    jobs: dict[str, set[int]] = defaultdict(set)
    for found in filter(None, (_OF_SPARK.match(file.name) for file in files)):
        jobs[found[2]].add(int(found[1]))
    gaps = list(_called_for([file for file in files if not _OF_SPARK.match(file.name)]))
    if gaps:
        fault = f"The parts of {files.table} in {files.root} lack {some(gaps)}."
        yield Doubt(subject, fault, mend, lasting=repr(gaps))
    if all(len(numbers) == 1 for numbers in jobs.values()):  # some writers give each file an id of its own
        jobs = {"": set().union(*jobs.values())}
    skipped = [f"part-{gap}" for numbers in jobs.values() for gap in _between({-1, *numbers})]
    if skipped and not set(files) <= set(expected):
        fault = (
            f"Spark's parts of {files.table} in {files.root} lack {some(skipped)}. It writes no file for a task "
            "without rows, but nothing here says that this is why."
        )
        mend = "Copy the whole folder, with its hidden .crc files, or add a list of checksums."
        yield Doubt(f"Spark's {subject}", fault, mend, lasting="skipped")


def _recorded(folder: Path) -> set[Path]:
    """Hadoop leaves a .crc beside each file, Redshift a manifest, and Databricks what each job added and removed."""
    written = {one.with_name(one.name[1:-4]) for one in folder.rglob(".part-*.crc")}
    for record in folder.glob("*manifest"):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            for entry in json.loads(record.read_bytes())["entries"]:
                *above, name = entry["url"].split("/")
                written.add(folder.joinpath(*(step for step in above if "=" in step), name))
    removed: set[Path] = set()
    for record in folder.rglob("_committed_*"):
        with suppress(ValueError, AttributeError, TypeError):
            job = json.loads(record.read_bytes())
            written |= {record.parent / name for name in job.get("added", ())}
            removed |= {record.parent / name for name in job.get("removed", ())}
    if stale := sorted(filter(Path.exists, removed)):
        raise InvalidInput(f"{stale[0]} was replaced by a later job of Databricks.", "Run VACUUM on the folder.")
    return written - removed


def _called_for(files: list[Path]) -> Iterator[str]:
    """The names that the numbers in these files' names call for."""
    # A writer numbers its parts across all of a table's partitions.
    places = {(re.sub(r"[/\\][^/\\]*=[^/\\]*", "", str(file.parent)), stem_of(file.name)) for file in files}
    series: dict[tuple[str, str, int], list[str]] = defaultdict(list)  # by folder, name, and how many there should be
    for folder, stem in sorted(places):
        if found := _ONE_OF.fullmatch(stem):
            series[folder, found[1], int(found[3])].append(found[2])
        elif found := re.fullmatch(rf"(\D*{_YEAR})(\d\d)", stem) or _NUMBERED.fullmatch(_STAMP.sub("", stem)):
            series[folder, found[1], 0].append(found[2])
    for (folder, name, total), digits in series.items():
        numbers, width = set(map(int, digits)), min(map(len, digits))
        if (folder, name.rstrip("-_.")) in places and min(numbers) < 100:  # a part without a number can be the first
            numbers.add(1)
        if re.fullmatch(r"part-(\w-)?", name) and width == 5 and not total:  # Hadoop starts at 0
            numbers.add(-1)
        yield from (name + gap for gap in _between(_expected(name, numbers, total), width))
    yield from _between_years(places)


def _between_years(places: set[tuple[str, str]]) -> Iterator[str]:
    """The months that are missing around a new year. Numbers that all stay under 10 may be each year's parts."""
    series: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for folder, stem in sorted(places):
        if found := _MONTH.fullmatch(stem):
            series[folder, found[1], found[3]].add(12 * int(found[2]) + int(found[4]) - 1)
    for (_, name, mark), months in series.items():
        if not _is_regular(months) and any(one % 12 >= 9 for one in months):
            gaps = (range(one + 1, two) for one, two in pairwise(sorted(months)) if one // 12 < two // 12)
            yield from (f"{name}{one // 12}{mark}{one % 12 + 1:02}" for gap in gaps for one in gap)


def _expected(name: str, numbers: set[int], total: int) -> set[int]:
    """Numbers between which none may be missing: these, with those just outside the ends that are known."""
    first, last = min(numbers), max(numbers)
    if total:
        return numbers | ({-1, total} if first == 0 else {0, total + 1})
    if re.search(rf"(?<!\d){_YEAR}[-_.]?\d\d[-_.]$", name) or first > 9999:  # days, times, or each part's first id
        return set()
    counts_rows = last > 99 and len({one % 100 for one in numbers}) == 1
    if re.search(rf"(?<!\d){_YEAR}[-_.]?$", name) or first > 99 or counts_rows:  # months, years, or each first row
        return set() if _is_regular(numbers) else numbers
    return numbers if first == last > 9 else numbers | {min(first, 0)}  # person_54 alone is a version


def _is_regular(numbers: set[int]) -> bool:
    """Whether the steps are even: every second month, every fifth year, or the rows that parts of one size start at."""
    steps = {two - one for one, two in pairwise(sorted(numbers))}
    return len(steps) == 1 and (len(numbers) > 2 or min(steps) > 2)


def _between(numbers: set[int], width: int = 5) -> list[str]:
    pairs = [(one + 1, two - 1) for one, two in pairwise(sorted(numbers)) if two - one > 1]
    return [f"{low:0{width}}" + f" to {high:0{width}}" * (high > low) for low, high in pairs]


def _last_rows(file: Path) -> tuple[list[str], bool]:
    """A file's last rows, in reverse, and whether its very last value seems cut. The import refuses earlier cuts."""
    ending = verified_ending(file) if file.is_file() else b""
    if file.suffix.lower() in (".parquet", ".xlsx"):
        with suppress(OSError, pa.ArrowException):  # reading it says what is wrong
            if file.suffix.lower() == ".xlsx" or pq.read_metadata(file).num_rows:
                return [str(hash(ending))], False
        return [], False
    text = ending.replace(b"\0", b"").decode("latin-1")  # only digits and marks are looked at
    rows = list(filter(_ROW.search, re.split(r"[\r\n]+", text)))[::-1]
    if len(rows) < 2 or not text.endswith(rows[0]):
        return rows[:20], False
    separator = max(SEPARATORS, key=rows[1].count)
    last, *others = (row.rpartition(separator)[2] for row in rows)
    regular = len(others) >= 10 or all(re.match(r"\d{4}-\d\d-\d\d", one) for one in others)
    return rows[:20], (regular and len(last) < min(map(len, others))) or file.stat().st_size % _BLOCK == 0

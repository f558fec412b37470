"""Search by meaning: an index of the names in the researcher's own Athena download, kept in one Arrow file."""

import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fedcli.coder.encoder import Encoder
from fedcli.coder.names import CLINICAL
from specs.errors import InvalidInput
from specs.language.omop import FIRST_LOCAL_CONCEPT
from specs.protocol.messages import Concept
from specs.support.files import encoding_of, make_folder, replacing, sample_of

_FORMAT = b"1"
_ROWS = 4096
_NEAREST = 20
_COLUMNS = {
    **{"concept_id": "id", "concept_name": "name", "domain_id": "domain", "vocabulary_id": "vocabulary"},
    **{"concept_class_id": "concept_class", "concept_code": "code", "standard_concept": "standard"},
}


def build_index(athena: Path, model: str, path: Path, progress: Callable[[int, int], None] = lambda *_: None) -> int:
    """Writes the index, and gives its number of names. An earlier index stays until the new one is whole."""
    names = _names(athena)
    model = str(Path(model).absolute()) if Path(model).is_dir() else model
    encoder = Encoder(model, download=True)
    width = encoder.encode(["width"]).shape[1]
    schema = names.schema.append(pa.field("vector", pa.list_(pa.float16(), width)))
    schema = schema.with_metadata({b"fed.meanings": _FORMAT, b"model": model})
    make_folder(path.parent)
    with replacing(path) as draft, pa.ipc.new_file(str(draft), schema) as file:
        for start in range(0, len(names), _ROWS):
            part = names.slice(start, _ROWS)
            vectors = encoder.encode(list(map(str, part["name"].to_pylist()))).astype(np.float16)
            listed = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), width)
            file.write_table(part.append_column("vector", pa.chunked_array([listed])))
            progress(start + len(part), len(names))
    return len(names)


def _names(athena: Path) -> pa.Table:
    """Standard clinical concepts, shortest first. Of drugs only ingredients: products are found by their words."""
    mend = "Give the download from athena.ohdsi.org, or its unzipped folder."
    types: dict[str, pa.DataType] = {name: pa.int64() if name == "concept_id" else pa.string() for name in _COLUMNS}
    try:
        with _concept_file(athena, mend).open("rb") as file:
            encoding = encoding_of(sample_of(file))
            file.seek(0)
            table = csv.read_csv(
                file,
                read_options=csv.ReadOptions(encoding=encoding),
                parse_options=csv.ParseOptions(delimiter="\t", quote_char=False),
                convert_options=csv.ConvertOptions(include_columns=list(_COLUMNS), column_types=types),
            ).rename_columns(list(_COLUMNS.values()))
    except (pa.ArrowException, OSError, UnicodeError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InvalidInput(f"{athena} is not Athena's tab-separated table: {str(error)[:200]}", mend) from None
    field = pc.field
    clinical = field("domain").isin(CLINICAL) & ((field("domain") != "Drug") | (field("concept_class") == "Ingredient"))
    table = table.filter(clinical & (field("standard") == "S") & (field("id") < FIRST_LOCAL_CONCEPT))
    if not len(table):
        raise InvalidInput(f"{athena} has no standard clinical concept.", mend)
    return table.drop_columns("standard").take(pc.sort_indices(pc.utf8_length(table["name"]))).combine_chunks()


def _concept_file(athena: Path, mend: str) -> Path | zipfile.Path:
    files: list[Path | zipfile.Path] = [*athena.glob("*")]
    if athena.is_file():
        if not zipfile.is_zipfile(athena):
            return athena
        archive = zipfile.ZipFile(athena)
        files = [zipfile.Path(archive, name) for name in archive.namelist()]
    if len(found := [file for file in files if file.name.lower() == "concept.csv"]) != 1:
        raise InvalidInput(f"{athena} is not a folder or a zip archive with one CONCEPT.csv.", mend)
    return found[0]


class Meanings:
    def __init__(self, path: Path) -> None:
        try:
            self._table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
        except (pa.ArrowException, OSError):
            self._table = pa.table({})
        if (self._table.schema.metadata or {}).get(b"fed.meanings") != _FORMAT:
            raise InvalidInput(f"{path} is no index that this program reads.", "Delete it, or run `fed embed` again.")
        self._encoder = Encoder(self._table.schema.metadata[b"model"].decode())

    def search(self, text: str, domains: Sequence[str] = ()) -> list[Concept]:
        """The concepts nearest in meaning. The score is the cosine of the two names' vectors."""
        (sought,) = self._encoder.encode([text])
        blocks = (batch["vector"].flatten().to_numpy() for batch in self._table.to_batches())  # type: ignore[attr-defined]
        scores = np.concatenate([block.reshape(-1, len(sought)).astype(np.float32) @ sought for block in blocks])
        if domains:
            wanted = pc.is_in(pc.utf8_lower(self._table["domain"]), pa.array([domain.lower() for domain in domains]))
            scores[~wanted.to_numpy()] = 0
        best = [row for row in np.argsort(-scores, kind="stable")[:_NEAREST] if scores[row] > 0]
        rows = self._table.drop_columns("vector").take(pa.array(best, pa.int64())).to_pylist()
        return [
            Concept(**row, standard=True, match="near", score=round(min(float(scores[n]), 1), 4), route="meaning")
            for n, row in zip(best, rows, strict=True)
        ]

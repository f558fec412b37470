"""Finds concepts by name in the word index of a site's vocabulary. It reads no patient table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from site_agent.warehouse.sql import Sql, all_of, among, any_of, column, sql
from site_agent.warehouse.store import Store
from specs.errors import InvalidInput
from specs.protocol.messages import Concept, best_first
from specs.support.spelling import is_form, name_key, search_words

_LONGEST_TEXT = 500
_MOST_WORDS = 12  # the rarest of a longer text
_SHORTEST_STEM = 5  # a shorter word is never the start of another, so "fall" does not find "fallopian"
_FILLERS = frozenset({"of", "the", "in", "on", "to", "and", "or", "with", "for", "by", "due", "nos"})
_WEIGHTS = {"name": 1, "brand": 0.99, "product": 0.99, "synonym": 0.98, "abbreviation": 0.98, "source": 0.96}
_SHORT_LABELS = 250_000


@dataclass(frozen=True)
class _Word:
    """A word of the text, and the indexed words that may stand for it."""

    spans: tuple[tuple[int, int], ...]  # of word ids
    labels: int


def search_concepts(store: Store, text: str, domains: Sequence[str] = (), limit: int = 10) -> list[Concept]:
    """Names that hold every word; failing that, words that start so; then with slips; then all words but one."""
    if len(text) > _LONGEST_TEXT:
        raise InvalidInput(f"A search takes at most {_LONGEST_TEXT} characters.", "Search for one term.")
    every = list(dict.fromkeys(search_words(text)))
    words = [word for word in every if word not in _FILLERS] or every
    if not words or limit < 1:
        return []
    wanted = [exp.Literal.string("".join(filter(str.isprintable, domain.lower()))) for domain in domains]
    in_domain = sql("LOWER(domain) IN (:wanted)", wanted=wanted) if wanted else sql("1 = 1")
    for weight, attempts in _attempts(store, words):
        ids = {one for attempt in attempts for one in _holding(store, attempt, in_domain, 100 + 3 * limit)}
        if ids:
            found = store.fetch(sql("SELECT * FROM search_labels WHERE :test", test=among(column("label_id"), ids)))
            return best_first(_scored(row, text, weight) for row in found.to_pylist())[:limit]
    return []


def _attempts(store: Store, words: list[str]) -> Iterator[tuple[float, list[list[_Word]]]]:
    wholes, stems = _indexed(store, words)
    yield 0.95, [wholes]
    if stems != wholes:
        yield 0.45, [stems]
    slips = [_with_slips(store, *pair) for pair in zip(words[:_MOST_WORDS], stems, strict=False)]
    if slips != stems[:_MOST_WORDS]:
        yield 0.75, [slips]
    known = sorted((word for word in slips if word.labels), key=lambda word: -word.labels)
    if len(known) == len(words) > 1:
        yield 0.45, [known[:n] + known[n + 1 :] for n in range(min(len(known), 3))]
    elif len(known) == len(words) - 1 > 0:
        yield 0.45, [known]


def _indexed(store: Store, words: list[str]) -> tuple[list[_Word], list[_Word]]:
    """Each word with its forms; and each with all the words that start with it, if it is long enough."""

    def last(word: str) -> str:
        return word + "\U0010ffff" * (len(word) > 3 and word.isalpha())

    between = (sql("word BETWEEN :a AND :z", a=exp.Literal.string(w), z=exp.Literal.string(last(w))) for w in words)
    rows = store.fetch(sql("SELECT * FROM search_words WHERE :test", test=any_of(between))).to_pylist()
    wholes, stems = [], []
    for word in words:
        own = [row for row in rows if word <= row["word"] <= last(word)]
        forms = [row for row in own if is_form(row["word"], word)]
        whole = _Word(tuple((row["word_id"],) * 2 for row in forms), sum(row["labels"] for row in forms))
        wholes.append(whole)
        if len(word) < _SHORTEST_STEM or own == forms:
            stems.append(whole)
        else:
            ids = [row["word_id"] for row in own]
            stems.append(_Word(((min(ids), max(ids)),), sum(row["labels"] for row in own)))
    return wholes, stems


def _with_slips(store: Store, word: str, stem: _Word) -> _Word:
    """One slip in a word, or two in a long one that no name has. The first letter may only have changed places."""
    if len(word) < 5 or not word.isalpha():
        return stem
    query = sql(
        """SELECT word_id, labels, DAMERAU_LEVENSHTEIN(word, :word) AS slips FROM search_words
           WHERE SUBSTRING(word, 1, 1) IN (:starts) AND LENGTH(word) BETWEEN :length - :most AND :length + :most
             AND CASE WHEN JARO_SIMILARITY(word, :word) > 0.75 THEN slips BETWEEN 1 AND :most END
           ORDER BY slips, labels DESC, word_id LIMIT 5""",
        word=exp.Literal.string(word),
        starts=[exp.Literal.string(letter) for letter in word[:2]],
        length=len(word),
        most=2 if len(word) >= 8 and not stem.labels else 1,
    )
    rows = store.fetch(query).to_pylist()
    rows = [row for row in rows if row["slips"] == rows[0]["slips"]]
    spans = tuple((row["word_id"], row["word_id"]) for row in rows)
    return _Word(stem.spans + spans, stem.labels + sum(row["labels"] for row in rows))


def _holding(store: Store, words: list[_Word], in_domain: Sql, most: int) -> list[Any]:
    """The shortest labels that hold all of the words."""
    rarest, *others = sorted(words, key=lambda word: word.labels)[:_MOST_WORDS]
    if not rarest.labels:
        return []
    found: list[Any] = []
    # With only common words, the short labels are mostly enough, and the rest need not be read.
    for reach in [sql("label_id < :n", n=_SHORT_LABELS)] * (rarest.labels > _SHORT_LABELS) + [sql("1 = 1")]:
        labels = _postings(rarest, all_of([reach, in_domain]))
        for word in others:
            labels = _postings(word, sql(":reach AND label_id IN (:labels)", reach=reach, labels=labels))
        query = sql(
            "SELECT DISTINCT label_id FROM (:labels) AS l ORDER BY label_id LIMIT :most", labels=labels, most=most
        )
        if len(found := store.fetch(query).column(0).to_pylist()) == most:
            break
    return found


def _postings(word: _Word, test: Sql) -> Sql:
    spans = any_of(sql("word_id BETWEEN :low AND :high", low=low, high=high) for low, high in word.spans)
    return sql("SELECT label_id FROM search_postings WHERE :spans AND :test", spans=spans, test=test)


def _scored(row: dict[str, Any], text: str, weight: float) -> Concept:
    """Only a concept's own name or synonym is more than `near`: a brand or a source code's name may mean less."""
    label, route = row["label"], row["route"]
    if name_key(label) == name_key(text):
        match = {"name": "name", "synonym": "synonym", "abbreviation": "synonym"}.get(route, "near")
        score = 1 if label.lower().split() == text.lower().split() else 0.995
    else:
        sought, held = set(search_words(text)), set(search_words(label))
        shared = len(sought & held) / len(sought | held)
        alike_in_length = min(len(text), len(label)) / max(len(text), len(label))
        match, score = "near", weight * (0.7 + 0.15 * shared + 0.15 * alike_in_length)
    scored = {"name": row["name"] or label, "match": match, "score": round(score * _WEIGHTS[route], 4)}
    return Concept.model_validate(row | scored)

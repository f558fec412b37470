"""The graph on a real Neo4j, and the guard on Cypher."""

import json
import shutil
import socket
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from neo4j import GraphDatabase

from fedcli.knowledge import configured
from fedcli.knowledge.bolt import BoltConnection, Server
from fedcli.knowledge.cypher import checked
from fedcli.knowledge.graph import Graph
from fedcli.knowledge.importer import read_mapping
from fedcli.knowledge.neo4j import Neo4j
from specs.errors import FedError, InvalidInput
from tests.commands import command
from tests.fedcli.knowledge.graphs import AROUND, EDGES, LOOP, METAEDGES, NAMES, NODES, fed_graph, write_graph
from tests.fedcli.knowledge.neo4j_server import LIBRARIES, neo4j_server

pytest.register_assert_rewrite("tests.fedcli.knowledge.answers")
from tests.fedcli.knowledge.answers import Answers, node  # noqa: E402


def load(driver):
    """Named as on Hetionet's server. Sources are a list, one text or, as in SPOKE, a list printed as text."""
    handles = {}
    for kind in NAMES:
        keys = [(id, id.split("::")[1], name) for id, (its_kind, name) in NODES.items() if its_kind == kind]
        rows = [[id, {"identifier": int(key) if kind == "Gene" else key, "name": name}] for id, key, name in keys]
        create = f"UNWIND $rows AS row CREATE (n:{kind.replace(' ', '')}) SET n = row[1] RETURN row[0], elementId(n)"
        handles.update(tuple(record) for record in driver.execute_query(create, rows=rows).records)
    rows = [[handles[LOOP[0]], "RESEMBLES_DrD", handles[LOOP[2]], {}]]
    for number, (a, code, b, sources) in enumerate(EDGES):
        listed = list(sources) if number % 3 else str(list(sources))
        said = {"sources": listed} if sources[1:] else {"source": sources[0]}
        rows.append([handles[a], f"{METAEDGES[code].split()[2].upper()}_{code.replace('>', '')}", handles[b], said])
    driver.execute_query(
        """UNWIND $rows AS row MATCH (a), (b) WHERE elementId(a) = row[0] AND elementId(b) = row[2]
           CREATE (a)-[r:$(row[1])]->(b) SET r = row[3]""",
        rows=rows,
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not LIBRARIES.is_dir() or not shutil.which("java"):
        pytest.skip("Neo4j is not installed: .ci/neo4j.sh fetches it, with Maven and Java")
    home = tmp_path_factory.mktemp("neo4j")
    with neo4j_server(home) as (url, password):
        with GraphDatabase.driver(url, auth=("neo4j", password)) as driver:
            load(driver)
        (home / "password").write_text(password)
        yield Server(url, password=f"file:{home / 'password'}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_graph(tmp_path_factory.mktemp("graph"))


@pytest.fixture(scope="module")
def graph(server, folder):
    with closing(Neo4j(server)) as backend:
        yield Graph(backend, read_mapping(folder / "node_to_omop.tsv"))


class TestNeo4j(Answers):
    pass


def test_both_stores_answer_in_the_same_order(graph, folder):
    def answers(one):
        a, b = node("Disease::X:1"), node("Disease::X:2")
        around = one.neighbours(a), one.paths(a, b, limit=50), one.shared(a, b), one.similar(a), one.similarity(a, b)
        return *around, one.search("e", limit=9), one.nearest("gene 2"), one.schema().metaedges

    assert answers(graph) == answers(Graph(*configured.from_folder(folder, "seeded")))


def test_commands(server, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path))
    monkeypatch.setenv("GRAPH_PASSWORD", password := Path(server.password.removeprefix("file:")).read_text())
    connect = ["connect", server.url, "--password", "env:GRAPH_PASSWORD", "--mapping", folder / "node_to_omop.tsv"]
    assert "52 nodes of 5 kinds" in fed_graph(*connect).stderr
    assert password not in (tmp_path / "graph" / "neo4j.json").read_text()
    done = command("fed", "graph", "shared", "multiple sclerosis", "psoriasis", "--format", "json")
    expected = [{"kind": NODES[id][0], "name": NODES[id][1]} for id in AROUND["Disease::X:1"] & AROUND["Disease::X:2"]]
    assert (sorted(json.loads(done.stdout), key=str), done.stderr) == (sorted(expected, key=str), "")
    schema = json.loads(fed_graph("schema", "--format", "json").stdout)
    assert schema["mapped_nodes"] == 2
    assert "(:Compound)-[:CAUSES_CcSE]->(:SideEffect)" in schema["cypher"]["relationships"]
    query = ["query", "UNWIND $all AS x RETURN x", "--parameters", '{"all": [5, 6]}', "--limit", "1"]
    done = fed_graph(*query, "--format", "csv")
    assert (done.stdout, done.stderr) == ("x\n5\n", "Warning: The result was cut after row 1.\n")
    assert "Neo4j is no longer in use" in fed_graph("import", folder).stderr
    assert json.loads(fed_graph("schema", "--format", "json").stdout)["cypher"] is None


def test_faults_of_a_connection_are_explained(server, monkeypatch):
    monkeypatch.setenv("GRAPH_PASSWORD", "mistaken")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for change, message in [
            ({"password": "env:GRAPH_PASSWORD"}, "did not accept the login"),
            ({"password": None}, "did not accept the login"),
            ({"database": "other"}, "Check --database"),
            ({"url": f"bolt://127.0.0.1:{closed.getsockname()[1]}"}, "cannot be reached"),
        ]:
            with closing(Neo4j(replace(server, **change))) as backend, pytest.raises(FedError, match=message):
                backend.kinds()


@pytest.mark.parametrize("settings", [("bolt://u:hush@host",), ("bolt://host", "u", "hush"), ("http://host/hush",)])
def test_a_password_is_neither_taken_nor_repeated(settings):
    with pytest.raises(InvalidInput) as raised:
        Server(*settings)
    assert "hush" not in str(raised.value)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("fedcli.knowledge.bolt.find_spec", lambda name: None)
    with pytest.raises(FedError, match=r"\[neo4j\]"):
        Neo4j(Server("bolt://127.0.0.1"))


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("CREATE (n)", "CREATE changes"),
        ("match (n) detach dElEtE n", "DELETE changes"),
        ("MATCH (n) SET/**/n.x = 1", "SET changes"),
        ("MATCH (n) // note\rREMOVE n.name", "REMOVE changes"),
        ("MATCH (n) CALL (n) { MERGE (m) } RETURN 1", "MERGE changes"),
        ("MATCH (n) FOREACH (x IN [1] | CREATE ())", "FOREACH changes"),
        ("WITH 1 AS x INSERT (n)", "INSERT changes"),
        ("WITH '\\\\' AS x CREATE (n) //'", "CREATE changes"),
        ("WITH 1 AS `a\\` CREATE (n) //`", "CREATE changes"),
        ("WITH 'a\\u0027 AS x CREATE (n) //'", "CREATE changes"),
        ("WITH 1 AS x // \\u000a CREATE (n)", "CREATE changes"),
        ("\\u0043REATE (n)", "CREATE changes"),
        ("\\u005cu0043REATE (n)", "no plain escape"),
        ("\\uu0043REATE (n)", "no plain escape"),
        ("LOAD CSV FROM 'file:///rows.csv' AS row RETURN row", "LOAD CSV"),
        ("CALL { load\u00a0/* x */ csv FROM $url AS row RETURN row } RETURN row", "LOAD CSV"),
        ("WITH * LOAD CSV FROM $url AS row RETURN row", "LOAD CSV"),
        ("CALL dbms.listConfig()", "procedure 'dbms.listConfig'"),
        ("CALL dbms.components", "procedure 'dbms.components'"),
        ("call `dbms` . /**/ `components`", "procedure 'dbms.components'"),
        ("CALL db.labels.more", "procedure 'db.labels.more'"),
        ("RETURN COUNT { CALL db.ping() YIELD success RETURN 1 }", "procedure 'db.ping'"),
        ("RETURN apoc.cypher.runFirstColumnSingle('', {})", "function 'apoc.cypher"),
        ("RETURN `apoc.version` /**/ ()", "function 'apoc.version'"),
        ("RETURN {a: APOC . `date`.truncate()}", "function 'APOC.date.truncate'"),
        ('RETURN s"{apoc.version()}"', "interpolated string"),
        ("RETURN 1 + \\u0053'{apoc.version()}'", "interpolated string"),
        ("RETURN 1; RETURN 2", "more than one statement"),
        ("USE system RETURN 1", "USE leaves"),
        ("SHOW USERS", "SHOW administers"),
        ("STOP DATABASE neo4j", "does not start"),
        ("// nothing", "does not start"),
        ("MATCH (n) WHERE n.x = 1CREATE (m)", "cannot be read"),
        ("MATCH (n) WHERE n.x = 1. CREATE (m)", "cannot be read"),
        ("WITH a$ CREATE (m)", "cannot be read"),
        ("RETURN 'open", "cannot be read"),
        ("RETURN 1 /* open", "cannot be read"),
        pytest.param("RETURN " + "1+" * 10_000, "over 20,000 characters", id="long"),
    ],
)
def test_the_guard_refuses(query, reason):
    with pytest.raises(InvalidInput, match=reason):
        checked(query)


def test_a_keyword_that_passes_for_a_name_is_sent_as_one(graph):
    with pytest.raises(InvalidInput, match="Invalid input"):
        graph.query("WITH 1 AS as WITH as LOAD CSV FROM 'file:///rows.csv' AS row RETURN row")


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("RETURN 'CREATE (n); // \\' LOAD CSV' AS x; // DELETE", {"x": "CREATE (n); // ' LOAD CSV"}),
        ("WITH {set: 1, call: $delete} AS m RETURN m.set, m.call AS load", {"m.set": 1, "load": 2}),
        ("WITH 'a{b}' AS s RETURN s CONTAINS'{b}' AS x, s + '!' AS y", {"x": True, "y": "a{b}!"}),
        ("WITH 3 AS `create` RETURN create", {"create": 3}),
        ("OPTIONAL MATCH (use:Set)-[:MERGE*1..2]-() RETURN count(use) AS start", {"start": 0}),
        ("RETURN 'caf\\u00e9 \\ud83d\\ude00' AS x, [1.5e1, .5, 0x1F][0..3] AS y", {"x": "café 😀", "y": [15, 0.5, 31]}),
        ("CALL { CALL db.labels() YIELD label RETURN count(*) AS n } RETURN n", {"n": 5}),
    ],
)
def test_the_guard_lets_through(graph, query, row):
    assert graph.query(query, {"delete": 2}).rows == [row]


def test_the_server_refuses_a_write_too(server):
    with closing(BoltConnection(server)) as connection, pytest.raises(InvalidInput, match="read access mode"):
        connection.rows("CREATE (n)")


def test_results_are_safe_for_json(graph):
    (row,) = graph.query(
        """MATCH p = (:Disease {name: 'multiple sclerosis'})-[:RESEMBLES_DrD]->({identifier: 'X:1'})
           RETURN p, [date('2020-02-03'), datetime('2020-02-03T04:05:06Z'), 0.0 / 0.0, point({x: 1, y: 2}),
                      duration.between(date('2020-01-01'), date('2020-01-03'))] AS odd"""
    ).rows
    end = {"labels": ["Disease"], "properties": {"identifier": "X:1", "name": "multiple sclerosis"}}
    assert json.loads(json.dumps(row, allow_nan=False)) == {
        "p": [end, {"type": "RESEMBLES_DrD", "properties": {}}, end],
        "odd": [
            "2020-02-03",
            "2020-02-03T04:05:06.000000000+00:00",
            "nan",
            {"srid": 7203, "coordinates": [1, 2]},
            "P2D",
        ],
    }


def test_a_cut_result_says_so(graph):
    endless = "UNWIND range(1, 1000000) AS x UNWIND range(1, 1000000) AS y RETURN y, $text AS text"
    answer = graph.query(endless, {"text": ""}, 3)
    assert ([row["y"] for row in answer.rows], answer.cut) == ([1, 2, 3], "The result was cut after row 3.")
    assert "characters" in graph.query(endless, {"text": "x" * 200_000}, 10).cut
    assert graph.query("UNWIND [1, 2, 3] AS x RETURN x", limit=3).cut is None


def test_a_slow_query_is_stopped(server):
    with closing(Neo4j(replace(server, seconds=0.5))) as backend, pytest.raises(FedError, match=r"within 0\.5 s"):
        backend.query("UNWIND range(1, 1000000) AS x UNWIND range(1, 1000000) AS y RETURN sum(x % y)")

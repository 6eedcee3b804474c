"""Uploads of whole states, as other programs write them."""

import io
import zipfile

import numpy as np
import pytest

from ply_files import ENCODINGS, columns, ply, torus
from rest_client import to_npy
from state_files import SPECKS, arrays, assert_same_bits, put_state, random_state, to_npz
from support import image_source, refused

POINTS = np.array([[0.5, -1.25, 3], [1000.5, 0.001, -6], [7, 8, 9.75]], "f4")
ROWS = "0.5,-1.25,3\n1000.5,0.001,-6\n7,8,9.75\n"
GERMAN = ROWS.replace(",", ";").replace(".", ",")
NAMES = "x y z vx vy vz mass kind cell_x cell_y"


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared(source=SPECKS, count=3)


def assert_reads(session, file, expected, **options):
    session.upload(position=np.zeros((session.get()["count"], 3)))
    reply = put_state(session, file, **options)
    assert_same_bits(arrays(session), expected)
    return reply


def flat(state):
    parts = [column for values in state.values() for column in values.reshape(len(values), -1).T]
    return dict(zip(NAMES.split(), parts, strict=True))


def savetxt(values, **options):
    file = io.StringIO()
    np.savetxt(file, values, **options)
    return file.getvalue()


def wide(state):
    return np.column_stack([column.astype("f8") for column in flat(state).values()])


def structured(state):
    members = [(name, values.dtype, values.shape[1:]) for name, values in state.items()]
    table = np.zeros(len(state["mass"]), np.dtype([("row", "u1"), *members], align=True))
    for name, values in state.items():
        table[name] = values
    return table


WRITERS = {
    "npz": lambda state: to_npz(**state),
    "compressed": lambda state: to_npz(np.savez_compressed, **state),
    "doubles": lambda state: to_npz(**{name: values.astype(">f8") for name, values in state.items()}),
    "fortran": lambda state: to_npz(**{name: np.asfortranarray(values) for name, values in state.items()}),
    "members as columns": lambda state: to_npz(**flat(state)),
    "metadata": lambda state: to_npz(**state, **{"shoal/log": np.arange(9)}),
    "records": lambda state: to_npy(np.rec.fromarrays(flat(state).values(), names=NAMES.split())),
    "padded records of vectors": lambda state: to_npy(structured(state)),
    "records in an archive": lambda state: to_npz(np.savez_compressed, particles=structured(state)),
    "savetxt": lambda state: savetxt(wide(state), header=NAMES),
    "savetxt with commas": lambda state: savetxt(wide(state), header=NAMES, delimiter=","),
} | {encoding: lambda state, encoding=encoding: ply(encoding, vertex=flat(state)) for encoding in ENCODINGS}


@pytest.mark.parametrize("writer", WRITERS)
def test_the_same_data_gives_the_same_state(session, rng, writer):
    state = random_state(rng, 3)
    assert assert_reads(session, WRITERS[writer](state), state)["from_init"] == []


def test_unnamed_columns_go_by_the_option(session, rng):
    state = random_state(rng, 3)
    for file in to_npy(wide(state)), to_npy(np.asfortranarray(wide(state))), savetxt(wide(state)):
        assert_reads(session, file, state, columns="position,vx,vy,vz,mass,kind,cell")


POSITIONS = {
    "npy": to_npy(POINTS),
    "npy of doubles": to_npy(POINTS.astype("f8")),
    "one unnamed array": to_npz(arr_0=POINTS),
    "plural": to_npz(positions=POINTS),
    "no header": ROWS,
    "no last newline": "x,y,z\n" + ROWS.strip(),
    "bom and crlf": "\ufeffX,Y,Z\r\n" + ROWS.replace("\n", "\r\n"),
    "cr": "x,y,z\r" + ROWS.replace("\n", "\r"),
    "decimal commas": "X;Y;Z\n" + GERMAN,
    "decimal commas without a header": GERMAN,
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "decimal commas and tabs": "x\ty\tz\n" + GERMAN.replace(";", "\t"),
    "quoted decimal commas": "".join(f'"{row}"\n'.replace(";", '","') for row in GERMAN.split()),
    "sep": "sep=;\nx;y;z\n" + GERMAN,
    "thousands": "x;y;z\n" + GERMAN.replace("1000", "1.000"),
    "english thousands": "x,y,z\n" + ROWS.replace("1000.5", '"1,000.5"'),
    "typeset": "x;y;z\n" + GERMAN.replace("1000", "1\u202f000").replace("-", "\u2212"),
    "titles": "Run 12,,\nExported,2024-01-02,\n,,\n\nx,y,z\n,,\n" + ROWS + ",,\n\n",
    "title without a header": "Measured points\n\n" + ROWS,
    "comments": "# typed in by hand\n" + ROWS.replace("\n", "\n# 1,2,3\n", 1) + "# the end\n",
    "words around the names": "# columns: z y x [m]\n"
    + "".join(" ".join(r.split(",")[::-1]) + "\n" for r in ROWS.split()),
    "fortran": ROWS.replace("1000.5", "1.0005D+03"),
    "aligned": "   x    y    z\n" + "".join(f"  {row}  \n".replace(",", "    ") for row in ROWS.split()),
    "spaces after commas": "x, y, z\n" + ROWS.replace(",", ", "),
    "margins": "".join(f",{row},\n" for row in ["x,y,z", *ROWS.split()]),
    "units": "X (m),Y (m),Z [m]\n" + ROWS,
    "paraview": '"Points:0","Points:1","Points:2"\n' + ROWS,
    "cloudcompare": "//X,Y,Z\n" + ROWS,
    "pandas": ",x,y,z\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS.split())),
    "pandas without names": ",0,1,2\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS.split())),
    "write.csv": '"","V1","V2","V3"\n' + "".join(f'"{i}",{row}\n' for i, row in enumerate(ROWS.split(), 1)),
    "write.table": '"x" "y" "z"\n' + "".join(f'"{i}" {r}\n'.replace(",", " ") for i, r in enumerate(ROWS.split(), 1)),
    "crlf ply": ply(vertex=columns("x y z", POINTS)).replace(b"\n", b"\r\n"),
    "ply of doubles": ply("binary_big_endian", vertex=columns("x y z", POINTS, "f8")),
    "ply with a list": ply(ENCODINGS[1], vertex={"seen": np.ones((3, 2), "i4")} | columns("x y z", POINTS)),
}


@pytest.mark.parametrize("form", POSITIONS)
def test_positions_alone(session, form):
    reply = assert_reads(session, POSITIONS[form], {"position": POINTS, "mass": np.full(3, 7, "f4")})
    assert reply["from_init"] == ["velocity", "mass", "kind", "cell"]


def test_a_mesh_gives_its_vertices_and_sets_the_count(create):
    session, mesh = create(source=SPECKS), torus(6, 4)
    mesh["vertex"] |= columns("red green blue alpha", np.full((35, 4), 51), "u1")
    position = np.column_stack([mesh["vertex"][axis] for axis in "xyz"])
    for encoding in ENCODINGS:
        expected = {"position": position, "mass": np.full(35, 0.2, "f4")}
        assert assert_reads(session, ply(encoding, **mesh), expected, columns="red:mass")["count"] == 35


@pytest.mark.parametrize(
    ("header", "option"),
    [
        ("a,b,c,m,note", "a:x, b:y, c=z, m:mass, note:skip"),
        ("a,b,c,m,note", "position,mass,-"),
        ("x,y,z,m,note", "m:mass,*:skip"),
        ("P1,P2,P3,Mass (kg),note", "note:"),
    ],
)
def test_mapped_columns(session, header, option):
    file = header + "\n" + ROWS.replace("\n", ',2,"a, ""b""\nc"\n')
    assert_reads(session, file, {"position": POINTS, "mass": np.full(3, 2, "f4")}, columns=option)


def test_a_new_session_takes_the_options_as_json(api, create):
    api.put_file("flat.npz", to_npz(east=POINTS[:, 0], north=POINTS[:, 1], time=3.0))
    mapping = {"east": "x", "north": "y", "z": 2, "time": None}
    session = create(source=SPECKS, count=3, state="flat.npz", columns=mapping, up="z")
    np.testing.assert_array_equal(session.field("position"), np.c_[POINTS[:, 0], [2, 2, 2], -POINTS[:, 1]])
    api.request("DELETE", "/v1/files/flat.npz")


def test_truth_values(session):
    expected = {"kind": np.array([1, 0, 1], "i4")}
    assert_reads(session, to_npz(kind=np.array([True, False, True])), expected)
    assert_reads(session, "kind\nFalse\nTRUE\nFALSE\n", {"kind": 1 - expected["kind"]})


@pytest.mark.parametrize(
    ("ids", "order"), [("70000 5 4000000000", [1, 0, 2]), ("2 1 2", [0, 1, 2]), ("c b a", [0, 1, 2])]
)
def test_distinct_ids_order_the_rows(session, ids, order):
    file = "id,x,y,z\n" + "".join(f"{id},{row}\n" for id, row in zip(ids.split(), ROWS.split(), strict=True))
    assert_reads(session, file, {"position": POINTS[order], "id": np.arange(3, dtype="u4")})


@pytest.mark.parametrize(("decimal", "row"), [("comma", [1.234, 2345, 3]), ("point", [1234, 2.345, 3])])
def test_the_decimal_option(session, decimal, row):
    assert_reads(session, "1,234;2.345;3\n" * 3, {"position": np.array([row] * 3, "f4")}, decimal=decimal)


def test_a_long_file_keeps_its_order_and_line_numbers(create):
    session, count = create(source=SPECKS), 100_000
    rows = [f'{i};"{i},5";-1;"two\r\nlines"\r\n' + "\r\n" * (i % 1000 == 0) for i in range(count)]
    put_state(session, "x;y;z;note\r\n" + "".join(rows), columns="note:skip")
    np.testing.assert_array_equal(session.field("position")[:, :2], np.arange(count)[:, None] + [0, 0.5])
    with refused("bad_csv") as error:
        put_state(session, "x;y;z;note\r\n" + "".join(rows) + "1;2;oops;", columns="note:skip")
    assert f"line {2 * count + 100 + 2}, column z" in error["message"]


def test_images_and_arrays(create, rng):
    header = {"images": {"photo": {"channels": 3}, "picture": {}}, "passes": [{"pixels": "paint", "into": "picture"}]}
    session = create(
        source=image_source("vec4 paint(vec2 at) { return vec4(1); }", arrays={"bins": "int[4]"}, **header)
    )
    state = {"photo": rng.random((2, 5, 3), "f4"), "picture": rng.random((20, 48, 4), "f4")}
    state["bins"] = np.arange(4, dtype="i4")
    for save, scale in (np.savez, 1), (np.savez_compressed, -1):
        scaled = {name: scale * values for name, values in state.items()}
        put_state(session, to_npz(save, **scaled))
        assert_same_bits(arrays(session), scaled)
    with refused("bad_array") as error:
        put_state(session, to_npz(picture=state["photo"]))
    assert "shape (20, 48, 4), not (2, 5, 3)" in error["message"]
    with refused("bad_archive"):
        put_state(session, ROWS)


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


HOLED = np.where(POINTS == 8, np.nan, POINTS)
MISTAKES = [
    ("\n \n", "", "bad_csv", "no rows of numbers"),
    ("x,y,z\n", "", "bad_csv", "has no rows"),
    ("x,y,z\n" + ROWS + "1,2\n", "", "bad_csv", "line 5 has 2 values, but the header has 3"),
    ("1,2\n" + ROWS + ROWS, "", "bad_csv", "line 1 has 2 values"),
    ("1,oops,\n" + ROWS, "", "bad_csv", 'line 1, column 2: "oops" is not a number'),
    ("x,y,z\n0,5,1,5,2,5\n", "", "bad_csv", "put semicolons between them"),
    ("x,y,z\n\n1,,3\n", "", "bad_csv", "line 3, column y: the cell is empty"),
    ("x,y,z\r\n" + ROWS + "1,nan,3", "", "bad_csv", "line 5, column y: NaN is not finite"),
    ("x,y,z\nNA,NA,NA\n" + ROWS, "", "bad_csv", 'line 2, column x: "NA" is not a number'),
    ("x,y,z\n#N/A,2,3\n" + ROWS, "", "bad_csv", 'line 2, column x: "#N/A" is not a number'),
    ("#DIV/0!,2,3\n" + ROWS, "", "bad_csv", 'line 1, column 1: "#DIV/0!" is not a number'),
    ("id,x,y,z\n0,1,2,3\nTotal,1,2,3\n", "", "bad_csv", "line 3 sums up other rows"),
    ("x,y,z\n1,2,1e39\n", "", "bad_csv", "1e+39 does not fit position"),
    ("kind\n1.5\n", "", "bad_csv", "1.5 does not fit kind, whose type is int"),
    ('x,y,z\n1,2,"3\n', "", "bad_csv", "line 2 opens a quote"),
    ("x;y;z\n1;1,234;3\n", "", "bad_csv", 'line 2, column y: "1,234" could have three decimals'),
    ('x,y,z\n0.5,"1,234",3\n', "", "bad_csv", "decimal=point or decimal=comma"),
    ("x;y;z\n0,5;1.234;3\n", "", "bad_csv", '"1.234" could have three decimals'),
    ("x;y;z\n0,5;1;3\n0.5;1;3\n", "", "bad_csv", 'line 3, column x: "0.5" has a decimal point'),
    ("0,1,2\n" + ROWS, "", "bad_csv", "line 1 could be a particle or the numbers of the columns"),
    ("0,1,2\n3,4,5\n", "", "bad_csv", "line 1 could be a particle or the numbers of the columns"),
    ("NA,NA,NA\n" + ROWS, "x,y,z", "bad_csv", 'line 1, column 1: "NA" is not a number'),
    ("v 1 2 3\nv 4 5 6\nv 7 8 8\nf 1 2 3\n", "skip,x,y,z", "bad_csv", "OBJ"),
    (ROWS.encode("utf-16"), "", "bad_csv", "UTF-8"),
    ("x,y\n1,2\n", "", "bad_columns", "no z; add it, or set it with columns=z=0"),
    ("x,y,z,X\n1,2,3,4\n", "", "bad_columns", "x is given twice"),
    ("x,y,z,mas\n1,2,3,4\n", "", "bad_columns", 'did you mean "mass"?'),
    ("a,b,c\n" + ROWS, "", "bad_columns", 'the column "a" fits no field'),
    ("# fx fy fz\n1 2 3\n", "", "bad_columns", 'the column "fx" fits no field'),
    ("x,y,z\n1,2,3,4\n", "", "bad_csv", "line 2 has 4 values"),
    ("id\n1\n", "", "bad_columns", "none of this model's fields"),
    ("1,2,3,4\n", "", "bad_columns", "4 columns and no names"),
    (ROWS, "x,y", "bad_columns", "lists 2 columns, but the file has 3"),
    (ROWS, "x,y,mas", "bad_value", 'did you mean "mass"?'),
    ("x,y,z\n" + ROWS, "weight:mass", "bad_value", "no column of that name"),
    ("x,y,z\n" + ROWS, "kind=0.5", "bad_value", "the type int can't hold"),
    (to_npy(HOLED), "", "bad_array", "row 2, column position: NaN is not finite"),
    (to_npy(POINTS[:, :2]), "", "bad_columns", "columns=x,y,z=0"),
    (to_npy(np.zeros((3, 5000))), "", "bad_array", "give each particle a row"),
    (to_npy(np.zeros((2, 2, 3))), "", "bad_array", "not (2, 2, 3)"),
    (to_npy(POINTS)[:-1], "", "bad_array", "35 bytes of data"),
    (to_npz(position=HOLED), "", "bad_array", "row 2, array position: NaN"),
    (to_npz(position=POINTS, mass=np.ones(4)), "", "bad_array", "mass has 4 rows, but position has 3"),
    (to_npz(position=POINTS[:, :2]), "", "bad_columns", "has 2 values a row, but position needs 3"),
    (to_npz(position=POINTS.astype("c8")), "", "bad_array", 'not the dtype "<c8"'),
    (to_npz(mass=np.array([None])), "", "bad_array", "in the array mass"),
    (to_npz(position=POINTS, time=1.0), "", "bad_columns", "columns=time:skip"),
    (to_npz(position=POINTS)[:-30], "", "bad_archive", "damaged or cut short"),
    (to_npz(position=POINTS).replace(POINTS.tobytes(), bytes(36)), "", "bad_archive", "CRC"),
    (zipped("position.npy", to_npy(POINTS) + bytes(1 << 20)), "", "bad_array", "its shape and dtype need 36"),
    (zipped("[Content_Types].xml", "<Types/>"), "", "bad_archive", "save a spreadsheet as CSV"),
    (ply(vertex=columns("x y z", HOLED)), "", "bad_ply", "vertex 2 (line 10), property y: NaN"),
    (ply(ENCODINGS[1], vertex=columns("x y z", HOLED)), "", "bad_ply", "vertex 2, property y: NaN"),
    (ply(ENCODINGS[1], vertex=columns("x y z", POINTS))[:-1], "", "bad_ply", "cut short"),
    (ply(vertex=columns("x y quality", POINTS)), "", "bad_columns", 'the property "quality" fits no field'),
    (ply(points=columns("x y z", POINTS)), "", "bad_ply", "no element vertex"),
]


@pytest.mark.parametrize(("file", "option", "code", "words"), MISTAKES, ids=[case[3] for case in MISTAKES])
def test_mistakes_are_named_and_change_nothing(session, file, option, code, words):
    before = arrays(session)
    with refused(code) as error:
        put_state(session, file, **({"columns": option} if option else {}))
    assert words in error["message"]
    assert_same_bits(arrays(session), before)

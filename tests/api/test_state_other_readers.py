"""meshio and VTK read what Shoal writes."""

import meshio
import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOPLY import vtkPLYReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from state_files import SPECKS, arrays, assert_same_bits, get_state, put_state, random_state, to_npz


@pytest.fixture(scope="module")
def session(create_shared):
    session = create_shared(source=SPECKS, count=1000)
    put_state(session, to_npz(**random_state(np.random.default_rng(1), 1000)))
    return session


@pytest.fixture
def save(tmp_path):
    def save(session, format):
        path = tmp_path / f"state.{format}"
        path.write_bytes(get_state(session, format))
        return str(path)

    return save


def read(reader, path):
    errors = []
    reader.AddObserver("ErrorEvent", lambda *event: errors.append(event))
    reader.SetFileName(path)
    reader.Update()
    assert not errors
    return reader.GetOutput()


def cells(array):
    return vtk_to_numpy(array.GetConnectivityArray()).tolist(), vtk_to_numpy(array.GetOffsetsArray()).tolist()


def test_meshio_reads_ply(session, save):
    state, mesh = arrays(session), meshio.read(save(session, "ply"))
    assert_same_bits({"position": mesh.points}, {"position": state["position"]})
    assert_same_bits(mesh.point_data, {name: state[name] for name in ("id", "mass", "kind")})
    np.testing.assert_array_equal(mesh.point_data["vy"], state["velocity"][:, 1])
    assert mesh.point_data["radius"].min() > 0


def test_vtk_reads_ply_with_its_colours(session, save):
    data = read(vtkPLYReader(), save(session, "ply"))
    np.testing.assert_array_equal(vtk_to_numpy(data.GetPoints().GetData()), session.field("position"))
    assert vtk_to_numpy(data.GetPointData().GetScalars()).shape == (1000, 3)


def test_vtk_reads_vtp_with_a_vertex_for_each_point(session, save):
    data = read(vtkXMLPolyDataReader(), save(session, "vtp"))
    state = arrays(session)
    found = {name: vtk_to_numpy(data.GetPointData().GetArray(name)) for name in state.keys() - {"position"}}
    assert_same_bits(found | {"position": vtk_to_numpy(data.GetPoints().GetData())}, state)
    assert cells(data.GetVerts()) == (list(range(1000)), list(range(1001)))


def test_strands_are_lines(create, save):
    session = create("hair", count=96)
    time = session.step(2)["time"]
    data = read(vtkXMLPolyDataReader(), save(session, "vtp"))
    assert cells(data.GetLines()) == (list(range(96)), [0, 32, 64, 96])
    assert data.GetFieldData().GetArray("TimeValue").GetValue(0) == time


def test_an_empty_population(create, save):
    assert read(vtkXMLPolyDataReader(), save(create("fountain", count=8), "vtp")).GetNumberOfPoints() == 0


@pytest.mark.parametrize("binary", [False, True])
def test_shoal_reads_what_meshio_writes(create, rng, tmp_path, binary):
    points, mass = rng.normal(size=(5, 3)), rng.random(5)
    faces = [("triangle", np.array([[0, 1, 2]], "i4"))]
    meshio.write(tmp_path / "mesh.ply", meshio.Mesh(points, faces, {"mass": mass}), binary=binary)
    session = create(source=SPECKS)
    put_state(session, (tmp_path / "mesh.ply").read_bytes())
    assert_same_bits(arrays(session), {"position": points.astype("f4"), "mass": mass.astype("f4")})
